import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sh } from "./moves/projects.ts";
import { eventOf, startRemote } from "./support/chats.ts";
import { bash } from "./support/replies.ts";

let remote, chats;
beforeAll(async () => {
  remote = await startRemote();
  await remote.addWorker("other");
  ({ chats } = remote.source);
});
afterAll(() => remote[Symbol.asyncDispose]());

/** A command that replaces one of the nine lines of the file `a`. */
const setLine = (line, word) => `awk 'NR==${line}{$0="${word}"}1' a > a.new; mv a.new a`;
const linesOf = (cwd) => sh(cwd, "cat a").trim().replaceAll("\n", " ");
const gitState = "cat .git/HEAD; git for-each-ref; git stash list; cksum .git/index";
const unapplied = { code: "conflict", reason: "unapplied" };

/** A repository with a stash, and with staged and untracked work. */
async function newProject(name, parent = join(remote.root, "..")) {
  const path = join(parent, name);
  await mkdir(path);
  sh(
    path,
    `git init -q -b main; git config user.name Tester; git config user.email test@example.com
    seq 9 > a; seq 20 > old; echo gone > gone; echo true > script; git add -A; git commit -qm First
    echo stashed > gone; git stash -q; echo staged > staged; git add staged; echo notes > notes`,
  );
  return path;
}

async function run(chat, command) {
  remote.model.enqueue(bash(command), "Done.");
  expect((await chat.run("Go on.", { approve: "all" })).error).toBeUndefined();
}

test("apply brings each change once, beside the user's own, and can be taken back", async () => {
  const project = await newProject("loop");
  const chat = await remote.newChat({ project });
  const { id } = chat;
  const edits = String.raw`git mv old new; git commit -qm Rename; rm gone; chmod +x script; printf '\0\1' > bin`;
  await run(chat, `${edits}; ${setLine(9, "chat")}`);
  await expect(chats.remove(id)).rejects.toMatchObject(unapplied);
  sh(project, `${setLine(1, "user")}; echo 21 >> old`);
  const before = sh(project, gitState);

  expect(await chats.apply(id)).toMatchObject({
    outcome: "merged",
    added: { paths: ["bin", "new"] },
    changed: { paths: ["a", "script"] },
    removed: { paths: ["gone", "old"] },
    gaps: [],
  });
  expect(linesOf(project)).toBe("user 2 3 4 5 6 7 8 chat");
  expect(sh(project, "./script; tail -1 new; cat bin")).toBe("21\n\0\u0001");
  expect(sh(project, gitState)).toBe(before);
  expect((await chats.apply(id)).outcome).toBe("unchanged");

  // What the user has thrown out does not come again.
  sh(project, "rm bin");
  await run(chat, setLine(5, "again"));
  expect(await chats.apply(id)).toMatchObject({ added: { paths: [] }, changed: { paths: ["a"] } });

  sh(project, setLine(3, "later"));
  expect((await chats.apply(id, { undo: true })).outcome).toBe("undone");
  expect(linesOf(project)).toBe("user 2 later 4 5 6 7 8 chat");
  await expect(chats.remove(id)).rejects.toThrow("never applied: changes to a.");

  sh(project, setLine(5, "mine"));
  expect(await chats.apply(id)).toMatchObject({ outcome: "conflict", conflicts: { paths: ["a"] } });
  expect(linesOf(project)).toBe("user 2 later 4 mine 6 7 8 chat");
  const { save } = await chats.apply(id, { markers: true });
  expect(linesOf(project)).toContain("<<<<<<< yours mine ======= again >>>>>>> chat");

  await chats.remove(id);
  await chats.saves.recover(save);
  expect(linesOf(project)).toBe("user 2 later 4 mine 6 7 8 chat");
  expect(sh(project, "cat notes")).toBe("notes\n");
});

test.for(["source", "worker"])("sync and --branch serve a project on the %s", async (machine) => {
  const project = await newProject(`on-${machine}`, machine === "worker" ? remote.root : undefined);
  const chat = await remote.newChat(
    machine === "worker" ? { worktree: true, cwd: project } : { project },
  );
  const { id } = chat;
  const changed = async () => (await chats.changes(id)).files.map(({ path }) => path);
  sh(project, "echo early > early");
  expect((await chat.sync()).outcome).toBe("merged");
  await run(chat, `cp early seen; git add seen; git commit -qm Seen seen; ${setLine(9, "chat")}`);
  const { cwd: copy } = await chats.get(id);

  sh(project, `${setLine(1, "user")}; rm gone`);
  expect(await chat.sync()).toMatchObject({
    changed: { paths: ["a"] },
    removed: { paths: ["gone"] },
  });
  expect((await chat.sync()).outcome).toBe("unchanged");
  expect([linesOf(copy), await changed()]).toEqual(["user 2 3 4 5 6 7 8 chat", ["a", "seen"]]);
  await run(chat, setLine(5, "more"));
  expect(remote.model.requests.at(-2).prompt).toMatch(
    /user has edited.*Changed: a\s+Removed: gone/s,
  );

  const before = sh(project, "git status --porcelain; git for-each-ref");
  expect((await chats.apply(id, { branch: "result" })).outcome).toBe("branched");
  expect(sh(project, "git log --format=%s --name-only main..result")).toBe(
    "Go on.\n\na\nSeen\n\nseen\n",
  );
  expect(sh(project, "git branch -qD result; git status --porcelain; git for-each-ref")).toBe(
    before,
  );

  // The user's edit of line 1 is not taken for the chat's, so changing it again is no conflict.
  sh(project, setLine(1, "newer"));
  await chats.apply(id);
  expect(linesOf(project)).toBe("newer 2 3 4 more 6 7 8 chat");

  await run(chat, setLine(9, "theirs"));
  sh(project, setLine(9, "ours"));
  expect((await chat.sync()).outcome).toBe("conflict");
  expect(linesOf(copy)).toBe("user 2 3 4 more 6 7 8 theirs");
  await chat.sync({ markers: true });
  await chat.move({ to: "other" });
  expect(linesOf((await chats.get(id)).cwd)).toMatch(/^newer .* <<<<<<< chat theirs ======= ours/);
  await chats.remove(id, { force: true });
});

