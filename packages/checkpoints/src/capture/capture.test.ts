import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, statSync, truncateSync, utimesSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { bytesOf, type Folder, scratch } from "../../test/fixture.ts";
import { CheckpointRepository } from "../index.ts";

type Capture = Awaited<ReturnType<ReturnType<typeof scratch>["captureOf"]>>;

const refsOf = (work: Folder) => work.git("for-each-ref") + work.git("log", "--all", "--format=%H");

/** The sizes of the packs that `later` has and `earlier` lacks. */
function added(earlier: Capture, later: Capture): number[] {
  const known = new Set(earlier.packs.map(({ id }) => id));
  return later.packs.filter(({ id }) => !known.has(id)).map(({ size }) => size);
}

/** Every object that a capture's packs give a machine, and not only those that it would restore. */
async function everythingIn(capture: Capture, place: Folder): Promise<string> {
  await capture.adopted(new CheckpointRepository(place.path));
  return place.git("--git-dir=.", "cat-file", "--batch-all-objects", "--batch");
}

/** Enough files for git's index to be asked about them. */
function manyFiles(content: (at: number) => string | Buffer) {
  return Object.fromEntries(
    Array.from({ length: 70 }, (_, at) => [`d${at % 7}/${at}`, content(at)]),
  );
}

test("a capture changes nothing in the project, and a subdirectory brings its repository", async () => {
  const { project, captureOf } = scratch();
  const { work } = project();
  work.write({ "dir/b": "staged\n", a: "unstaged\n", notes: "untracked\n" }).git("add", "dir");
  const state = () => [
    work.files({ withGit: true }),
    readdirSync(work.path, { recursive: true }).map((path) => statSync(work.at(path)).mtimeMs),
  ];
  const before = state();
  const capture = await captureOf(work.sub("dir"));
  expect(state()).toEqual(before);
  expect(capture).toMatchObject({ root: work.path, subdirectory: "dir", branch: "topic" });
  const { copy, there } = await capture.copy();
  expect([copy.files(), copy.status()]).toEqual([work.files(), work.status()]);
  expect(await there.snapshot(copy.path)).toBe(capture.id);
});

test("after three edits only one small pack is new, also in a new process", async () => {
  const { folder, captureOf } = scratch();
  const files = manyFiles(() => randomBytes(4000).toString("hex"));
  const [work, home] = [folder().init().commit(files), folder()];
  const capture = () => captureOf(work, new CheckpointRepository(home.path));
  const first = await capture();
  expect(added(first, await capture())).toEqual([]);

  for (const path of ["d0/0", "d1/1", "d2/2"]) work.write({ [path]: `${String(files[path])}more` });
  const edited = await capture();
  expect(added(first, edited)).toHaveLength(1);
  expect(edited.packs.at(-1).size).toBeLessThan(2000);
  expect((await edited.copy()).copy.files()).toEqual(work.files());

  work.commit();
  const committed = await capture();
  expect(added(first, committed)).toHaveLength(2);
  expect(refsOf((await committed.copy()).copy)).toBe(refsOf(work));
});

test("small edits of large files travel as deltas, and a rewritten file only once", async () => {
  const { folder, captureOf, repository } = scratch();
  const files = { a: randomBytes(600_000), "d/b": randomBytes(600_000) };
  const [work, home] = [folder().init().commit(files), repository()];
  const sent = async (earlier: Capture, edits: Record<string, string | Buffer>) => {
    const capture = await captureOf(work.write(edits), home);
    return { capture, bytes: added(earlier, capture).reduce((a, b) => a + b) };
  };
  const more = (path: string, text: string) => Buffer.concat([files[path], Buffer.from(text)]);
  const edited = await sent(await captureOf(work, home), { a: more("a", "1") });
  expect(edited.bytes).toBeLessThan(2000);
  const rewritten = await sent(edited.capture, { a: randomBytes(600_000) });
  const last = await sent(rewritten.capture, { "d/b": more("d/b", "2") });
  expect(last.bytes).toBeLessThan(2000);
  expect((await last.capture.copy()).copy.files()).toEqual(work.files());
});

test("an edit that keeps a file's size and time is seen at once, also by a new process", async () => {
  const { folder, cache } = scratch();
  const [work, home, packs] = [
    folder()
      .init()
      .commit(manyFiles(() => "0")),
    folder(),
    cache(),
  ];
  const kept = new CheckpointRepository(home.path);
  // A whole second, as on a file system that records no less.
  const edit = (text: string) => utimesSync(work.write({ "d0/0": text }).at("d0/0"), 1e9, 1e9);
  for (const text of "123456") {
    edit("x");
    if (text > "3") work.git("add", "-A");
    edit(text);
    const repository = Number(text) % 2 ? kept : new CheckpointRepository(home.path);
    const { id } = await repository.capture(work.path, packs);
    expect(String(await bytesOf(repository.readFile(id, "d0/0")))).toBe(text);
  }
});

