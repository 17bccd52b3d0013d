import { callOutcome, foldTranscript } from "@farhand/core";
import { readStoredFiles } from "@farhand/core/store";
import { startScriptedModel } from "@farhand/harness";
import type { AgentChat } from "@farhand/kit";
import { afterAll, expect, test } from "vitest";
import { copilot, run, scriptedAgent, startAcp } from "./support/acp.ts";
import { call } from "./support/replies.ts";

const shared = new AsyncDisposableStack();
afterAll(() => shared.disposeAsync());
const model = shared.use(await startScriptedModel());
const agents = { copilot, other: scriptedAgent() };
const { newChat, source, store } = await startAcp(shared, { agents });

/** Each command of a turn, and how it went. */
async function commandsOf(chat: AgentChat, text: string): Promise<string[]> {
  const events = await Array.fromAsync(await chat.send(text, { approve: "all" }));
  return foldTranscript(events).children.flatMap((node) =>
    node.type === "tool" && node.action === "run"
      ? `${node.subject}: ${callOutcome(node).text}`
      : [],
  );
}

const background = (command: string, more = {}) =>
  call("bash", { command, description: "A job", mode: "async", ...more });

test("Copilot's background commands end as they exit, or as stopped, or as not known", async () => {
  model.enqueue(
    background("sleep 600", { shellId: "job" }),
    call("stop_bash", { shellId: "job" }),
    background("sleep 600", { detach: true }),
    background("exit 5"),
    "Started.",
    "It failed.",
  );
  const chat = await newChat({ id: "scripted", connection: { endpoint: model.url } });
  expect(await commandsOf(chat, "Go.")).toEqual([
    "sleep 600: stopped",
    "sleep 600: detached, outcome not known",
    "exit 5: failed with exit code 5",
  ]);
});

test("what the model says when a detached command wakes it is shown in the next turn", async () => {
  model.reset();
  model.enqueue(background("sleep 1", { detach: true }), "Started.", "It has ended.", "Next.");
  const chat = await newChat({ id: "scripted", connection: { endpoint: model.url } });
  await chat.run("Go.", { approve: "all" });
  const stored = async () => {
    const changes = await Array.fromAsync(readStoredFiles(store, chat.id));
    return changes.map((one) => (one.op === "write" ? Buffer.from(one.data) : "")).join("");
  };
  await expect.poll(stored, { timeout: 30_000 }).toContain("It has ended.");
  await chat.close();

  const turn = await run(await source.openChat(chat.id), "And now?");
  expect(model.requests.at(-1)?.conversation.at(-2)?.text).toBe("It has ended.");
  expect(turn.all("notice")).toMatchObject([{ text: expect.stringContaining("It has ended.") }]);
  expect(turn.text).toBe("Next.");
});

test.for([
  ["Codex", { _meta: { terminal_exit: { exit_code: 3 } } }, "failed with exit code 3"],
  ["Codex", { rawOutput: { exit_code: 0 } }, "succeeded"],
  ["opencode", { rawOutput: { output: "", metadata: { exit: 3 } } }, "failed with exit code 3"],
  ["Claude", { rawInput: { run_in_background: true } }, "outcome not known"],
  [
    "an agent that gives only output",
    { rawOutput: '{"exit_code":0}' },
    "ended, exit code not known",
  ],
] as const)("a command that %s reports with %j", async ([, fields, outcome]) => {
  const chat = await newChat({ agent: "other" });
  expect(await commandsOf(chat, `report ${JSON.stringify(fields)}`)).toEqual([`make: ${outcome}`]);
});
