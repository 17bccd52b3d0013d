import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { startBundledRuntime } from "@farhand/copilot-sdk";
import { systemClock } from "@farhand/core";
import { MemoryStore } from "@farhand/store-memory";
import { describe, expect, test, vi } from "vitest";
import { defineTool } from "@farhand/kit";
import { eventOf, startRemote } from "./support/chats.ts";
import { bash, call, echoResult, stalled } from "./support/replies.ts";
import { everyStore } from "./support/stores.ts";

const stores = everyStore();

/** The real runtime, with a note of the sessions in its memory. */
function watchedRuntime() {
  const sessions = new Set();
  const watch = (session) => {
    const disconnect = session.disconnect.bind(session);
    session.disconnect = () => disconnect().then(() => sessions.delete(session));
    sessions.add(session);
    return session;
  };
  const sdk = async (options) => {
    const runtime = await startBundledRuntime(options);
    return {
      ...runtime,
      createSession: (...args) => runtime.createSession(...args).then(watch),
      resumeSession: (...args) => runtime.resumeSession(...args).then(watch),
    };
  };
  return { sdk, sessions };
}

const cachesOf = ({ root }) => join(root, "../worker/chats");
const stored = async (store, id, path) =>
  Buffer.from(await store.readFile(id, path, 0, 2 ** 24)).toString();
const said = ({ model }) =>
  model.requests
    .at(-1)
    .conversation.map(({ text }) => text)
    .join("\n");
const sql = (query) => call("sql", { description: "A query", query });

describe.for(stores)("through a worker, on $name", ({ open }) => {
  test("the log, the workspace, the plan and a compaction all reach the store", async () => {
    await using store = await open();
    const { sdk, sessions } = watchedRuntime();
    await using remote = await startRemote({ source: { store }, copilot: { sdk } });
    const chat = await remote.newChat();
    remote.model.enqueue("The answer is 42.", "<overview>We spoke of 42.</overview>");

    await chat.run("What is it?");

    expect(await stored(store, chat.id, "events.jsonl")).toContain("The answer is 42.");
    const paths = (await store.listFiles(chat.id)).map(({ path }) => path);
    expect(paths).toEqual(expect.arrayContaining(["workspace.yaml", "checkpoints/index.md"]));
    const [session] = sessions;
    await session.rpc.plan.update({ content: "# The plan" });
    expect((await session.rpc.history.compact()).success).toBe(true);
    await expect.poll(() => stored(store, chat.id, "events.jsonl")).toContain("checkpointNumber");
    expect(await stored(store, chat.id, "plan.md")).toBe("# The plan");
  });

  test("large output spills to the worker's disk, where view and the shell can read it", async () => {
    await using store = await open();
    await using remote = await startRemote({ source: { store } });
    const large = defineTool({
      name: "large",
      description: "Large.",
      handler: () => `${"123456789\n".repeat(9999)}last line\n`,
    });
    const chat = await remote.newChat({ tools: [large] });
    const pathIn = ({ toolResults }) => /\/\S+copilot-tool-output\S+\.txt/.exec(toolResults[0])[0];
    remote.model.enqueue(
      call("large"),
      (request) => bash(`wc -c < ${pathIn(request)}`),
      (request) => call("view", { path: pathIn(request), view_range: [10_000, 10_000] }),
      "Read.",
    );

    await chat.run("Go.", { approve: "all" });

    const request = remote.model.requests.at(-1);
    expect(pathIn(request)).toContain(cachesOf(remote));
    expect(request.toolResults.slice(1)).toEqual([
      expect.stringMatching(/^\s*100000\n/),
      expect.stringContaining("last line"),
    ]);
  });

  test("any Unicode and the SQL database survive an export to another store, and an empty worker", async () => {
    await using store = await open();
    await using other =
      await stores[(stores.findIndex((each) => each.open === open) + 1) % stores.length].open();
    await using from = await startRemote({ source: { store } });
    await using to = await startRemote({ source: { store: other } });
    const odd = "NUL\0 \u2028\u2029 \ufeff \r\n 👩‍👩‍👧 \u{10ffff} עברית";
    const echo = defineTool({
      name: "echo",
      description: "Echoes.",
      handler: () => `tool ${odd}.`,
    });
    const chat = await from.newChat({ tools: [echo] });
    from.model.enqueue(
      call("echo"),
      sql("INSERT INTO todos (id, title) VALUES ('a', 'Feed the cat')"),
      `model ${odd}.`,
    );
    await chat.run(`user ${odd} \ud800.`);

    const lines = await from.source.chats.export(chat.id);
    const id = await to.source.chats.import(
      ReadableStream.from(lines).pipeThrough(new TextEncoderStream()),
      { trusted: true },
    );

    const copy = await to.source.openChat(id, { cwd: to.root });
    expect((await copy.transcript()).children).toEqual((await chat.transcript()).children);
    expect((await copy.transcript()).children[0].text).toBe(`user ${odd} \ud800.`);
    from.model.enqueue(sql("SELECT title FROM todos"), echoResult);
    expect((await copy.run("What is left?")).text).toContain("Feed the cat");
    for (const who of ["user", "tool", "model"]) expect(said(from)).toContain(`${who} ${odd}`);
  });
});

test("a cache that was closed cleanly is reused, and the store is not read", async () => {
  const store = new MemoryStore();
  await using remote = await startRemote({ source: { store } });
  const chat = await remote.newChat();
  remote.model.enqueue("First answer.", "Second answer.");
  await chat.run("One.");
  await chat.close();
  const listFiles = vi.spyOn(store, "listFiles");

  await (await remote.source.openChat(chat.id)).run("Two.");

  expect(said(remote)).toContain("First answer.");
  expect(listFiles).not.toHaveBeenCalled();
});

