import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentChat } from "@farhand/kit";
import { DrivenChat } from "@farhand/harness/conformance";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { run } from "./support/acp.ts";
import { backEndNames, startBackEnd } from "./support/back-ends.ts";
import {
  answerOf,
  chunk,
  messagesEvents,
  startApiWorker,
  threeFormats,
} from "./support/copilot-api.ts";
import { call } from "./support/replies.ts";

const filtered = { code: "model_failed", message: expect.stringContaining("content filter") };
const limitNotice = { level: "warning", text: expect.stringContaining("output limit") };

describe.each(backEndNames)("on %s", async (backEnd) => {
  const owned = new AsyncDisposableStack();
  afterAll(() => owned.disposeAsync());
  const { client, agent, model, newChat, newDirectory, root } = await startBackEnd(backEnd, owned);
  beforeEach(() => model.reset());
  const isCopilot = backEnd !== "copilot-api";

  describe("a reply that is cut", () => {
    test("by a content filter is partial, and fails its turn and no other", async () => {
      model.enqueue({ text: "Half", finishReason: "content_filter" }, "Whole.");
      const chat = await newChat();
      const turn = await run(chat, "Go.");
      expect(turn).toMatchObject({ status: "failed", error: filtered });
      expect(turn.all("message.completed")).toMatchObject([{ text: "Half", partial: true }]);
      expect(await run(chat, "Again.")).toMatchObject({ status: "completed", text: "Whole." });
    });

    test("by a content filter before its first word is not asked for again", async () => {
      model.enqueue({ finishReason: "content_filter" });
      const turn = await run(await newChat(), "Go.");
      expect(turn).toMatchObject({ status: "failed", error: filtered });
      expect(turn.all("message.completed")).toEqual([]);
    });

    test("by the model's own refusal fails its turn in the same way", async () => {
      model.enqueue({ refusal: "I cannot." });
      const turn = await run(await newChat(), "Go.");
      expect(turn).toMatchObject({ status: "failed", error: filtered, text: "I cannot." });
      expect(turn.all("notice")).toEqual([]);
    });

    // Copilot asks the model to go on, twice.
    test("at the output limit is partial, with a warning", async () => {
      const pieces = isCopilot ? ["One ", "two ", "three"] : ["One two three"];
      model.enqueue(...pieces.map((text) => ({ text, finishReason: "length" })));
      const turn = await run(await newChat(), "Go.");
      expect(turn).toMatchObject({ status: "completed", text: "One two three" });
      expect(turn.all("message.completed")).toMatchObject([{ partial: true }]);
      expect(turn.all("notice")).toMatchObject([limitNotice]);
    });

    if (!isCopilot) return;

    test("at the output limit, and then finished, is one whole message", async () => {
      model.enqueue({ text: "One ", finishReason: "length" }, "two.");
      const turn = await run(await newChat(), "Go.");
      expect(turn).toMatchObject({ status: "completed", text: "One two." });
      expect(turn.all("message.completed")).not.toMatchObject([{ partial: true }]);
      expect(turn.all("notice")).toEqual([]);
    });

    test.for(["a sub-agent", "a reply that calls a tool"])(
      "in %s gives a warning, and the turn goes on",
      async (where) => {
        const cut = { text: "Half", finishReason: "content_filter" };
        const task = { agent_type: "task", name: "aide", description: "Helps", prompt: "Help." };
        if (where === "a sub-agent") model.enqueue(call("task", task), cut, "Done.");
        else model.enqueue({ ...call("glob", { pattern: "*" }), ...cut }, "Done.");
        const turn = await run(await newChat(), "Go.");
        expect(turn).toMatchObject({ status: "completed", text: "Done." });
        expect(turn.all("notice")).toMatchObject([{ level: "warning", text: filtered.message }]);
      },
    );
  });

  describe("AGENTS.md", () => {
    const rulesSeen = () => JSON.stringify(model.requests.at(-1)?.messages).match(/Rule \d/g) ?? [];
    async function rulesOfNextTurn(chat: AgentChat) {
      model.enqueue("Yes.");
      expect((await run(chat, "Go.")).status).toBe("completed");
      return rulesSeen();
    }

    test("is as it is now, for a new chat and for one that goes on", async () => {
      const cwd = await newDirectory();
      await writeFile(join(cwd, "AGENTS.md"), "Rule 1");
      const first = await newChat({ cwd });
      expect(await rulesOfNextTurn(first)).toEqual(["Rule 1"]);

      await writeFile(join(cwd, "AGENTS.md"), "Rule 2");
      expect(await rulesOfNextTurn(await newChat({ cwd }))).toEqual(["Rule 2"]);

      await rm(join(cwd, "AGENTS.md"));
      await mkdir(join(cwd, ".github"));
      await writeFile(join(cwd, ".github", "copilot-instructions.md"), "Rule 3");
      expect(await rulesOfNextTurn(first)).toEqual(["Rule 3"]);
      expect(model.requests.at(-1)?.conversation).toHaveLength(3);
    });

    test("is as it is now for a chat that comes back from the store, as a moved one does", async () => {
      const subject = { client, agent, model, async [Symbol.asyncDispose]() {} };
      await using chat = new DrivenChat(subject);
      for (const rule of ["Rule 4", "Rule 5"]) {
        await writeFile(join(root, "AGENTS.md"), rule);
        model.enqueue("Yes.");
        await chat.open();
        await chat.run(rule, "Go.");
        expect(rulesSeen()).toEqual([rule]);
        await chat.forget();
      }
    });
  });
});

describe("in each wire format of Copilot's API", async () => {
  const world = await startApiWorker({ models: threeFormats() });
  afterAll(() => world[Symbol.asyncDispose]());
  const paths = {
    scripted: "/chat/completions",
    responses: "/responses",
    messages: "/v1/messages",
  };

  async function turnWith(id: keyof typeof paths, events: (object | string)[]) {
    world.github.override(paths[id], answerOf(...events));
    return run(await world.newChat({ model: { provider: "copilot-api", id } }), "Go.");
  }
  const messages = (stop_reason: string) =>
    messagesEvents({ text: "Half" }).map((event) =>
      event.type === "message_delta" ? { ...event, delta: { stop_reason } } : event,
    );
  const responses = (kind: string, reason?: string) => {
    const item = { output_index: 0, item: { id: "item", type: "message" } };
    const usage = { input_tokens: 7, output_tokens: 3 };
    return [
      { type: "response.created", response: { id: "r", created_at: 0, model: "responses" } },
      { type: "response.output_item.added", ...item },
      { type: `response.${kind}.delta`, output_index: 0, item_id: "item", delta: "Half" },
      { type: "response.output_item.done", ...item },
      reason
        ? { type: "response.incomplete", response: { usage, incomplete_details: { reason } } }
        : { type: "response.completed", response: { usage } },
    ];
  };

  test.for<[keyof typeof paths, (object | string)[]]>([
    ["scripted", [chunk({ refusal: "Half" }), chunk({}, "stop"), "[DONE]"]],
    ["responses", responses("refusal")],
    ["responses", responses("output_text", "content_filter")],
    ["messages", messages("refusal")],
  ])("a filter or a refusal fails the turn: %s", async ([id, events]) => {
    expect(await turnWith(id, events)).toMatchObject({
      status: "failed",
      text: "Half",
      error: filtered,
    });
  });

  test.for([
    ["responses", responses("output_text", "max_output_tokens")],
    ["messages", messages("max_tokens")],
  ] as const)("the output limit gives a warning: %s", async ([id, events]) => {
    expect((await turnWith(id, events)).all("notice")).toMatchObject([limitNotice]);
  });
});
