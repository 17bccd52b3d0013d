import { mkdir, mkdtemp, readFile, realpath, rm, stat, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FarhandError, type Json, type Store } from "@farhand/core";
import { readStoredFiles } from "@farhand/core/store";
import { startScriptedModel } from "@farhand/harness";
import {
  createSessionFs,
  openSessionFs,
  Replica,
  type SessionFs,
  sessionFsConfig,
  sessionStatePath,
} from "@farhand/session-fs";
import { MemoryStore } from "@farhand/store-memory";
import { MongoStore } from "@farhand/store-mongo";
import { SqliteStore } from "@farhand/store-sqlite";
import { approveAll, CopilotClient, defineTool, type SessionConfig } from "@github/copilot-sdk";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startMongo } from "./support/mongod.ts";

const id = "my-session";
const log = join(sessionStatePath, "events.jsonl");
const flood = "0123456789".repeat(10_000);

async function scratch(): Promise<string> {
  const path = await realpath(await mkdtemp(join(tmpdir(), "session-fs-")));
  onTestFinished(() => rm(path, { recursive: true, force: true }));
  return path;
}

/** The real runtime, with a home of its own, talking to a scripted model. */
async function startSession(
  how: "create" | "resume",
  provider: SessionFs,
  workingDirectory: string,
  overrides: SessionConfig = {},
) {
  const home = await scratch();
  const model = await startScriptedModel(() => "Done.");
  const client = new CopilotClient({
    env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, COPILOT_OFFLINE: "true" },
    sessionFs: sessionFsConfig(workingDirectory),
  });
  onTestFinished(async () => {
    await client.stop();
    await model.close();
  });
  const config: SessionConfig = {
    model: "scripted",
    provider: { type: "openai", baseUrl: model.url, apiKey: "none" },
    workingDirectory,
    tools: [defineTool("flood", { description: "Says a lot.", handler: () => flood })],
    onPermissionRequest: approveAll,
    createSessionFsProvider: () => provider,
    ...overrides,
  };
  const session = await (how === "create"
    ? client.createSession({ ...config, sessionId: id })
    : client.resumeSession(id, config));

  /** One turn in which the model calls one tool. Returns what the model is told. */
  async function call(name: string, input: Json = {}): Promise<string> {
    model.enqueue({ toolCalls: [{ name, input }] });
    await session.sendAndWait({ prompt: `Use ${name}.` });
    return model.requests.at(-1)?.toolResults.join() ?? "";
  }
  const sql = (query: string) => call("sql", { description: "Query", query });
  const lastRequest = () => JSON.stringify(model.requests.at(-1)?.body.messages);
  return { client, session, model, call, sql, lastRequest };
}

async function storedText(store: Store, path: string): Promise<string> {
  return Buffer.from(await store.readFile(id, path, 0, 1 << 24)).toString();
}

const stores: Record<string, () => Promise<Store>> = {
  memory: async () => new MemoryStore(),
  sqlite: async () => SqliteStore.open(join(await scratch(), "store.db")),
  mongo: async () => {
    const mongo = await startMongo();
    onTestFinished(() => mongo[Symbol.asyncDispose]());
    return MongoStore.open(mongo.url());
  },
};

