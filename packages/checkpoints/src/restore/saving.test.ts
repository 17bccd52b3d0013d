import { describe, expect, test, vi } from "vitest";
import { bytesOf, dropRoot, expectRefusal, type Folder, scratch } from "../../test/fixture.ts";
import { Pace } from "../pace.ts";

const own = { ".env": "KEY=1\n", "data/deep/rows": "1,2\n" };

function stateOf(work: Folder) {
  return { files: work.files(), status: work.status(), main: work.git("log", "--format=%H") };
}

describe("a file that the checkpoint lacks stays in place", () => {
  const rules = {
    ".gitignore": { ".gitignore": ".env\ndata/\n" },
    "info/exclude": { ".git/info/exclude": "/.env\ndata\n" },
    "rules in a subdirectory": { ".gitignore": ".*\n!.gitignore\n", "data/.gitignore": "/deep\n" },
    "a rule that ignores itself": { ".gitignore": ".env\n", "data/.gitignore": "*\n" },
  };
  test.for(Object.keys(rules))("if it is now ignored by %s", async (name) => {
    const { folder, trip } = scratch();
    const work = folder()
      .init()
      .commit({ a: "1" })
      .write({ ...own, scrap: "" });
    const { copy, back } = await trip(work);
    copy.write(rules[name]).remove("scrap");
    expect(await back()).toMatchObject({
      kept: Object.keys(own),
      replaced: { paths: ["scrap"], removed: ["scrap"] },
    });
    copy.write({ a: "2" });
    await back();
    expect(work.files()).toMatchObject({ ...own, a: "2" });
  });

  test("if it was ignored on a machine in between, by a rule that does not travel", async () => {
    const { folder, home, repository, move } = scratch();
    const work = folder().write({ ...own, a: "1" });
    const { id, here, there, copy } = await move(work);
    home.write({ ".config/git/ignore": ".env\ndata\n" });
    const second = await there.snapshot(copy.path);
    home.remove(".config");
    const [third, last] = [repository(), folder()];
    await third.unpack(there.pack([second], []));
    await third.restore(second, last.path);
    const next = await third.snapshot(last.write({ a: "2" }).path);
    await here.unpack(third.pack([next], []));
    await here.restore(next, work.path, { over: [id] });
    expect(work.files()).toEqual({ ...own, a: "2" });
  });

  test("if it could not be read", async () => {
    dropRoot();
    const { folder, trip } = scratch();
    const work = folder().init().commit({ "src/a": "1" }).write(own);
    const before = work.files();
    const { copy, back } = await trip(work);
    copy.chmod({ ".env": 0, data: 0, src: 0 });
    const { kept } = await back().finally(() => copy.chmod({ data: 0o700, src: 0o700 }));
    expect(kept).toEqual([...Object.keys(own), "src/a"]);
    expect(work.files()).toEqual(before);
  });

  test("but not if it is tracked and was deleted, whatever the rules say", async () => {
    const { folder, trip } = scratch();
    const work = folder().init().commit({ "a.log": "1" }).commit({ ".gitignore": "*.log\n" });
    const { copy, back } = await trip(work);
    copy.remove("a.log");
    expect(await back()).toMatchObject({ kept: [], replaced: { removed: ["a.log"] } });
  });
});

