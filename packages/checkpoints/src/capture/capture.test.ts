import { expect, test } from "vitest";
import { bytesOf, scratch, streamOf } from "../../test/fixture.ts";

test("a capture arrives whole, and later checkpoints hold only what is new", async () => {
  const { folder, captureOf } = scratch();
  const work = folder().init().commit({ a: "1\n", "dir/b": "1\n" }).commit({ a: "2\n" });
  work.git("tag", "-a", "-m", "First", "v1");
  work.write({ "dir/b": "staged\n", a: "unstaged\n", notes: "untracked\n" }).git("add", "dir");
  const before = work.files({ withGit: true });
  const capture = await captureOf(work.sub("dir"));
  expect(capture).toMatchObject({ root: work.path, subdirectory: "dir", branch: "main" });
  expect(work.files({ withGit: true })).toEqual(before);
  const there = await capture.adopted();
  expect(String(await bytesOf(there.readFile(capture.id, "a")))).toBe("unstaged\n");

  const later = await there.snapshot(work.commit({ c: "new\n" }).path);
  const other = await capture.adopted();
  await other.unpack(streamOf(await bytesOf(there.pack([later], []))));
  expect(await other.changedPaths(capture.id, later)).toEqual(["c"]);
});