test.for(Object.entries(stores))(
  "a session lives in the %s store, and resumes on a new runtime",
  async ([, openStore]) => {
    await using store = await openStore();
    const oldCwd = await scratch();
    {
      await using state = await openSessionFs(store, id, { roots: [oldCwd] });
      const { client, session, model, call, sql } = await startSession("create", state, oldCwd);
      expect(state.resumable).toBe(false);

      model.enqueue("The answer is 42 \0\u2028 🖐.");
      await session.sendAndWait({ prompt: "What is the answer?" });
      expect(await storedText(store, "events.jsonl")).toContain("The answer is 42");
      expect(await storedText(store, "workspace.yaml")).toContain(`id: ${id}`);
      expect(await storedText(store, "checkpoints/index.md")).toContain("Checkpoint");
      await session.rpc.plan.update({ content: "# The plan" });
      expect(await storedText(store, "plan.md")).toBe("# The plan");

      const told = await call("flood");
      const [spill = ""] = await state.readdir(join(sessionStatePath, "temp"));
      expect(told).toContain(join(sessionStatePath, "temp", spill));
      expect(await storedText(store, `temp/${spill}`)).toBe(flood);

      await sql("INSERT INTO todos (id, title) VALUES ('a', 'Feed the cat')");
      await sql("BEGIN; CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept'); COMMIT");
      await sql("BEGIN; INSERT INTO notes VALUES ('uncommitted')");
      await client.stop();
    }

    // The old working directory is outside the new roots.
    const cwd = await scratch();
    await using state = await openSessionFs(store, id, { roots: [cwd] });
    expect(state.resumable).toBe(true);
    const { client, session, sql, lastRequest } = await startSession("resume", state, cwd);
    const { rows: todos } = await session.rpc.plan.readSqlTodos();
    expect(todos).toMatchObject([{ title: "Feed the cat" }]);
    expect(await sql("SELECT group_concat(text) FROM notes")).toContain("| kept |");
    expect(lastRequest()).toContain("The answer is 42 \\u0000\u2028 🖐.");

    expect(await session.rpc.history.compact()).toMatchObject({ success: true });
    await expect.poll(() => storedText(store, "events.jsonl")).toContain('"checkpointNumber"');
    await client.stop();

    const at = (path: string) => join(sessionStatePath, "files", path);
    await state.mkdir(at("a"), false);
    await state.writeFile(at("a/note"), "one");
    await state.appendFile(at("a/note"), " two");
    await state.rename(at("a"), at("b"));
    expect(await state.readFile(at("b/note"))).toBe("one two");
    expect(await state.stat(at("b/note"))).toMatchObject({ isFile: true, size: 7 });
    expect(await state.readdirWithTypes(at(""))).toEqual([{ name: "b", type: "directory" }]);
    await state.rm(at("b"), true, false);
    expect(await state.exists(at("b/note"))).toBe(false);
    await expect(state.readFile(at("b/note"))).rejects.toMatchObject({ code: "ENOENT" });
    await expect(storedText(store, "files/b/note")).rejects.toMatchObject({ code: "not_found" });
  },
);

test("a replica's changes carry a session to another worker, without its shutdown", async () => {
  await using store = new MemoryStore();
  await store.createChat(id, null);
  const { epoch } = (await store.acquireLease(id, "source", 60_000)).lease;
  const [cwd, outputDirectory] = [await scratch(), await scratch()];
  async function startWorker(how: "create" | "resume") {
    const replica = await Replica.open({
      directory: await scratch(),
      version: how === "create" ? null : "committed",
      load: () => readStoredFiles(store, id),
      onChanges: (files) => store.commit(id, { id: crypto.randomUUID(), epoch, files }),
      onFailure: (error) => expect.unreachable(String(error)),
    });
    const provider = createSessionFs({ files: replica, roots: [cwd, outputDirectory] });
    onTestFinished(() => provider.close());
    const overrides = { largeOutput: { outputDirectory } };
    return { replica, provider, ...(await startSession(how, provider, cwd, overrides)) };
  }

  const first = await startWorker("create");
  const query = vi.spyOn(first.provider.sqlite, "query");
  const [path = ""] = (await first.call("flood")).match(/\S+copilot-tool-output\S+\.txt/) ?? [];
  expect(await readFile(path, "utf8")).toBe(flood);
  expect(await first.call("view", { path, view_range: [1, 1] })).toContain("0123456789");
  expect(query).not.toHaveBeenCalled();
  await first.sql("INSERT INTO todos (id, title) VALUES ('a', 'Feed the cat')");
  first.replica.freeze();
  await first.session.disconnect();
  expect(await storedText(store, "events.jsonl")).not.toContain("session.shutdown");

  const second = await startWorker("resume");
  expect(await second.sql("SELECT title FROM todos")).toContain("Feed the cat");
  expect(second.lastRequest()).toContain("Use flood.");
});

