import { existsSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { agentFor } from "@farhand/harness";
import { createSource } from "@farhand/kit";
import { MemoryStore } from "@farhand/store-memory";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { sh } from "./moves/projects.ts";
import { startRemote } from "./support/chats.ts";
import { bash, echoResult } from "./support/replies.ts";

const store = new MemoryStore();
let remote;
beforeAll(async () => {
  remote = await startRemote({ source: { store } });
  await remote.addWorker("other");
});
afterAll(() => remote[Symbol.asyncDispose]());

const look = "git log --format=%s --all; git status --porcelain; git config user.name; cat a.txt";

/** A repository with two branches, and with staged, unstaged and untracked work. */
async function dirtyProject(name, parent = join(remote.root, "..")) {
  const path = join(parent, name);
  await mkdir(join(path, "src"), { recursive: true });
  sh(
    path,
    `git init -q -b main; git config user.name Tester; git config user.email test@example.com
    echo ${name} > a.txt; echo b > src/b.txt; git add -A; git commit -qm First
    git checkout -qb work; echo more >> a.txt; git commit -qam Second
    echo staged >> a.txt; git add a.txt; echo unstaged >> a.txt; echo new > new.txt`,
  );
  return path;
}

async function run(chat, command, { model } = remote) {
  model.enqueue(bash(command), echoResult);
  const ended = await chat.run("Go on.", { approve: "all" });
  expect(ended.error).toBeUndefined();
  await chat.checkpointed();
  return ended.text;
}

const cwdOf = async ({ id }, { source } = remote) => (await source.chats.get(id)).cwd;
const storedPacks = async () =>
  (await store.listChats({ limit: 1000 })).chats.filter(({ id }) => id.startsWith("pack."));

test("a chat works in a whole copy, which follows it to another worker and back", async () => {
  const project = await dirtyProject("moving");
  const before = sh(project, look);
  const chat = await remote.newChat({ project });
  expect(await run(chat, look)).toContain(before.trim());
  await run(chat, "git commit -qm Third; echo last >> a.txt");
  const after = sh(await cwdOf(chat), look);
  expect(after).toContain("Third");

  await chat.move({ to: "other" });
  expect(await run(chat, `${look}; echo far >> a.txt`)).toContain(after.trim());
  await chat.move({ to: "worker" });
  expect(sh(await cwdOf(chat), look)).toBe(`${after}far\n`);
  expect(sh(project, look)).toBe(before);
});

test("a worktree is a copy of a directory on the worker, and starts in the subdirectory named", async () => {
  const project = await dirtyProject("there", remote.root);
  const chat = await remote.newChat({ worktree: true, cwd: "there/src" });
  expect(await run(chat, "echo mine > b.txt; git rev-parse --show-prefix")).toContain("src/");
  expect(await readFile(join(await cwdOf(chat), "b.txt"), "utf8")).toBe("mine\n");
  expect(await readFile(join(project, "src/b.txt"), "utf8")).toBe("b\n");

  await chat.checkpointed();
  const { chats } = remote.source;
  const absolute = join(await cwdOf(chat), "b.txt");
  const exported = Buffer.from(await text(await chats.export(chat.id)));
  await using far = await createSource({ store: new MemoryStore() });
  await far.chats.import(ReadableStream.from([exported]));
  for (const from of [chats, far.chats])
    for (const path of ["src/b.txt", absolute])
      expect(await text((await from.readFile(chat.id, path)).bytes)).toBe("mine\n");
});

test("a copy that has gone comes back from the store, and the model is told", async () => {
  const chat = await remote.newChat({ project: await dirtyProject("gone") });
  await run(chat, "echo kept > kept.txt");
  await chat.close();
  await rm(await cwdOf(chat), { recursive: true });
  expect(await run(await remote.source.openChat(chat.id), "cat kept.txt")).toContain("kept");
  expect(remote.model.requests.at(-1).prompt).toContain("copy was no longer on worker worker");
});

test("a turn starts although its worker was restarted while the copy was being made", async () => {
  const chat = await remote.newChat({ worker: "other", project: await dirtyProject("restarted") });
  const read = store.readFile.bind(store);
  let restarted;
  using _ = vi.spyOn(store, "readFile").mockImplementation(async (id, ...rest) => {
    if (id.startsWith("pack.")) await (restarted ??= remote.restartWorker("other"));
    return read(id, ...rest);
  });
  expect(await run(chat, "cat a.txt")).toContain("restarted");
  expect(restarted).toBeDefined();
});

test("an export carries the project, so its chat goes on from a store and a worker that never had it", async () => {
  const chat = await remote.newChat({ project: await dirtyProject("exported") });
  await run(chat, "echo last >> a.txt");
  const expected = sh(await cwdOf(chat), look);
  const exported = await text(await remote.source.chats.export(chat.id));

  await using far = await startRemote();
  await far.source.chats.import(ReadableStream.from([Buffer.from(exported)]), { trusted: true });
  const again = await far.source.openChat(chat.id, { agent: agentFor(far.model.url) });
  expect(await run(again, look, far)).toContain(expected.trim());
});

test("chats share a project's packs, which go with the last of them, as does each copy", async () => {
  const earlier = await storedPacks();
  const project = await dirtyProject("shared");
  const first = await remote.newChat({ project });
  const withOne = await storedPacks();
  const second = await remote.newChat({ project });
  expect(await storedPacks()).toHaveLength(withOne.length);
  const { chats } = await remote.source.chats.list({ limit: 2 });
  expect(new Set(chats.map(({ id }) => id))).toEqual(new Set([first.id, second.id]));

  await remote.source.chats.remove(first.id);
  expect(await run(second, "cat a.txt")).toContain("shared");
  const copy = await cwdOf(second);
  await remote.source.chats.remove(second.id);
  expect(await storedPacks()).toHaveLength(earlier.length);
  await expect.poll(() => existsSync(copy)).toBe(false);
});

test.for([
  [{ project: "absent" }, "no directory"],
  [{ project: ".", worktree: true }, "not both"],
  [{ project: ".", cwd: "src" }, "takes no cwd"],
  [{ project: ".", checkpoints: false }, "always keeps checkpoints"],
])("a chat with %o is refused, and none is made", async ([settings, words]) => {
  const before = await store.listChats({ limit: 1000 });
  await expect(remote.newChat(settings)).rejects.toThrow(words);
  expect((await store.listChats({ limit: 1000 })).chats).toHaveLength(before.chats.length);
});