test("no pack has a credential, a stash, or what was amended or deleted since the last capture", async () => {
  const { project, captureOf, repository, folder } = scratch();
  const { work } = project();
  work.git("remote", "add", "hub", "https://me:MARKER@example.com/a.git?token=MARKER");
  work.git("remote", "add", "team", "https://me:MARKER@example.com/@team/a.git");
  work.git("remote", "add", "slash", "https://first.last:MARKER/@example.com/a.git");
  work.git("remote", "add", "short", "hub:a.git");
  work.git("config", "--global", "url.https://MARKER@example.com/.insteadOf", "hub:");
  work.git("config", "http.extraHeader", "Authorization: MARKER");
  work.git("config", "credential.helper", "!echo password=MARKER");
  work.git("config", "lfs.url", "https://MARKER@example.com/lfs");
  work.git("config", "submodule.lib.url", "me:MARKER@example.com:lib.git");
  work.git("config", "branch.main.pushRemote", "https://MARKER@example.com/a.git");
  vi.stubEnv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z");
  work.git("tag", "-a", "-m", "MARKER in old tag", "old");
  work.write({ a: "MARKER stashed" }).git("stash", "-q");
  const bulk = randomBytes(200_000).toString("hex");
  work.commit({ oops: "MARKER committed" }).write({ dump: `MARKER untracked ${bulk}` });
  const home = repository();
  const first = await everythingIn(await captureOf(work, home), folder());
  expect(first.match(/MARKER.{0,10}/g).sort()).toEqual([
    "MARKER committed",
    "MARKER in old ta",
    "MARKER untracked",
  ]);
  expect(first).toContain('["remote.team.url","https://example.com/@team/a.git"]');

  work.git("reset", "-q", "--hard", "HEAD~");
  work.git("tag", "-d", "old");
  work.remove("dump");
  expect(await everythingIn(await captureOf(work, home), folder())).not.toContain("MARKER");
});

test("a directory with no git is captured, and an edit sends only a part of it again", async () => {
  const { folder, captureOf, repository } = scratch();
  const work = folder().write({ ...manyFiles(() => randomBytes(20_000)), ".gitignore": "out\n" });
  const home = repository();
  const first = await captureOf(work, home);
  const files = work.write({ "d3/3": "edited" }).files();
  const second = await captureOf(work.write({ out: "ignored" }), home);
  expect(added(first, second).reduce((a, b) => a + b)).toBeLessThan(300_000);
  const { copy } = await second.copy();
  expect([copy.files(), existsSync(copy.at(".git"))]).toEqual([files, false]);
});

test("files whose line endings git has converted are taken as they are on the disk", async () => {
  const { folder, clone, captureOf } = scratch();
  const origin = folder()
    .init()
    .commit(manyFiles((at) => `${at}\n`));
  const work = clone(origin, "--config=core.autocrlf=true");
  // Now nothing says that they were converted, and git takes them for unmodified.
  const later = new Date(Date.now() + 5000);
  utimesSync(work.at(".git/index"), later, later);
  work.git("config", "core.autocrlf", "false");
  expect(work.files()["d1/1"]).toBe("1\r\n");
  expect((await (await captureOf(work)).copy()).copy.files()).toEqual(work.files());
});

test("checkpoints of a copy carry its new commits, branches and tags, and little else", async () => {
  const { project, captureOf, folder } = scratch();
  const { work } = project();
  const capture = await captureOf(work.commit(manyFiles(() => randomBytes(2000))));
  const { copy, there } = await capture.copy();
  const first = await there.snapshot(copy.write({ a: "edited\n" }).path);
  copy.git("checkout", "-q", "-b", "side");
  copy.commit({ side: "1\n" }).git("tag", "-a", "-m", "Second", "v2");
  copy.git("checkout", "-q", "topic");
  copy.git("branch", "-q", "-D", "main");
  copy.commit({ c: "2\n" }).git("gc", "-q");
  const second = await there.snapshot(copy.path);
  expect((await bytesOf(there.pack([first], []))).length).toBeLessThan(1500);
  expect((await bytesOf(there.pack([second], [first]))).length).toBeLessThan(3000);

  const [other, next] = [await capture.adopted(), folder()];
  await other.unpack(there.pack([first, second], []));
  await other.restore(second, next.path, { copy: true });
  expect([refsOf(next), next.status()]).toEqual([refsOf(copy), copy.status()]);
  expect(next.git("fsck", "--full", "--no-dangling")).toBe("");
  expect((await other.leftBehind(second)).items).toEqual([]);
});

