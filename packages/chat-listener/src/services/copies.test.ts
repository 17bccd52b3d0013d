import { execFileSync } from "node:child_process";
import { hash, randomBytes } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempDisposableSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Clock } from "@farhand/core";
import { everyPlacement } from "@farhand/core/backend";
import type { Capture, Moment, Supply } from "@farhand/core/workdirs";
import { LocalWorkdirs } from "@farhand/workdirs/local";
import { expect, test, vi } from "vitest";
import { connect, requestFor } from "../../test/fixture.ts";

const { signal } = new AbortController();
const minutes = 60_000;
const sh = (cwd: string, script: string) =>
  execFileSync("sh", ["-ec", script], { cwd, encoding: "utf8", stdio: "pipe" });
const git = "git -c user.name=Test -c user.email=test@example.test";
const read = (...path: string[]) => readFileSync(join(...path), "utf8");

/** A dirty project on a source, and a linked worker whose root is `home`. No timer fires by itself. */
async function setUp({ copiesBytes = 2 ** 30 } = {}) {
  const owned = new AsyncDisposableStack();
  const scratch = realpathSync(owned.use(mkdtempDisposableSync(join(tmpdir(), "farhand-"))).path);
  const [project, home] = [join(scratch, "my app"), join(scratch, "home")];
  sh(
    scratch,
    `mkdir -p home "my app/src"; cd "my app"; echo built > .gitignore; echo top > top; echo a > src/a
     git init -q -b main; git add -A; ${git} commit -qm First; echo dirty >> src/a`,
  );
  const time = { now: Date.now() };
  const clock: Clock = { now: () => time.now, after: () => () => {} };
  const source = owned.use(new LocalWorkdirs({ directory: join(scratch, "source"), clock }));
  const workdirs = owned.use(
    new LocalWorkdirs({ directory: join(home, "data"), roots: [home], copiesBytes, clock }),
  );
  const worker = owned.use(await connect(undefined, { workdirs }));
  const { copies } = worker.client;

  const asked: { id: string; from: number }[] = [];
  const supply: Supply = {
    readPack(pack, from) {
      asked.push({ id: pack.id, from });
      return source.copies.readPack(pack, from, signal);
    },
    readLog: () => ReadableStream.from([]),
  };
  const capture = (path = project) => source.copies.capture({ path }, signal);
  const make = async (key: string, from: Capture, id = from.id, given = supply) =>
    (await copies.make({ key, project: from.project, bases: [from], id }, given, signal)).cwd;
  async function collect(key: string, cwd: string, moment?: Moment) {
    const log: Uint8Array[] = [];
    const pieces = worker.client.workdirs.checkpoint({ key, cwd, moment }, signal);
    for (let step = await pieces.next(); ; step = await pieces.next()) {
      if (step.done) return { id: step.value, log: Buffer.concat(log) };
      log.push(step.value);
    }
  }
  const parts = { project, home, time, workdirs, worker, copies, asked, supply };
  const dispose = () => owned.disposeAsync();
  return { ...parts, capture, make, collect, [Symbol.asyncDispose]: dispose };
}

test("chats that arrive at once fetch each pack once, and get copies of their own, which rm frees", async () => {
  await using t = await setUp();
  writeFileSync(join(t.project, "large"), randomBytes(100_000));
  const capture = await t.capture(join(t.project, "src"));
  const cwds = await Promise.all(["a", "b", "c"].map((key) => t.make(key, capture)));
  const large = capture.packs.filter(({ size }) => size > 50_000);
  expect(t.asked.filter(({ id }) => large.some((pack) => pack.id === id))).toHaveLength(1);
  expect(new Set(cwds).size).toBe(3);
  const [cwd = ""] = cwds;
  expect([basename(dirname(cwd)), read(cwd, "a")]).toEqual(["my-app", "a\ndirty\n"]);

  // The checkpoint covers the whole copy, though the chat's own directory has gone.
  sh(dirname(cwd), "echo changed > top; rm -r src");
  const { id } = await t.collect("a", cwd);
  const surveyed = { key: "a", cwd, first: capture.id, last: capture.id };
  const { changed } = await t.worker.client.workdirs.survey(surveyed, t.supply.readLog(0), signal);
  expect([id === capture.id, changed?.paths]).toEqual([false, ["src/a", "top"]]);

  // The worker's root is above the copies, but has none of them.
  const pieces = (from: string | null) =>
    Array.fromAsync(
      t.worker.client.workdirs.read({ cwd: from, path: join(cwd, "../top") }, signal),
    );
  expect(String(Buffer.concat(await pieces(cwd)))).toBe("changed\n");
  for (const other of [null, cwds[1] ?? ""])
    await expect(pieces(other)).rejects.toMatchObject({ code: "forbidden" });

  expect((await t.worker.client.held()).map(({ key }) => key).sort()).toEqual(["a", "b", "c"]);
  sh(dirname(cwd), "mkdir -p built/deep; chmod a-w built");
  await t.worker.client.forget("a", everyPlacement);
  expect([await t.copies.has("a", signal), await t.copies.has("b", signal)]).toEqual([false, true]);
  expect([join(cwd, "../.."), join(t.home, "data/a")].filter(existsSync)).toEqual([]);
});