describe("a damaged session log", () => {
  async function damaged(change) {
    const store = new MemoryStore();
    const remote = await startRemote({ source: { store } });
    const chat = await remote.newChat();
    remote.model.enqueue("First answer.", "Second answer.", "Third answer.");
    await chat.run("One.");
    await chat.close();
    const { size } = (await store.listFiles(chat.id)).find(({ path }) => path === "events.jsonl");
    const { epoch } = (await store.getChat(chat.id)).lease;
    await store.commit(chat.id, { id: "damage", epoch, files: [change(size)] });
    await rm(cachesOf(remote), { recursive: true, maxRetries: 5 });
    return Object.assign(remote, { chat: await remote.source.openChat(chat.id) });
  }

  test("with a torn last record loses only that record, and says so", async () => {
    const data = Buffer.from('{"type":"assistant.mess');
    await using remote = await damaged((offset) => ({
      op: "write",
      path: "events.jsonl",
      offset,
      data,
      size: offset + data.length,
    }));

    const turn = await remote.chat.send("Two.");

    expect((await eventOf(turn, { type: "notice" })).text).toMatch(/1 damaged line/);
    await turn.ended();
    await remote.chat.close();
    await rm(cachesOf(remote), { recursive: true, maxRetries: 5 });
    await (await remote.source.openChat(remote.chat.id)).run("Three.");
    expect(said(remote)).toMatch(/First answer.*Second answer/s);
  });

  test("that is missing is an error, not a blank session", async () => {
    await using remote = await damaged(() => ({ op: "remove", path: "events.jsonl" }));
    expect(await remote.chat.run("Two.")).toMatchObject({
      status: "failed",
      error: { code: "resume_failed" },
    });
    expect(remote.model.requests).toHaveLength(1);
  });
});

test("when the worker's disk fails, the turn fails and the next one starts from the store", async () => {
  await using remote = await startRemote();
  const chat = await remote.newChat();
  remote.model.enqueue(
    "First answer.",
    async () => {
      await rm(cachesOf(remote), { recursive: true, maxRetries: 5 });
      return "Lost answer.";
    },
    "Third answer.",
  );
  await chat.run("One.");

  const failed = await chat.run("Two.");

  expect(failed).toMatchObject({
    status: "failed",
    error: { message: expect.stringMatching(/disk/) },
  });
  expect((await chat.run("Three.")).text).toBe("Third answer.");
  expect(said(remote)).toMatch(/First answer.*cut off.*Two\./s);
});

test("idle chats leave the runtime and come back, and those that are busy or waiting stay", async () => {
  const { sdk, sessions } = watchedRuntime();
  await using remote = await startRemote({ copilot: { sdk, idleMs: 1 } });
  const [busy, waiting, idle] = await Promise.all([
    remote.newChat(),
    remote.newChat(),
    remote.newChat(),
  ]);
  remote.model.enqueue(
    stalled("Busy"),
    bash("touch x"),
    "First answer.",
    "Second answer.",
    "Approved.",
  );
  await eventOf(await busy.send("Go."), { type: "message.delta" });
  const asking = await waiting.send("Go.", { approve: "ask" });
  const { requestId } = await eventOf(asking, { type: "approval.requested" });
  await idle.run("One.");
  const { sessionId } = await idle.transcript();

  await expect
    .poll(() => [...sessions].map((session) => session.sessionId === sessionId))
    .toEqual([false, false]);

  await idle.run("Two.");
  expect(said(remote)).toContain("First answer.");
  await waiting.answer(requestId, { approved: true });
  expect((await asking.ended()).text).toBe("Approved.");
});

test("a source lets go of an idle session after a while, and the chat goes on", async () => {
  let skipped = 0;
  const clock = { ...systemClock, now: () => Date.now() + skipped };
  await using remote = await startRemote({ source: { clock } });
  const chat = await remote.newChat();
  remote.model.enqueue("First answer.", "Second answer.");
  await chat.run("One.");
  expect(chat.idleSince).toBeDefined();

  skipped = 6 * 60_000;

  await expect.poll(() => chat.idleSince).toBeUndefined();
  await chat.run("Two.");
  expect(said(remote)).toContain("First answer.");
});

describe("the worker drops a chat's cache", () => {
  const start = async (copilot) => {
    const remote = await startRemote({ copilot });
    const chat = await remote.newChat();
    remote.model.enqueue("Hello.", "Hello.");
    await chat.run("One.");
    const [key] = await readdir(cachesOf(remote));
    return Object.assign(remote, { chat, isCached: () => existsSync(join(cachesOf(remote), key)) });
  };

  test("when the chat is deleted, even if the worker was away then", async () => {
    await using remote = await start();
    remote.link.down();
    remote.link.cut();
    await remote.source.chats.remove(remote.chat.id);
    expect(remote.isCached()).toBe(true);

    remote.link.up();

    await expect.poll(remote.isCached).toBe(false);
    await expect(remote.source.openChat(remote.chat.id)).rejects.toMatchObject({
      code: "not_found",
    });
  });

  test("when it is old, but not while the chat is open", async () => {
    await using remote = await start({ cacheMs: 0 });
    const other = await remote.newChat();
    await other.run("One.");

    await other.close();

    await expect.poll(() => readdir(cachesOf(remote))).toHaveLength(1);
    expect(remote.isCached()).toBe(true);
  });
});
