import { limits } from "@farhand/core";
import type { FileChange } from "@farhand/core/store";
import { expect } from "vitest";
import {
  digest,
  expectRefusal,
  listPaths,
  noise,
  readText,
  type StoreTest,
  write,
} from "./store-fixture.ts";

const mkdir = (path: string): FileChange => ({ op: "mkdir", path });
const remove = (path: string): FileChange => ({ op: "remove", path });
const rename = (path: string, to: string): FileChange => ({ op: "rename", path, to });

export function testFiles(test: StoreTest): void {
  test("a write creates its parents, which are listed first", async ({ store, time, commit }) => {
    time.now = 2000;
    await commit({ files: [write("z/y/x", "text")] });
    expect(await store.listFiles("chat")).toEqual([
      { path: "z", kind: "directory", size: 0, modifiedAt: 2000 },
      { path: "z/y", kind: "directory", size: 0, modifiedAt: 2000 },
      { path: "z/y/x", kind: "file", size: 4, modifiedAt: 2000 },
    ]);
    time.now = 3000;
    await commit({ files: [write("z/y/x", "TEXT")] });
    expect((await store.listFiles("chat")).at(-1)?.modifiedAt).toBe(3000);
  });

  test("a write appends, overwrites and cuts", async ({ store, commit }) => {
    const steps = [
      [write("a", "hello"), "hello"],
      [write("a", " world", 5), "hello world"],
      [write("a", "J", 0, 11), "Jello world"],
      [write("a", "yfish", 4, 5), "Jelly"],
      [write("a", "", 0, 3), "Jel"],
      [write("a", ""), ""],
    ] as const;
    for (const [change, text] of steps) {
      await commit({ files: [change] });
      expect(await readText(store, "a")).toBe(text);
    }
  });

  test("a read returns any range, and less only at the end", async ({ store, commit }) => {
    const data = noise(200_000, 1);
    await commit({ files: [write("d/a", data)] });
    for (const offset of [0, 1, 65_535, 65_536, 199_999, 200_000, 300_000]) {
      for (const length of [0, 1, 65_536, Number.MAX_SAFE_INTEGER]) {
        const bytes = await store.readFile("chat", "d/a", offset, length);
        expect(digest(bytes)).toBe(digest(data.subarray(offset, offset + length)));
      }
    }
    await expectRefusal(store.readFile("chat", "d", 0, 1), "not_found");
    await expectRefusal(store.readFile("chat", "d/b", 0, 1), "not_found");
    await expectRefusal(store.readFile("chat", "d/a", -1, 1), "invalid_input");
  });

  test("a directory moves and goes whole, without its lookalikes", async ({ store, commit }) => {
    const lookalikes = ["A/x", "a.b", "a0", "ab/x"].map((path) => write(path, ""));
    await commit({ files: lookalikes });
    const others = await listPaths(store);
    await commit({ files: [write("a/😀/x", "moved"), write("n/_/old", "replaced")] });
    await commit({ files: [rename("a", "n/_")] });
    expect(await listPaths(store)).toEqual([...others, "n/", "n/_/", "n/_/😀/", "n/_/😀/x"]);
    expect(await readText(store, "n/_/😀/x")).toBe("moved");
    await commit({ files: ["n", "a", "%", ".*", "a0/below"].map(remove) });
    expect(await listPaths(store)).toEqual(others);
  });

  test("a change that no file system would make is refused", async ({ store, commit }) => {
    await commit({ files: [write("dir/file", "abc")] });
    const impossible = [
      write("dir/file", "hole before", 4),
      write("dir/file", "x", 3, 5),
      write("new", "", 0, 1),
      write("dir/file/below", ""),
      write("dir", ""),
      write("dir/file", "", -1, 0),
      mkdir("dir/file"),
      mkdir("dir/file/below"),
      rename("missing", "new"),
      rename("missing", "missing"),
      rename("dir", "dir/inside"),
    ];
    for (const change of impossible) {
      await expectRefusal(commit({ files: [change] }), "invalid_input");
    }
    expect(await listPaths(store)).toEqual(["dir/", "dir/file"]);
  });

  test("a path that could leave its root is refused", async ({ store, commit }) => {
    await commit({ files: [write("a", "")] });
    for (const path of ["", "/a", "a/", "..", "b/../a", "./a", "b//a", "b\\a", "b\0", "\ud800"]) {
      for (const change of [write(path, ""), mkdir(path), remove(path), rename("a", path)]) {
        await expectRefusal(commit({ files: [change] }), "invalid_input");
      }
      await expectRefusal(store.readFile("chat", path, 0, 1), "invalid_input");
    }
  });

  test("paths and writes are limited in size", async ({ store, commit }) => {
    const longest = `d/${"x".repeat(limits.filePathLength - 2)}`;
    await commit({ files: [write(longest, "")] });
    const oversized = write("a", new Uint8Array(limits.fileChangeBytes + 1));
    for (const change of [write(`${longest}x`, ""), rename("d", "dd"), oversized]) {
      await expectRefusal(commit({ files: [change] }), "limit_exceeded");
    }
    expect(await listPaths(store)).toEqual(["d/", longest]);
  });

  test("the number of files is limited, and removing some makes room", async ({ commit }) => {
    const many = Array.from({ length: limits.filesPerChat - 4 }, (_, n) => mkdir(`many/${n}`));
    await commit({ files: [...many, write("few/a", ""), write("few/b", "")] });
    await expectRefusal(commit({ files: [write("c", "")] }), "limit_exceeded");
    await commit({ files: [rename("few/a", "few/b"), write("c", "")] });
    await commit({ files: [remove("few")] });
    await expectRefusal(commit({ files: [mkdir("x/y/z")] }), "limit_exceeded");
    await commit({ files: [mkdir("x/y")] });
  });
}