test("the file tools work inside the roots, and only there", async () => {
  const [cwd, outside] = [await scratch(), await scratch()];
  await using state = await openSessionFs(new MemoryStore(), id, { roots: [cwd] });
  const pixel =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
  const script = join(cwd, "run.sh");
  await writeFile(script, "\uFEFFone\r\nend\r\n", { mode: 0o755 });
  const { mode } = await stat(script);
  await writeFile(join(cwd, "pixel.png"), pixel, "base64");
  await writeFile(join(cwd, "AGENTS.md"), "Always rhyme.");
  await mkdir(join(cwd, "src"));
  await writeFile(join(outside, "secret"), "hunter2");
  await symlink(outside, join(cwd, "out"), "junction");
  const { session, call, lastRequest } = await startSession("create", state, cwd, {
    modelCapabilities: { supports: { vision: true } },
  });

  await call("create", { path: join(cwd, "src", "new.txt"), file_text: "fresh\n" });
  expect(lastRequest()).toContain("Always rhyme.");
  expect(await call("view", { path: join(cwd, "src", "new.txt") })).toContain("fresh");
  await call("edit", { path: script, old_str: "one", new_str: "two\nthree" });
  expect(await readFile(script, "utf8")).toBe("\uFEFFtwo\r\nthree\r\nend\r\n");
  expect((await stat(script)).mode).toBe(mode);
  await call("view", { path: join(cwd, "pixel.png") });
  expect(lastRequest()).toContain("data:image/png;base64,");
  for (const path of [join(outside, "secret"), join(cwd, "out", "secret")]) {
    // The runtime tells the model only that `stat` failed, not why.
    expect(await call("view", { path })).toContain("Failed to stat");
    await call("edit", { path, old_str: "hunter2", new_str: "x" });
    expect(await readFile(path, "utf8")).toBe("hunter2");
  }

  // Only some models are offered `apply_patch`, as a free-form tool that the script cannot call.
  await session.setModel("gpt-5.4");
  await session.rpc.tools.initializeAndValidate();
  const patch = "*** Update File: src/new.txt\n*** Move to: lib/moved.txt\n@@\n-fresh\n+ripe";
  await session.rpc.tools.execute({
    name: "apply_patch",
    arguments: `*** Begin Patch\n${patch}\n*** End Patch`,
  });
  expect(await readFile(join(cwd, "lib", "moved.txt"), "utf8")).toBe("ripe\n");
  expect(await state.readdir(join(cwd, "src"))).toEqual([]);
});

describe("openSessionFs", () => {
  const outage = new FarhandError("store_unavailable", "The store is down.");

  test("renews its lease, so a second opener is refused until it closes", async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const store = new MemoryStore();
    const open = () => openSessionFs(store, id, { roots: [], leaseMs: 3000 });
    const first = await open();
    await vi.advanceTimersByTimeAsync(10_000);
    await expect(open()).rejects.toMatchObject({ code: "conflict" });
    await first.close();
    await (await open()).close();
    expect(vi.getTimerCount()).toBe(0);
  });

  test("cannot write once it is fenced", async () => {
    const store = new MemoryStore();
    await using state = await openSessionFs(store, id, { roots: [] });
    await store.acquireLease(id, "next", 60_000, (await store.getChat(id))?.lease.owner ?? "");
    await expect(state.appendFile(log, "late")).rejects.toMatchObject({ code: "fenced" });
    expect([await state.exists(log), await store.listFiles(id)]).toEqual([false, []]);
  });

  test("rides out an outage, applying once a commit that landed unacknowledged", async () => {
    const store = new MemoryStore();
    await using state = await openSessionFs(store, id, { roots: [] });
    await state.writeFile(`${log}.tmp`, "line\n");
    const commit = store.commit.bind(store);
    vi.spyOn(store, "commit")
      .mockRejectedValueOnce(outage)
      .mockImplementationOnce((...args) => commit(...args).then(() => Promise.reject(outage)));
    await state.rename(`${log}.tmp`, log);
    vi.spyOn(store, "readFile").mockRejectedValueOnce(outage);
    expect(await state.readFile(log)).toBe("line\n");
  });

  test("gives up on an outage when it is closed", async () => {
    const store = new MemoryStore();
    const state = await openSessionFs(store, id, { roots: [] });
    const commit = vi.spyOn(store, "commit").mockRejectedValue(outage);
    const append = state.appendFile(log, "x").catch((error: unknown) => error);
    await expect.poll(() => commit.mock.calls.length).toBeGreaterThan(1);
    await state.close();
    expect(await append).toMatchObject({ code: "closed" });
  });

  test("does not pass off a store's own ENOENT as a missing file", async () => {
    const store = new MemoryStore();
    await using state = await openSessionFs(store, id, { roots: [] });
    await state.appendFile(log, "x");
    vi.spyOn(store, "readFile").mockRejectedValue(Object.assign(new Error(), { code: "ENOENT" }));
    await expect(state.readFile(log)).rejects.toMatchObject({ code: "internal" });
    expect(await state.exists(log)).toBe(true);
  });
});
