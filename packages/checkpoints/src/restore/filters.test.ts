import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { expectRefusal, type Folder, scratch, withFilter } from "../../test/fixture.ts";

const secrets = { "a.key": "alpha\n", "dir/b c.key": "bravo\n" };

function project(folder: Folder): Folder {
  return withFilter(folder.init()).commit({
    ".gitattributes": "*.key filter=rot\n",
    readme: "1",
    ...secrets,
  });
}

function expectNoPlaintext(work: Folder): void {
  expect(work.git("cat-file", "--batch-all-objects", "--batch")).not.toMatch(
    /alpha|bravo|delta|gamma/,
  );
}

test("without the filter, an unmodified file is unmodified and git works as usual", async () => {
  const { folder, trip } = scratch();
  const work = project(folder());
  const { id, there, copy, back } = await trip(work);
  expect(copy.files()).toEqual(work.files());
  expect(copy.git("status", "-s")).toBe("");
  expect(await there.snapshot(copy.path)).toBe(id);
  expect(copy.git("config", "--list")).not.toContain("tr ");

  utimesSync(copy.at("a.key"), 1000, 1000);
  copy.write({ readme: "2" }).git("commit", "-am", "More");
  copy.git("mv", "dir/b c.key", "b.key");
  copy.commit().remove("a.key");
  copy.git("checkout", "--", ".");
  expect(copy.git("status", "-s")).toBe("");
  expectNoPlaintext(copy);

  await back();
  expect(work.git("status", "-s")).toBe("");
  expect(work.files()).toMatchObject({ "a.key": "alpha\n", "b.key": "bravo\n", readme: "2" });
});

test("without the filter, an edited or new file cannot be committed; with it again, it can", async () => {
  const { folder, trip } = scratch();
  const work = project(folder()).write({ "dir/b c.key": "gamma\n" });
  const { copy, back } = await trip(work);
  copy.write({ readme: "2" }).git("add", "readme");
  copy.git("commit", "-m", "Other files can be");
  copy.write({ "a.key": "delta\n", "new.key": "delta\n" });
  const status = ' M a.key\n M "dir/b c.key"\n?? new.key\n';
  expect(copy.git("status", "-s")).toBe(status);
  expect(copy.git("diff")).toContain("lacks its git filter");
  for (const args of ["commit -am x", "commit -m x a.key", "add new.key", "add dir", "stash -u"])
    expect(() => copy.git(...args.split(" ")), args).toThrow("lacks its git filter");
  expectNoPlaintext(copy);

  await back();
  expect(work.files()).toEqual(copy.files());
  expect(work.git("status", "-s")).toBe(status);
  expect(work.commit().git("show", "HEAD:new.key")).toBe("qrygn\n");
  expectNoPlaintext(work);
});

test("a version that was checked out without the filter is named when it comes home", async () => {
  const { folder, trip } = scratch();
  const work = project(folder()).commit({ "a.key": "delta\n", readme: "2" });
  const { copy, back } = await trip(work);
  copy.git("checkout", "-q", "HEAD~");
  expect((await back()).unfiltered).toEqual(["a.key"]);
  work.remove("a.key");
  work.git("checkout", "a.key");
  expect(work.files()).toMatchObject(secrets);
});

test("a filter that only the user's own settings assign is stood in for, on a third machine too", async () => {
  const { folder, home, send, repository } = scratch();
  withFilter(home, "--global").write({ ".config/git/attributes": "a.* text filter=rot\n" });
  const work = folder().init().write({ ".git/info/attributes": '"dir/b c.key" filter=rot\n' });
  const { id, there } = await send(work.commit(secrets));
  home.git("config", "--global", "--remove-section", "filter.rot");
  home.remove(".config");

  const [second, third, last] = [folder(), folder(), repository()];
  await there.restore(id, second.path);
  utimesSync(second.at("a.key"), 1000, 1000);
  const next = await there.snapshot(second.path);
  await last.unpack(there.pack([next], []));
  await last.restore(next, third.path);
  expect(third.git("status", "-s")).toBe("");
  expect(() => third.commit({ "a.new": "delta" })).toThrow("lacks its git filter");
});

test("a clone that lacks the filter gains the stand-in, and one that has it keeps its working forms", async () => {
  const { folder, clone, send } = scratch();
  const work = project(folder());
  const [locked, other] = [clone(work), clone(work)];
  const first = await send(work);
  await first.there.restore(first.id, locked.path, { overClone: true });
  expect(locked.files()).toEqual(work.files());
  expect(locked.git("status", "-s")).toBe("");

  const second = await send(other.write({ readme: "2" }));
  await second.there.restore(second.id, work.path, { overClone: true });
  await second.there.restore(second.id, work.path);
  expect(work.files()).toMatchObject({ ...secrets, readme: "2" });
});

test("a subdirectory is not restored in a clone that lacks its filter", async () => {
  const { folder, clone, send } = scratch();
  const work = project(folder());
  const { id, there } = await send(work.sub("dir"));
  const target = clone(work);
  await expectRefusal(
    there,
    id,
    target.sub("dir"),
    { overClone: true },
    "b c.key needs the git filter rot",
  );
  await there.restore(id, withFilter(target).at("dir"), { overClone: true });
  expect(target.git("status", "-s", "dir")).toBe("");
});

test("with the filter, the sender's word hides no edit, and what git knew here is kept", async () => {
  const { folder, trip } = scratch();
  const work = project(folder());
  // As encryption with a random salt, this never stores a file the same way twice.
  work.git("config", "filter.rot.clean", "tr a-z n-za-m; echo $$");
  for (const path of Object.keys(secrets)) utimesSync(work.at(path), 1000, 1000);
  const { copy, back } = await trip(work.commit());
  copy.git("config", "filter.rot.clean", "git cat-file blob :%f");
  copy.write({ "a.key": "delta\n" }).commit({ readme: "2" });
  expect(copy.git("status", "-s")).toBe("");
  await back();
  expect(work.git("status", "-s")).toBe(" M a.key\n");
});
