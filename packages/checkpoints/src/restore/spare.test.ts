import { symlinkSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { type Folder, scratch, withFilter } from "../../test/fixture.ts";

test("a spare keeps what its set-up made, and nothing that the project has dropped", async () => {
  const tools = scratch();
  const { work } = tools.project();
  const home = tools.repository();
  withFilter(work).commit({ ".gitattributes": "key filter=rot\n", key: "marker\n", c: "marker" });
  work.write({ ".env": "marker", staged: "marker too" }).git("add", "staged");
  work.git("branch", "--track", "marker", "main");
  const { copy, there, id } = await (await tools.captureOf(work, home)).copy();
  copy.write({ "built/out": "1", a: "set up\n" }).git("config", "core.hooksPath", "hooks");
  await there.sealSpare(id, copy.path);

  work.git("branch", "-D", "marker");
  work.remove("staged");
  work.commit({ ".gitignore": ".env\nbuilt\n", key: "later\n", c: "2", secret: "" });
  work.chmod({ secret: 0o600 }).git("reset", "-q", "--soft", "main");
  const later = await tools.captureOf(work.commit(), home);
  await (await later.adopted()).takeOver(later.id, copy.path, there);
  expect(copy.git("status", "-s")).toBe(" M a\n");
  expect(copy.files()["built/out"]).toBe("1");
  expect(copy.mode("secret")).toBe("600");
  expect(copy.git("config", "core.hooksPath")).toBe("hooks\n");
  const objects = copy.git("cat-file", "--batch-all-objects", "--batch");
  expect(JSON.stringify(copy.files({ withGit: true })) + objects).not.toMatch(/marker|znexre/);
  expect(Object.keys(copy.sub(".git/farhand-filter/objects").files())).toHaveLength(1);
});

test("a file that only got other line endings is unmodified, in a spare and in a copy that is returned to", async () => {
  const tools = scratch();
  const { work } = tools.project();
  const earlier = await tools.captureOf(work);
  const [spare, own] = [await earlier.copy(), await earlier.copy()];
  await spare.there.sealSpare(earlier.id, spare.copy.path);
  work.git("config", "core.autocrlf", "true");
  work.write({ c: "1\r\n" }).git("add", "c");
  const later = await tools.captureOf(work);
  await (await later.adopted()).takeOver(later.id, spare.copy.path, spare.there);
  await (
    await later.adopted(own.there)
  ).restore(later.id, own.copy.path, { copy: true, undo: true });
  for (const { copy } of [spare, own]) {
    expect(copy.files().c).toBe("1\r\n");
    expect(copy.git("status", "-s")).toBe("");
  }
});

const touches: Record<string, (spare: Folder) => unknown> = {
  "an edit that keeps the size and the time": (spare) =>
    utimesSync(spare.write({ "dir/b": "2\n" }).at("dir/b"), 1000, 1000),
  "a new file": (spare) => spare.write({ "dir/new": "" }),
  "a deleted file": (spare) => spare.remove("c"),
  "other permissions": (spare) => spare.chmod({ c: 0o666 }),
  "a link in place of a directory": (spare) => {
    spare.remove("dir");
    symlinkSync("..", spare.at("dir"));
  },
  "a hook": (spare) => spare.write({ ".git/hooks/pre-commit": "" }),
  "a setting": (spare) => spare.git("config", "user.name", "Another"),
  "a branch": (spare) => spare.git("branch", "another"),
  "a staged change": (spare) => spare.git("rm", "--cached", "c"),
};

test("a spare that was touched, is unsealed, is used up or does not fit is refused", async () => {
  const tools = scratch();
  const { work } = tools.project();
  const capture = await tools.captureOf(work);
  const sealed = async () => {
    const spare = await capture.copy();
    utimesSync(spare.copy.at("dir/b"), 1000, 1000);
    await spare.there.sealSpare(capture.id, spare.copy.path);
    return spare;
  };
  const count = Object.keys(touches).length + 3;
  const [used, ...spares] = await Promise.all(Array.from({ length: count }, sealed));
  const outcome = async (to: typeof capture, { copy, there }: typeof used) =>
    (await to.adopted()).takeOver(to.id, copy.path, there).then(
      () => "taken",
      ({ code, message }) => `${code}: ${message}`,
    );

  for (const [name, touch] of Object.entries(touches)) {
    const spare = spares.pop();
    touch(spare.copy);
    expect(await outcome(capture, spare), name).toMatch(/^conflict.*has changed/);
  }
  expect(await outcome(capture, used)).toBe("taken");
  for (const spare of [used, await capture.copy()])
    expect(await outcome(capture, spare)).toMatch(/^conflict.*not a sealed spare/);
  const closed = await tools.captureOf(work.chmod({ c: 0o600 }));
  expect(await outcome(closed, spares.pop())).toMatch(/^conflict.*other permissions/);
  work.sub("nested").init().commit({ a: "1" });
  expect(await outcome(await tools.captureOf(work), spares.pop())).toMatch(
    /^conflict.*repositories/,
  );
});
