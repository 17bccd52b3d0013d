// What a store shows is tested by the conformance suite. These test the work that it is spared.
import { expect, test } from "vitest";
import type { FileChange } from "./file-change.ts";
import { chunkBytes } from "./file-chunks.ts";
import { planFiles, scopeOf, type StoredEntry } from "./file-plan.ts";

const size = 3000 * chunkBytes + 10;
const log: StoredEntry = { path: "log", kind: "file", size, modifiedAt: 0, inode: 1 };
const plan = (...changes: FileChange[]) => planFiles({ count: 1, nextInode: 2 }, [log], changes, 1);

function write(path: string, offset: number, length: number): FileChange {
  return { op: "write", path, offset, data: new Uint8Array(length), size: offset + length };
}

test("appends to a large file become one addition to its last chunk", () => {
  const { chunks } = plan(write("log", size, 2), write("log", size + 2, 3));
  expect(chunks.map((edit) => [edit.index, edit.appended()?.length])).toEqual([[3000, 5]]);
});

test("a rename touches no chunk", () => {
  expect(plan({ op: "rename", path: "log", to: "old" })).toMatchObject({
    removedPaths: ["log"],
    entries: [{ path: "old", inode: 1 }],
    removedChunks: [],
    chunks: [],
  });
});

test("no chunk outlives the bytes that it held", () => {
  const all = [{ inode: 1, first: 0, end: 3001 }];
  expect(plan({ op: "remove", path: "log" }).removedChunks).toEqual(all);
  const replace: FileChange = { op: "rename", path: "new", to: "log" };
  expect(plan(write("new", 0, 1), replace).removedChunks).toEqual(all);
  expect(plan(write("log", size, chunkBytes), write("log", chunkBytes, 0))).toMatchObject({
    removedChunks: [{ inode: 1, first: 1, end: 3001 }],
    chunks: [],
  });
});

test("a write needs only its own entry and those above it", () => {
  expect(scopeOf([write("a/b/c", 0, 1)])).toEqual({
    paths: ["a/b/c", "a/b", "a"],
    directories: [],
  });
});
