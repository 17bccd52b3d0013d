import type { ApprovalMode } from "@farhand/core";
import { expect } from "vitest";
import type { ModelScript } from "../scripted-model.ts";
import type { ChatClientTest, DrivenChat } from "./chat-client-fixture.ts";

/** A shell command that cannot be shown harmless, although it is. */
const callShell: ModelScript = ({ body }) => {
  const offered = body.tools.some((tool) => tool.function?.name === "powershell");
  const input = { command: "node --eval 0", description: "Does nothing" };
  return { toolCalls: [{ name: offered ? "powershell" : "bash", input }] };
};

function tighten(chat: DrivenChat, turnId: string, approve: ApprovalMode): void {
  chat.send({ type: "tighten", id: crypto.randomUUID(), turnId, approve });
}

const denials = (chat: DrivenChat) => chat.all("tool.ended").map((end) => end.status === "denied");

export function testApprovals(test: ChatClientTest): void {
  test("a turn that began by approving all can be tightened, and not loosened", async (fixture) => {
    const { chat, model } = fixture;
    const callAfter =
      (approve: ApprovalMode): ModelScript =>
      (request) => {
        tighten(chat, "one", approve);
        return callShell(request);
      };
    model.enqueue(callShell, callAfter("ask"), callAfter("all"), "Done.");
    await chat.open();
    chat.prompt("one", "Go.", [], { approve: "all" });
    const { requestId } = await chat.first("approval.requested");
    expect(denials(chat)).toEqual([false]);

    tighten(chat, "one", "none");
    const answer = { approved: true };
    chat.send({ type: "approval.answer", id: "answer", turnId: "one", requestId, answer });
    await chat.ended("one");
    expect(denials(chat)).toEqual([false, false, true]);
    expect(chat.all("approval.requested")).toHaveLength(1);
  });

  test("tightening holds from before the session is ready, for that turn alone", async (fixture) => {
    const { chat, model } = fixture;
    model.enqueue(callShell, "Denied.", callShell, "Done.");
    await chat.open();
    chat.prompt("one", "Go.", [], { approve: "all" });
    tighten(chat, "one", "none");
    await chat.ended("one");
    chat.prompt("two", "Go.", [], { approve: "all" });
    tighten(chat, "one", "none");
    await chat.ended("two");
    expect(denials(chat)).toEqual([true, false]);
  });
}