test("rm keeps a commit on another branch, and an export cannot choose where it is applied", async () => {
  const project = await newProject("exported");
  const chat = await remote.newChat({ project });
  await run(
    chat,
    "git checkout -qb side; git commit -q --allow-empty --only -m Side; git checkout -q main",
  );
  await expect(chats.remove(chat.id)).rejects.toThrow("no apply brings: side.");
  await run(chat, setLine(9, "chat"));
  const exported = await text(await chats.export(chat.id));
  await chats.remove(chat.id, { force: true });

  await chats.import(ReadableStream.from([Buffer.from(exported)]));
  await expect(chats.apply(chat.id)).rejects.toThrow("Name a directory with --into");
  await expect(chats.apply(chat.id, { branch: "b" })).rejects.toThrow("--into");
  await expect(chats.use(chat.id, (it) => it.sync())).rejects.toThrow("only to be read");
  await chats.apply(chat.id, { into: project });
  expect(linesOf(project)).toBe("1 2 3 4 5 6 7 8 chat");
});

test("rm keeps what an apply left out, and a sync's files are never taken for the chat's work", async () => {
  const project = await newProject("left-out");
  sh(project, String.raw`echo build > .gitignore; printf '\0' > bin`);
  const chat = await remote.newChat({ project });
  const { id } = chat;
  await run(chat, String.raw`printf '\0chat' > bin; ${setLine(9, "chat")}`);
  sh(project, String.raw`printf '\0user' > bin`);
  const { save } = await chats.apply(id, { markers: true });
  expect((await chats.apply(id)).outcome).toBe("unchanged");
  await expect(chats.remove(id)).rejects.toThrow("an apply left out: bin.");

  await chats.saves.recover(save);
  sh(project, String.raw`printf '\0' > bin; mkdir build; echo 1 > build/kept; git add -f build`);
  expect((await chat.sync()).added.paths).toEqual(["build/kept"]);
  sh(project, "echo 2 > build/kept");
  expect((await chat.sync()).changed.paths).toEqual(["build/kept"]);
  await run(chat, ": > .gitignore");
  const both = await Promise.all([chats.apply(id), chats.apply(id)]);
  expect(new Set(both.map(({ outcome }) => outcome))).toEqual(new Set(["merged", "unchanged"]));
  expect(sh(project, "cat build/kept bin")).toBe("2\n\0chat");

  await run(chat, setLine(5, "more"));
  await chats.apply(id, { branch: "result" });
  sh(project, setLine(1, "user"));
  await chat.sync();
  await chats.remove(id);
});

test("rm keeps what no apply brings: another branch, a stash, and later edits in the copy", async () => {
  const project = await newProject("aside");
  const chat = await remote.newChat({ project });
  const { id } = chat;
  const commit = (name) => `git commit -q --allow-empty --only -m ${name}`;
  const refusal = (text) => ({ ...unapplied, message: expect.stringContaining(text) });
  await run(
    chat,
    `git switch -qc side; ${commit("Side")}; git switch -q main; ${commit("Main")}
    git switch -qc top; ${commit("Top")}; ${setLine(5, "stashed")}; git stash -q -- a`,
  );
  await chats.apply(id);
  await expect(chats.remove(id)).rejects.toMatchObject(refusal("brings: side, stash@{0}"));

  await run(chat, "git stash pop -q; git branch -qD side");
  await chat.checkpointed();
  sh((await chats.get(id)).cwd, "echo by hand > later");
  expect((await chats.apply(id)).gaps).toEqual([expect.stringContaining("checkpoint: later.")]);
  await expect(chats.remove(id)).rejects.toMatchObject(refusal("checkpoint: later."));

  await run(chat, "true");
  expect(await chats.apply(id)).toMatchObject({ added: { paths: ["later"] }, gaps: [] });
  const other = await remote.newChat({ cwd: (await chats.get(id)).cwd });
  remote.model.enqueue(bash("touch never"));
  const turn = await other.send("Go on.", { approve: "ask" });
  await eventOf(turn, { type: "approval.requested" });
  await expect(chats.remove(id)).rejects.toMatchObject(refusal(`its copy: ${other.id}`));
  await chats.remove(other.id);

  remote.link.down();
  await expect
    .poll(async () => (await remote.source.workers()).some((it) => !it.online))
    .toBe(true);
  await expect(chats.remove(id)).rejects.toMatchObject(refusal("Worker worker is offline"));
  expect(await chats.apply(id)).toMatchObject({ outcome: "unchanged", gaps: [] });
  remote.link.up();
  await remote.source.waitForWorker("worker");
  await chats.remove(id);
});

test("after a sync, apply keeps the user's side of a binary conflict, and a file that is now ignored", async () => {
  const project = await newProject("binary");
  sh(project, String.raw`printf '\0' > bin`);
  const chat = await remote.newChat({ project });
  await run(chat, String.raw`printf '\0chat' > bin`);
  sh(project, String.raw`printf '\0user' > bin; git rm -q --cached old; echo old > .gitignore`);
  expect((await chat.sync({ markers: true })).conflicts.paths).toEqual(["bin"]);
  sh(project, "echo private > old");
  await chats.apply(chat.id);
  expect(sh(project, "cat bin bin~chat old")).toBe("\0user\0chatprivate\n");
});