test("after a commit and an edit, the worker has to ask for nothing, and no pack is sent twice", async () => {
  await using t = await setUp();
  await t.make("a", await t.capture());
  sh(t.project, `${git} commit -qam Second; echo edit > top`);
  const capture = await t.capture();
  const reads: string[] = [];
  const supply: Supply = {
    ...t.supply,
    readPack(pack, from) {
      // A pack that is read after the request has arrived was asked for.
      reads.push(make.mock.calls.length > 0 ? "asked for" : pack.id);
      return t.supply.readPack(pack, from, signal);
    },
  };
  const make = vi.spyOn(t.workdirs.copies, "make");
  const cwds = await Promise.all(["b", "c"].map((key) => t.make(key, capture, capture.id, supply)));
  expect(cwds.map((cwd) => read(cwd, "top"))).toEqual(["edit\n", "edit\n"]);
  expect(reads).not.toContain("asked for");
  expect(reads.length).toBeGreaterThan(1);
  expect(new Set(t.asked.map(({ id }) => id)).size).toBe(t.asked.length);
});

test("a source that has lost the chat cannot replace its copy, even by a request that is under way", async () => {
  await using t = await setUp();
  const first = await t.capture();
  const cwd = await t.make("a", first);
  writeFileSync(join(t.project, "large"), randomBytes(300_000));
  const { project, ...later } = await t.capture();
  const request = { key: "a", project, bases: [later], id: later.id, placement: 5 };
  const supply: Supply = {
    ...t.supply,
    async *readPack(pack, from) {
      if (pack.size > 300_000) await t.worker.open({ key: "a", placement: 6 }).run("turn");
      yield* t.supply.readPack(pack, from, signal);
    },
  };
  for (const given of [supply, t.supply])
    await expect(t.copies.make(request, given, signal)).rejects.toMatchObject({ code: "fenced" });
  expect([await t.copies.has("a", signal), existsSync(join(cwd, "large"))]).toEqual([true, false]);
});

test("a pack and a log that are cut go on from where they stopped, and no copy is whole before", async () => {
  await using t = await setUp();
  writeFileSync(join(t.project, "large"), randomBytes(300_000));
  const capture = await t.capture();
  const cwd = await t.make("a", capture);
  writeFileSync(join(cwd, "work"), randomBytes(300_000));
  const { id, log } = await t.collect("a", cwd);

  await using other = await setUp();
  const offsets = { pack: [] as number[], log: [] as number[] };
  /** Sends up to 200 kB, and cuts the link once the worker has that. */
  async function* cutShort(bytes: Buffer, from: number, directory: string) {
    yield bytes.subarray(from, from + 200_000);
    if (from + 200_000 >= bytes.length) return;
    const sizes = () => sh(other.home, `find ${directory} -type f -size 200000c`);
    await expect.poll(sizes).not.toBe("");
    other.worker.pair.peer.link?.close();
  }
  const supply: Supply = {
    async *readPack(pack, from) {
      if (pack.size > 200_000) offsets.pack.push(from);
      const bytes = Buffer.concat(await Array.fromAsync(t.supply.readPack(pack, 0, signal)));
      yield* cutShort(bytes, from, "data/.copies");
    },
    readLog: (from) => (offsets.log.push(from), cutShort(log, from, "data/a/arriving")),
  };
  for (const _ of ["pack", "log"]) {
    await expect(other.make("a", capture, id, supply)).rejects.toMatchObject({ code: "link_down" });
    await other.worker.client.info();
    expect(await other.copies.has("a", signal)).toBe(false);
  }
  const arrived = await other.make("a", capture, id, supply);
  expect(offsets).toEqual({ pack: [0, 200_000], log: [0, 200_000] });
  expect(readFileSync(join(arrived, "work"))).toEqual(readFileSync(join(cwd, "work")));
});