describe("what a restore replaces comes back by an undo", () => {
  const changes: Record<string, (copy: Folder) => unknown> = {
    "a stash": (copy) => copy.git("stash", "-u"),
    "a commit on a side branch": (copy) => {
      copy.git("checkout", "-qb", "other");
      copy.commit().git("checkout", "-q", "main");
    },
    "a reset": (copy) => copy.git("reset", "--hard", "HEAD~") + copy.git("clean", "-fd"),
    "a file in place of an ignored directory": (copy) => {
      copy.remove("data");
      copy.write({ data: "", ".gitignore": "rows\n" });
    },
    "a repository in place of a file": (copy) => {
      copy.remove(".env");
      copy.sub(".env").init().commit({ inner: "" });
    },
    "ignoring a nested repository": (copy) => copy.write({ ".gitignore": "lib\n" }),
    "deleting a nested repository": (copy) => copy.remove("lib"),
  };
  test.for(Object.keys(changes))("after %s", async (name) => {
    const { folder, repository, trip } = scratch();
    const work = folder().init().commit({ a: "1" }).commit({ b: "1" });
    work.write({ a: "staged" }).git("add", "a");
    work.write({ ...own, a: "edited" });
    if (name.includes("nested")) work.sub("lib").init().commit({ c: "1" }).write({ c: "2" });
    const before = stateOf(work);
    const { here, copy, back } = await trip(work);
    changes[name](copy);
    const fresh = repository();
    const { replaced } = await back({ save: ({ id }) => fresh.unpack(here.pack([id], [])) });
    const after = stateOf(work);

    const undone = await fresh.restore(replaced.id, work.path, { undo: true });
    if (name === "a repository in place of a file") {
      const aside = work.sub(undone.kept[0]).sub("..");
      expect(aside.git("log", "--format=%s")).toBe("Change inner\n");
      aside.remove();
    }
    expect(stateOf(work)).toEqual(before);
    await fresh.restore(undone.replaced.id, work.path, { undo: true });
    expect(stateOf(work)).toEqual(after);
  });

  test("with the branch that it moved, and later work comes back by undoing the undo", async () => {
    const { folder, trip } = scratch();
    const work = folder().init().commit({ a: "1" }).write(own);
    work.git("branch", "side");
    const before = { ...stateOf(work), refs: work.git("for-each-ref") };
    const { here, copy, back } = await trip(work);
    copy.git("checkout", "-q", "side");
    copy.commit({ ".gitignore": ".env\n" });
    const { replaced } = await back();
    expect(replaced).toMatchObject({ branch: "main", head: before.main.trim(), paths: [] });

    work.git("branch", "-f", "main", work.git("commit-tree", "-m", "Mine", "HEAD:").trim());
    work.commit({ a: "later" }).write({ ".env": "KEY=2\n" });
    const later = { ...stateOf(work), refs: work.git("for-each-ref") };
    const undone = await here.restore(replaced.id, work.path, { undo: true });
    expect({ ...stateOf(work), refs: work.git("for-each-ref") }).toEqual(before);
    expect(undone.replaced.paths).toEqual([".env", ".gitignore", "a"]);

    work.git("reflog", "expire", "--expire=now", "--all");
    work.git("gc", "-q", "--prune=now");
    await here.restore(undone.replaced.id, work.path, { undo: true });
    expect({ ...stateOf(work), refs: work.git("for-each-ref") }).toEqual(later);
    // Having been saved and restored does not make an ignored file travel.
    const next = await here.snapshot(work.path);
    await expect(bytesOf(here.readFile(next, ".env"))).rejects.toMatchObject({ code: "not_found" });
  });
});

describe("a restore stops", () => {
  async function prepared() {
    const { folder, trip } = scratch();
    const work = folder().write({ a: "1", z: "1" });
    const { id, here, copy, fetch } = await trip(work);
    copy.write({ a: "2", z: "2" });
    return { work, here, next: await fetch(), over: [id] };
  }

  test("having changed nothing, if saving fails or the directory changes meanwhile", async () => {
    const { work, here, next, over } = await prepared();
    await expect(
      here.restore(next, work.path, { over, save: () => Promise.reject(new Error("full")) }),
    ).rejects.toThrow("full");
    const save = async () => void work.write({ z: "mine" });
    await expect(here.restore(next, work.path, { over, save })).rejects.toMatchObject({
      code: "conflict",
    });
    expect(work.files()).toEqual({ a: "1", z: "mine" });
  });

  test("at a file that is written while it runs", async () => {
    const { work, here, next, over } = await prepared();
    using _due = vi.spyOn(Pace.prototype, "due", "get").mockImplementation(() => {
      if (work.files().a === "2") work.write({ z: "mine" });
      return false;
    });
    await expect(here.restore(next, work.path, { over })).rejects.toThrow("z was written");
    expect(work.files()).toEqual({ a: "2", z: "mine" });
  });
});

describe("a refusal names the directory's own work", () => {
  const changes: Record<string, (work: Folder) => unknown> = {
    "it has work of its own in mine.": (work) => work.write({ mine: "" }),
    "it has work of its own in z.": (work) => work.write({ z: "mine" }),
    "it differs in a-new.": (work) => work.remove("a-new"),
    "it has other staged changes.": (work) => work.git("add", "a"),
    "it is on the branch mine.": (work) => work.git("checkout", "-qb", "mine"),
    "), and it differs in z.": (work) => work.write({ z: "mine" }).git("commit", "-m", "Mine", "z"),
  };
  test.for(Object.keys(changes))("%s", async (why) => {
    const { folder, trip } = scratch();
    const work = folder().init().commit({ a: "1", b: "1", z: "1" });
    const { id, here, copy, fetch } = await trip(work.write({ a: "2", "a-new": "" }));
    copy.write({ b: "2" });
    const between = await fetch();
    copy.write({ c: "" });
    changes[why](work);
    await expectRefusal(here, await fetch(), work, { over: [id, between], overClone: true }, why);
  });
});

test("an ignored file that arrives with the same bytes is saved, since its mode may change", async () => {
  const { folder, trip } = scratch();
  const work = folder().init().commit({ ".gitignore": "run\n" }).write({ run: "true" });
  const { here, copy, back } = await trip(work.chmod({ run: 0o644 }));
  copy.write({ run: "true" }).chmod({ run: 0o700 }).git("add", "-f", "run");
  const { replaced } = await back();
  expect([replaced.paths, work.mode("run")]).toEqual([["run"], "700"]);
  await here.restore(replaced.id, work.path, { undo: true });
  expect([work.git("status", "-s", "--ignored"), work.mode("run")]).toEqual(["!! run\n", "644"]);
});
