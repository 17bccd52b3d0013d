import { leftBehindSchema } from "@farhand/core/workdirs";
import { expect, test, vi } from "vitest";
import { bytesOf, dropRoot, type Folder, scratch } from "../../test/fixture.ts";

async function leftOf(stage: ReturnType<typeof scratch>, work: Folder): Promise<string[]> {
  const { id, there } = await stage.send(work);
  const { items } = leftBehindSchema.parse(await there.leftBehind(id));
  return items.map(({ repository, kind, name }) => `${repository} ${kind} ${name}`.trim());
}

test("the stash, and branches that no remote has, are named, and are not other work", async () => {
  const stage = scratch();
  const origin = stage.folder().init().commit({ a: "1" });
  const work = stage.clone(origin.commit({ a: "2" }).commit({ a: "3" }));
  work.git("branch", "pushed", "HEAD~");
  const { id, here, back, copy } = await stage.trip(work);
  expect(await here.leftBehind(id)).toEqual({ items: [], more: 0 });
  // Releases that know only format 1 can read a checkpoint that needs nothing of format 2.
  expect((await bytesOf(here.pack([id], [])))[4]).toBe(1);

  work.git("checkout", "-qb", "side");
  work.commit({ b: "" }).git("checkout", "-q", "main");
  for (const name of ["first", "second"]) work.write({ a: name }).git("stash", "push", "-m", name);
  expect(await leftOf(stage, work)).toEqual([
    "stash stash@{0}: On main: second",
    "stash stash@{1}: On main: first",
    "branch side",
  ]);
  expect(await here.matches(id, work.path)).toBe(true);
  copy.write({ a: "4" });
  await back();

  work.git("stash", "drop", "stash@{1}");
  work.git("update-ref", "refs/remotes/origin/side", "side");
  const later = await here.snapshot(work.path);
  expect((await here.leftBehind(later)).items).toEqual([
    { kind: "stash", name: "stash@{0}: On main: second", repository: "" },
  ]);
  expect((await bytesOf(here.pack([later], [])))[4]).toBe(2);
});

test("every tag that is not carried is named, the newest first", async () => {
  const stage = scratch();
  const inYear = (year: number) => vi.stubEnv("GIT_COMMITTER_DATE", `${year}-01-01T00:00:00Z`);
  inYear(2001);
  const work = stage.clone(stage.folder().init().commit({ a: "1" }).commit({ a: "2" }));
  work.git("tag", "carried");
  work.git("tag", "below", "HEAD~");
  inYear(2002);
  work.git("checkout", "-q", "--detach");
  work.commit({ a: "On no branch" }).git("tag", "draft");
  work.git("checkout", "-q", "main");
  work.git("reflog", "expire", "--expire=all", "--all");
  inYear(2003);
  work.git("tag", "-am", "On a pushed commit", "release");
  expect(await leftOf(stage, work)).toEqual(["tag release", "tag draft", "tag below"]);
});

test.for([
  ["rebase", "rebase", "side"],
  ["rebase", "rebase", "--apply", "side"],
  ["cherry-pick", "cherry-pick", "side"],
  ["revert", "revert", "HEAD~"],
  ["am", "am", ".git/mail"],
  ["bisect", "bisect", "start"],
])("a %s in progress is named (%s %s)", async ([name, ...args]) => {
  const stage = scratch();
  const work = stage.folder().write({ top: "" });
  const lib = work.sub("lib").init().commit({ a: "base\n" });
  lib.git("checkout", "-qb", "side");
  lib.commit({ a: "side\n" }).write({ ".git/mail": lib.git("format-patch", "-1", "--stdout") });
  lib.git("checkout", "-q", "main");
  lib.commit({ a: "main\n" }).commit({ a: "more\n" });
  await Promise.allSettled([Promise.try(() => lib.git(...args))]);
  expect(await leftOf(stage, work)).toContain(`lib operation ${name}`);
});

test("a restore does not change the branch under a rebase in progress", async () => {
  const stage = scratch();
  const work = stage.folder().init().commit({ a: "base\n" });
  work.git("checkout", "-qb", "side");
  work.commit({ a: "side\n" }).git("checkout", "-q", "main");
  work.commit({ a: "main\n" });
  expect(() => work.git("rebase", "main", "side")).toThrow();
  const { copy, back } = await stage.trip(work);
  copy.git("checkout", "-qf", "main");
  await expect(back()).rejects.toThrow('"git rebase" is in progress');
  copy.git("checkout", "-q", "--detach");
  copy.write({ a: "resolved\n" });
  await back();
});

test("git state that cannot be carried is named", async () => {
  const stage = scratch();
  const long = stage.folder().init("--object-format=sha256").commit({ a: "1" });
  expect(await leftOf(stage, long)).toEqual(["git-state sha256"]);
  const origin = stage.folder().init().commit({ a: "1", "out/b": "2" });
  origin.git("config", "uploadpack.allowFilter", "true");
  const partial = stage.clone(origin, "--filter=blob:none", "--sparse");
  expect(await leftOf(stage, partial)).toEqual(["git-state partial"]);
  expect(await leftOf(stage, origin.sub("out"))).toEqual(["git-state subdirectory"]);
});

test("what cannot be read is named, unless it is ignored", async () => {
  dropRoot();
  const stage = scratch();
  const work = stage.folder().init().commit({ "app/tracked/a": "", ".gitignore": "cache\n" });
  work.write({ "app/né w/a": "", "app/cache/a": "", "app/key": "" });
  work.sub("app/lib").init();
  const closed = ["app/tracked", "app/né w", "app/cache", "app/key", "app/lib"];
  const setAll = (mode: number) => work.chmod(Object.fromEntries(closed.map((at) => [at, mode])));
  setAll(0);
  const [whole, part] = [await leftOf(stage, work), await leftOf(stage, work.sub("app"))];
  setAll(0o700);
  const names = ["key", "lib/", "né w/", "tracked/"];
  expect(whole).toEqual(names.map((name) => `unreadable app/${name}`));
  expect(part.slice(1)).toEqual(names.map((name) => `unreadable ${name}`));
});

test("the names are few, short and safe to print", async () => {
  const { folder, send } = scratch();
  const work = folder().init().commit({ a: "1" });
  work.write({ a: "2" }).git("stash", "push", "-m", `\u001b[2J\u202e${"x".repeat(500)}`);
  const refs = Array.from({ length: 25 }, (_, at) => `.git/refs/heads/b${at}`);
  const commit = work.git("rev-parse", "stash");
  work.write(Object.fromEntries(refs.map((ref) => [ref, commit])));
  const { id, there } = await send(work);
  const { items, more } = await there.leftBehind(id);
  expect([items.length, more]).toEqual([21, 5]);
  expect(items[0].name).toMatch(/^stash@\{0\}: On main: \?\[2J\?x{174}…$/);
});