test("a checkpoint of a copy is refused without its capture, which can be handed on with no cache", async () => {
  const { project, captureOf, repository, folder } = scratch();
  const { copy, there } = await (await captureOf(project().work.write({ d: "1" }))).copy();
  const id = await there.snapshot(copy.write({ e: "1" }).path);
  await expect(repository().unpack(there.pack([id], []))).rejects.toMatchObject({
    code: "protocol",
  });

  const [shared, next] = [folder(), folder()];
  await there.shareBases(shared.path);
  const other = new CheckpointRepository(shared.path);
  await other.unpack(there.pack([id], []));
  await other.restore(id, next.path);
  expect(next.files()).toEqual(copy.files());
});

test("a copy has the LFS files of other branches and of unpushed commits, also after a move", async () => {
  const { project, captureOf, folder } = scratch();
  const { remote, work } = project();
  work.git("lfs", "install", "--local");
  work.commit({ ".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "first" });
  work.commit({ "a.bin": "second" }).write({ "b.bin": "unstaged again" }).git("add", "b.bin");
  work.git("rm", "-q", "-f", "b.bin");
  const capture = await captureOf(work.write({ "a.bin": "third" }));
  const { copy, there } = await capture.copy();
  const id = await there.snapshot(copy.commit().commit({ "a.bin": "fourth" }).path);

  const [other, next] = [await capture.adopted(), folder()];
  await other.unpack(there.pack([id], []));
  await other.restore(id, next.path, { copy: true });
  const contents = (folder: Folder) => Object.values(folder.files()).sort();
  expect(contents(copy.sub(".git/lfs/objects"))).not.toContain("unstaged again");
  next.git("push", "-q", "origin", "topic");
  expect(contents(remote.sub("lfs/objects"))).toEqual(["first", "fourth", "second", "third"]);
});

test("maxBytes bounds only what a copy adds to its project", async () => {
  const { folder, captureOf, repository } = scratch();
  const large = Buffer.alloc(9_000_000, "large");
  const small = () => repository({ maxBytes: 1000 });
  const capture = await captureOf(folder().write({ large }), small());
  const [there, copy] = [await capture.adopted(small()), folder()];
  await there.restore(capture.id, copy.path);
  const id = await there.snapshot(copy.write({ a: "1".repeat(1000) }).path);
  expect((await bytesOf(there.readFile(id, "large"))).equals(large)).toBe(true);
  await expect(there.snapshot(copy.write({ b: "1" }).path)).rejects.toMatchObject({
    code: "limit_exceeded",
  });
});

test("a project that cannot be copied is refused before anything is packed", async () => {
  const { folder, cache, repository, clone } = scratch();
  const packs = cache();
  const expectRefusal = async (
    work: Folder,
    code: string,
    why: string,
    maxProjectBytes?: number,
  ) => {
    const capturing = repository({ maxProjectBytes }).capture(work.path, packs);
    await expect(capturing).rejects.toMatchObject({ code, message: expect.stringContaining(why) });
    expect(existsSync(packs.directory) ? readdirSync(packs.directory) : []).toEqual([]);
  };
  const work = folder()
    .init()
    .commit({ data: randomBytes(20_000) });
  await expectRefusal(work, "limit_exceeded", "The largest paths are data", 10_000);
  work.commit({ data: "" });
  await expectRefusal(work, "limit_exceeded", "The history in", 10_000);
  work.git("gc", "-q");
  await expectRefusal(work, "limit_exceeded", "The history in", 10_000);
  work.git("config", "uploadpack.allowFilter", "true");
  await expectRefusal(clone(work, "--filter=blob:none"), "unsupported", "partial clone");
  truncateSync(work.at("data"), 2 ** 30 + 1);
  await expectRefusal(work, "limit_exceeded", "no file over");
  await expectRefusal(folder().init("--object-format=sha256"), "unsupported", "SHA-256");
  await expectRefusal(work.sub(".git/refs"), "invalid_input", "is in a .git");
  await expectRefusal(folder(), "not_found", "no directory");
});

test("a repository that only captures does not grow without end, and goes on reusing packs", async () => {
  const { project, captureOf, folder } = scratch();
  const { work } = project();
  const place = folder();
  const home = new CheckpointRepository(place.path);
  const first = await captureOf(work, home);
  // As after 500 captures.
  place.write({ captures: `${first.id}\n`.repeat(500) });
  await captureOf(work.write({ notes: "MARKER" }), home);
  const last = await captureOf(work.write({ notes: "" }), home);
  expect(place.git("--git-dir=.", "cat-file", "--batch-all-objects", "--batch")).not.toContain(
    "MARKER",
  );
  expect(added(first, last)).toHaveLength(1);
  expect((await last.copy()).copy.status()).toBe(work.status());
});