test("the rest of a checkpoint is sent only if what has arrived is its beginning", async () => {
  await using t = await setUp();
  const cwd = await t.make("a", await t.capture());
  writeFileSync(join(cwd, "work"), randomBytes(300_000));
  const { log } = await t.collect("a", cwd);
  const restAfter = async (size: number) => {
    const received = { size, sha256: hash("sha256", log.subarray(0, size)) };
    const rest = t.worker.client.workdirs.checkpoint({ key: "a", cwd, received }, signal);
    return Buffer.concat(await Array.fromAsync(rest));
  };
  for (const size of [100_001, log.length])
    expect((await restAfter(size)).equals(log.subarray(size))).toBe(true);
  sh(cwd, "rm work");
  for (const size of [30, 100_001])
    await expect(restAfter(size)).rejects.toMatchObject({ code: "conflict" });
});

test("a turn that waited for its copy starts from the checkpoint sent, and any other from a snapshot", async () => {
  await using t = await setUp();
  const { project, ...base } = await t.capture();
  const startsAsSent = async (forTurn: boolean) => {
    const request = { key: "a", project, bases: [base], id: base.id, forTurn };
    const { cwd } = await t.copies.make(request, t.supply, signal);
    sh(cwd, "echo edit > top");
    const starts = ["1", "2"].map((turnId) => ({ turnId, at: "start" as const }));
    return Array.fromAsync(starts, async (at) => (await t.collect("a", cwd, at)).id === base.id);
  };
  expect(await startsAsSent(true)).toEqual([true, false]);
  expect(await startsAsSent(false)).toEqual([false, false]);
});

test("making a copy again replaces its work and keeps its ignored files, unless git is stuck there", async () => {
  await using t = await setUp();
  const capture = await t.capture();
  const cwd = await t.make("a", capture);
  const work = "echo kept > built; echo stray > stray; git add stray; rm top";
  sh(cwd, work);
  expect(await t.make("a", capture)).toBe(cwd);
  expect(readdirSync(cwd).sort()).toEqual([".git", ".gitignore", "built", "src", "top"]);

  sh(cwd, `${work}; ${git} commit -qm Work; touch .git/refs/heads/main.lock`);
  expect(await t.make("a", capture)).toBe(cwd);
  expect(sh(cwd, `${git} commit -qam Again; git log --format=%s`)).toBe("Again\nFirst\n");
});

test("the next chat takes the spare, which has no chat's work and nothing that the user has removed", async () => {
  await using t = await setUp();
  sh(t.project, `echo MARKER > slip; git add slip; ${git} commit -qm Slip; echo MARKER > loose`);
  const first = await t.make("a", await t.capture());
  sh(first, "echo work > work; echo work > built");
  await t.workdirs.copies.tidy();
  const slots = readdirSync(t.workdirs.copies.directory);
  expect(slots).toHaveLength(2);

  sh(t.project, "rm loose; echo new > new");
  const second = await t.make("b", await t.capture());
  expect(slots).toContain(basename(dirname(second)));
  expect(readdirSync(dirname(second))).toEqual(["my-app"]);
  expect(sh(second, "ls -A; git status -s")).toBe(sh(t.project, "ls -A; git status -s"));

  await t.workdirs.copies.tidy();
  sh(t.project, "git reset -q --hard HEAD~");
  const third = await t.make("c", await t.capture());
  expect(sh(third, "git cat-file --batch-all-objects --batch; cat ./* 2>&1 || :")).not.toMatch(
    /MARKER/,
  );
});

test("a child chat, whose base has an agent's edits, leaves no spare", async () => {
  await using t = await setUp();
  const base = await t.capture();
  const request = { key: "a", project: base.project, bases: [base], id: base.id, noSpare: true };
  await t.copies.make(request, t.supply, signal);
  await t.workdirs.copies.tidy();
  expect(readdirSync(t.workdirs.copies.directory)).toHaveLength(1);
});

test("a project's spare goes with its last chat", async () => {
  await using t = await setUp();
  const capture = await t.capture();
  for (const key of ["a", "b"]) await t.make(key, capture);
  await t.workdirs.copies.tidy();
  const slotsWithout = async (key: string) => {
    await t.worker.client.forget(key, everyPlacement);
    await t.workdirs.copies.tidy();
    return readdirSync(t.workdirs.copies.directory).length;
  };
  expect([await slotsWithout("a"), await slotsWithout("b")]).toEqual([2, 0]);
});

test("a full disk is named, and gets back what the request took, but no other chat's files", async () => {
  await using t = await setUp();
  const cwd = await t.make("a", await t.capture());
  const { copies } = t.workdirs;
  await copies.tidy();
  const held = readdirSync(copies.packDirectory);
  writeFileSync(join(t.project, "large"), randomBytes(300_000));
  const capture = await t.capture();
  async function* readPack(): AsyncGenerator<Uint8Array> {
    yield randomBytes(10);
    throw new Error("ENOSPC: no space left on device, write");
  }
  const request = { key: "b", project: capture.project, bases: [capture], id: capture.id };
  await expect(copies.make(request, { ...t.supply, readPack }, signal)).rejects.toThrow(
    /^The disk that holds .* has no room for the chat's copy/,
  );
  expect(readdirSync(copies.packDirectory)).toEqual(held);
  expect(readdirSync(copies.directory)).toEqual([basename(dirname(cwd))]);
  expect(existsSync(join(await t.make("b", capture), "large"))).toBe(true);
});

