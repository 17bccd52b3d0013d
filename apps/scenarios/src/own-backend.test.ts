import { mkdir, mkdtempDisposable, readdir, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startScriptedModel } from "@farhand/harness";
import { describeChatClient } from "@farhand/harness/conformance";
import { createSource, createWorker } from "@farhand/kit";
import { SqliteStore } from "@farhand/store-sqlite";
import { afterAll, beforeEach, expect, test } from "vitest";
import { CompletionsBackend } from "../../../examples/own-backend.ts";
import { run } from "./support/acp.ts";
import { call } from "./support/replies.ts";

const owned = new AsyncDisposableStack();
afterAll(() => owned.disposeAsync());
const { path: scratch } = owned.use(await mkdtempDisposable(join(tmpdir(), "farhand-")));
const root = join(scratch, "root");
await mkdir(root);
const model = owned.use(await startScriptedModel());
beforeEach(() => model.reset());

const denying = (command: string) => ({
  required: ["input"],
  properties: { input: { required: ["command"], properties: { command: { const: command } } } },
});
const machine = { directory: join(scratch, "worker"), roots: [root] };
const completions = owned.use(
  new CompletionsBackend({ ...machine, trust: { deny: [denying("touch owner")] } }),
);
const agentWith = (change = {}) => ({
  kind: "prompt" as const,
  name: "own",
  model: { provider: "completions", id: "m", connection: { endpoint: model.url }, ...change },
});

describeChatClient("The example's back end", async () => ({
  client: completions,
  model,
  agent: agentWith(),
  async [Symbol.asyncDispose]() {},
}));

const store = owned.use(await SqliteStore.open(join(scratch, "chats.db")));
const source = owned.use(await createSource({ store, listen: { port: 0 }, local: completions }));
const backends = { completions };
owned.use(await createWorker({ ...machine, backends, join: await source.pair("box") }));
const onWorker = (agent = agentWith()) => source.createChat({ agent, worker: "box" });
const bash = (command: string) => call("bash", { command });

test("it is under 150 lines", async () => {
  const text = await readFile(new URL("../../../examples/own-backend.ts", import.meta.url), "utf8");
  expect(text.split("\n").length).toBeLessThan(150);
});

test("on a worker, only a harmless read and what the user approves will run", async () => {
  model.enqueue(bash("ls"), bash("touch approved"), bash("touch refused"), "Done.");
  const chat = await onWorker();
  const asked = [];
  for await (const event of await chat.send("Go.", { approve: "ask" })) {
    if (event.type !== "approval.requested") continue;
    asked.push(event.subject);
    const approved = event.subject === "touch approved";
    await chat.answer(event.requestId, approved ? { approved } : { approved, feedback: "Not so." });
  }
  expect(asked).toEqual(["touch approved", "touch refused"]);
  expect(await readdir(root)).toEqual(["approved"]);
  expect(model.requests.at(-1)?.toolResults.at(-1)).toContain("Not so.");
});

test("on a worker, the chat's trust profile holds, and so does the owner's", async () => {
  model.enqueue(bash("touch chat"), bash("touch owner"), bash("exit 0"), "Done.");
  const metadata = {
    "trust-profile": { "restricted-mcp-tool-call-schemas": [denying("touch chat")] },
  };
  const turn = await run(await onWorker({ ...agentWith(), metadata }), "Go.", { approve: "all" });
  const denied = { status: "denied", output: expect.stringContaining("trust profile") };
  expect(turn.all("tool.ended")).toMatchObject([denied, denied, { status: "succeeded" }]);
});

test("its own options are stored and reach the model, with a key that stays on the source", async () => {
  const connection = { endpoint: model.url, credentials: "source", apiKey: "${KEY}" };
  const agent = agentWith({ connection, options: { temperature: 0.2 } });
  const variables = { KEY: "sk-0123456789" };
  const created = await source.createChat({ agent, worker: "box", variables });
  await created.close();
  model.enqueue("Yes.");
  expect((await (await source.openChat(created.id, { variables })).run("Go.")).text).toBe("Yes.");
  expect(model.requests).toMatchObject([
    { body: { temperature: 0.2 }, headers: { authorization: "Bearer sk-0123456789" } },
  ]);
});

test.for([
  [{ provider: "completion" }, 'It has: completions. Did you mean "completions"?'],
  [{ options: { temprature: 1 } }, 'Did you mean "temperature"?'],
] as const)("a typo in %j is named, on the source as on a worker", async ([change, words]) => {
  for (const worker of [null, "box"]) {
    const chat = await source.createChat({ agent: agentWith(change), worker });
    const failure = await run(chat, "Go.").then(
      ({ error }) => error,
      (error: Error) => error,
    );
    expect(failure?.message).toContain(words);
  }
});
