import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { callOutcome, type TranscriptNode } from "@farhand/core";
import type { ModelScript } from "@farhand/harness";
import type { AgentChat } from "@farhand/kit";
import { CopilotClient, type CopilotSession } from "@github/copilot-sdk";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { eventOf, startRemote } from "./support/chats.ts";
import { call } from "./support/replies.ts";

/** Background work of whose end the runtime says nothing by itself, or says it at the wrong time. */

const remote = await startRemote();
const { model } = remote;
afterAll(() => remote[Symbol.asyncDispose]());

const all = { approve: "all" } as const;
const release = (file: string) => writeFile(join(remote.root, file), "");
const job = (file: string, exitCode: number, more = {}) => {
  onTestFinished(() => release(file));
  const command = `until [ -e ${file} ]; do sleep 0.05; done; exit ${exitCode}`;
  return call("bash", { command, description: "A job", mode: "async", ...more });
};
const task = (mode: string) =>
  call("task", { agent_type: "task", name: "n", description: "Look", prompt: "Sub-task", mode });

/** How each command and sub-agent stands. */
async function outcomes(chat: AgentChat): Promise<string[]> {
  const of = (node: TranscriptNode): string[] =>
    node.type === "tool" && node.action !== "check"
      ? [callOutcome(node).text, ...node.children.flatMap(of)]
      : [];
  return (await chat.transcript()).children.flatMap(of);
}

test("a command's exit shows while another runs, and the turn ends after both", async () => {
  const chat = await remote.newChat();
  model.enqueue(job("first", 7), job("second", 0), "Waiting.", "Both are over.");
  const turn = await chat.send("Go.", all);
  await eventOf(turn, { type: "message.completed" });
  await release("first");
  await eventOf(turn, { type: "tool.ended" });
  expect(await outcomes(chat)).toEqual(["failed with exit code 7", "running in the background"]);

  await release("second");
  expect(await turn.ended()).toMatchObject({ status: "completed", text: "Both are over." });
  expect(await outcomes(chat)).toEqual(["failed with exit code 7", "succeeded"]);
  expect(JSON.stringify(model.requests.at(-1)?.conversation)).toContain("exited with exit code 7");
});

test("a sub-agent's background command ends as it exits", async () => {
  const chat = await remote.newChat();
  model.enqueue(task("sync"), job("of-agent", 4), "Started.", "Waiting.");
  const turn = await chat.send("Go.", all);
  await eventOf(turn, { type: "message.completed", text: "Waiting." });
  await release("of-agent");
  await turn.ended();
  expect(await outcomes(chat)).toEqual(["succeeded", "failed with exit code 4"]);
});

test("a background sub-agent that fails ends its call, and the turn", async () => {
  const chat = await remote.newChat();
  const gate = Promise.withResolvers<void>();
  const reply: ModelScript = async ({ prompt }) =>
    prompt.includes("Sub-task")
      ? gate.promise.then(() => ({ error: { status: 400, message: "No." } }))
      : "Waiting.";
  model.enqueue(task("background"), reply, reply, "Next.");
  const turn = await chat.send("Go.", all);
  await eventOf(turn, { type: "turn.waiting", reason: "background" });
  expect(await outcomes(chat)).toEqual(["running in the background"]);
  gate.resolve();
  expect((await turn.ended()).status).toBe("completed");
  expect(await outcomes(chat)).toEqual(["failed"]);
  expect((await chat.run("And now?")).text).toBe("Next.");
});

test("a detached command has no known outcome, and its end waits for the next turn", async () => {
  const created = vi.spyOn(CopilotClient.prototype, "createSession");
  onTestFinished(() => created.mockRestore());
  const chat = await remote.newChat();
  model.enqueue(job("detached", 8, { detach: true }), "Started.", "I see that it ended.", "Next.");
  await chat.run("Go.", all);
  expect(await outcomes(chat)).toEqual(["detached, outcome not known"]);

  const session = (await created.mock.results[0]?.value) as CopilotSession;
  const noticed = new Promise((resolve) => session.on("pending_messages.modified", resolve));
  await release("detached");
  await noticed;
  const events = await Array.fromAsync(await chat.send("And now?", all));
  expect(
    events.filter(({ type }) => ["tool.ended", "message.completed"].includes(type)),
  ).toMatchObject([
    { output: expect.stringContaining("exit code 8") },
    { text: "I see that it ended." },
    { text: "Next." },
  ]);
});
