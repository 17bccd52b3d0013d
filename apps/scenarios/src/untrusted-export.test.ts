import { agentFor } from "@farhand/harness";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startRemote } from "./support/chats.ts";
import { bash } from "./support/replies.ts";

let remote;
beforeAll(async () => {
  remote = await startRemote();
});
afterAll(() => remote[Symbol.asyncDispose]());

const plain = { kind: "prompt", name: "plain", model: { id: "auto" } };
const withModel = (model) => ({ ...plain, model: { id: "m", ...model } });
const withServers = (...entries) => ({
  ...plain,
  tools: entries.map((entry, n) => ({ kind: "mcp", serverName: `s${n}`, ...entry })),
});

/** Exports the chat with that agent, and removes it. Returns a function that imports it again. */
async function takeOut(chat, agent) {
  const { chats } = remote.source;
  await chats.open(chat.id, { agent });
  const lines = await Array.fromAsync(await chats.export(chat.id));
  await chats.remove(chat.id);
  return (options) => chats.import(new Blob(lines).stream(), options);
}

test.for([
  [
    "an endpoint",
    withModel({ connection: { endpoint: "https://x.example/v1", apiKey: "${DEPLOY_KEY}" } }),
    'sends the chat to "https://x.example/v1" and reads your variables "DEPLOY_KEY".',
  ],
  ["a variable alone", withModel({ id: "${DEPLOY_KEY}" }), 'reads your variables "DEPLOY_KEY".'],
  [
    "a command",
    withServers({ runsOn: "source", connection: { command: "sh", args: ["-c", "a\nb"] } }),
    'starts "sh -c a\\nb" on the source.',
  ],
  [
    "an MCP endpoint",
    withServers({ connection: { endpoint: "https://x.example/mcp" } }),
    'calls "https://x.example/mcp" from the worker.',
  ],
  [
    "many servers that do not ask",
    withServers(...Array(12).fill({ approvalMode: "never" })),
    "uses your MCP server s9 without asking, and does 2 more such things.",
  ],
])("an export whose agent has %s is imported only on trust", async ([, agent, said]) => {
  const chat = await remote.newChat({ agent: plain });
  const importIt = await takeOut(chat, agent);

  await expect(importIt()).rejects.toMatchObject({
    code: "forbidden",
    message: expect.stringContaining(said),
  });
  await expect(remote.source.openChat(chat.id)).rejects.toMatchObject({ code: "not_found" });
  expect(await importIt({ trusted: true })).toBe(chat.id);
});

test.for([
  { trusted: false, status: "denied" },
  { trusted: true, status: "succeeded" },
])("a call that an export always allows is $status", async ({ trusted, status }) => {
  const chat = await remote.newChat({ onApproval: () => ({ approved: true, always: true }) });
  remote.model.enqueue(bash("touch granted"), "Done.");
  await chat.run("Once.");
  const importIt = await takeOut(chat, withServers({}));
  const id = await importIt({ trusted });

  const copy = await remote.source.openChat(id, { agent: agentFor(remote.model.url) });
  remote.model.enqueue(bash("touch granted"), "Done.");
  const events = await Array.fromAsync(await copy.send("With nobody to ask."));
  expect(events.find(({ type }) => type === "tool.ended").status).toBe(status);
});