test("past the limit, only a copy that is idle and all in the store is evicted, and it comes back at its path", async () => {
  await using t = await setUp({ copiesBytes: 0 });
  // The chat's stash gets the same name as this one, which no copy has.
  sh(t.project, `${git} stash -q; git stash apply -q`);
  const capture = await t.capture();
  const keys = ["stored", "unconfirmed", "stashed", "branched", "parent", "asked"];
  const [stored = "", unconfirmed = "", stashed = "", branched = "", parent = ""] =
    await Array.fromAsync(keys, (key) => t.make(key, capture));
  for (const cwd of [stored, unconfirmed, stashed]) sh(cwd, "echo work > top");
  sh(stashed, `${git} stash -q`);
  sh(branched, `git branch aside $(${git} commit-tree -m Aside 'HEAD^{tree}')`);
  const { id, log } = await t.collect("stored", stored);
  await t.copies.confirm("stored", id, signal);
  await t.collect("unconfirmed", unconfirmed);
  await t.copies.confirm("stashed", (await t.collect("stashed", stashed)).id, signal);
  const { setup } = requestFor(t.worker.boot);
  await t.worker.open({ key: "child" }, { setup: { ...setup, cwd: parent } }).run("turn");

  t.time.now += 60 * minutes;
  await t.copies.has("asked", signal);
  await t.workdirs.copies.tidy();
  expect(await Array.fromAsync(keys, (key) => t.copies.has(key, signal))).toEqual(
    keys.map((key) => key !== "stored"),
  );
  expect([stored, join(t.home, "data/stored")].filter(existsSync)).toEqual([]);
  expect(readdirSync(t.workdirs.copies.directory)).toHaveLength(5);

  const supply = { ...t.supply, readLog: () => ReadableStream.from([log]) };
  expect(await t.make("stored", capture, id, supply)).toBe(stored);
  expect(read(stored, "top")).toBe("work\n");
});

test("a worker describes and captures only what is in its roots, and hands out only the packs that it made", async () => {
  await using t = await setUp();
  const foreign = await t.capture();
  await t.make("a", foreign);
  const [pack = { id: "", size: 0 }] = foreign.packs;
  await expect(Array.fromAsync(t.copies.readPack(pack, 0, signal))).rejects.toThrow(
    /just captured/,
  );
  await expect(t.copies.capture({ path: null }, signal)).rejects.toThrow(/their keys/);
  for (const call of ["capture", "inspect"] as const)
    await expect(t.copies[call]({ path: t.project }, signal)).rejects.toMatchObject({
      code: "forbidden",
    });

  mkdirSync(join(t.home, "app/empty"), { recursive: true });
  sh(join(t.home, "app"), "git init -q; echo own > own");
  using _turn = t.workdirs.beginTurn("busy.1", "app/empty");
  expect(await t.copies.inspect({ path: "app/empty" }, signal)).toEqual({
    path: join(t.home, "app/empty"),
    holds: "empty",
    repository: join(t.home, "app"),
    activeChats: ["busy"],
  });
  const own = await t.copies.capture({ path: "app/empty" }, signal);
  const cwd = await t.make("b", own, own.id, { ...t.supply, readPack: t.copies.readPack });
  expect([basename(cwd), read(cwd, "../own")]).toEqual(["empty", "own\n"]);
});

test("a root cannot be the directory of copies", () => {
  const copiesDirectory = join(tmpdir(), "farhand-copies", "box");
  const options = { directory: join(tmpdir(), "unused"), copiesDirectory };
  for (const root of [copiesDirectory, dirname(copiesDirectory)])
    expect(() => new LocalWorkdirs({ ...options, roots: [root] })).toThrow(/another root/);
});

test("a copy with no git is no part of a repository that lies above the copies", async () => {
  await using t = await setUp();
  sh(t.home, "git init -q; echo '*.txt' > .gitignore");
  sh(t.project, "rm -rf .git");
  const capture = await t.capture();
  const cwd = await t.make("a", capture);
  expect(() => sh(cwd, "git status")).toThrow(/not a git repository/);
  sh(cwd, "echo work > work.txt");
  expect((await t.collect("a", cwd)).id).not.toBe(capture.id);
});
