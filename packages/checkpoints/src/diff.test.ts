import { changesSchema } from "@farhand/core";
import { expect, test } from "vitest";
import { bytesOf, scratch } from "../test/fixture.ts";

test("a diff names each change, with a patch for text alone", async () => {
  const { folder, repository } = scratch();
  const lines = Array.from({ length: 20 }, (_, at) => `line ${at}\n`).join("");
  const work = folder().write({
    ".gitattributes": "* binary\n",
    edited: "1\n2\n",
    gone: "x\n",
    old: lines,
  });
  const checkpoints = repository();
  const from = await checkpoints.snapshot(work.path);
  for (const path of ["gone", "old"]) work.remove(path);
  work.write({
    edited: "1\n3\n4\n",
    image: Buffer.of(0, 1),
    latin: Buffer.of(0xe9, 10),
    "né w": `${lines}more\n`,
  });
  const to = await checkpoints.snapshot(work.path);

  const text = (part) => ({ binary: false, patch: expect.stringContaining(part) });
  expect(changesSchema.parse(await checkpoints.diff(from, to))).toEqual({
    truncated: false,
    files: [
      { path: "edited", status: "changed", additions: 2, deletions: 1, ...text("-2\n+3\n+4\n") },
      { path: "gone", status: "deleted", additions: 0, deletions: 1, ...text("-x\n") },
      { path: "image", status: "added", additions: 0, deletions: 0, binary: true },
      { path: "latin", status: "added", additions: 1, deletions: 0, binary: true },
      {
        path: "né w",
        from: "old",
        status: "renamed",
        additions: 1,
        deletions: 0,
        ...text("+more\n"),
      },
    ],
  });
  const { files } = await checkpoints.diff(from, to);
  expect(await checkpoints.diff(from, to, { patches: false })).toEqual({
    files: files.map((file) => ({ ...file, patch: undefined, binary: expect.any(Boolean) })),
    truncated: false,
  });
  expect(await checkpoints.diff(to, to)).toEqual({ files: [], truncated: false });
  await expect(checkpoints.diff(from, "--help")).rejects.toMatchObject({ code: "not_found" });
});

test("a patch that is too large, or that no longer fits, is left out", async () => {
  const { folder, repository } = scratch();
  const [work, checkpoints] = [folder().write({}), repository()];
  const from = await checkpoints.snapshot(work.path);
  const line = `${"x".repeat(999)}\n`;
  work.write({ a: line.repeat(1100), z: "small\n" });
  for (let at = 0; at < 9; at++) work.write({ [`m${at}`]: line.repeat(1000) });
  const { files, truncated } = await checkpoints.diff(from, await checkpoints.snapshot(work.path));
  expect(truncated).toBe(true);
  expect(
    files.filter(({ patch }) => !patch).map(({ path, additions }) => [path, additions]),
  ).toEqual([
    ["a", 1100],
    ["m8", 1000],
  ]);
  expect(files.at(-1).patch).toMatch(/^diff --git a\/z b\/z\n.*\+small\n$/s);
});

test("only a checkpoint's own files can be read", async () => {
  const { folder, send } = scratch();
  const { id, there } = await send(folder().init().write({ "dir/é": "text" }));
  expect(String(await bytesOf(there.readFile(id, "./dir//é")))).toBe("text");
  for (const path of ["", "dir", "dir/é/x", "../dir/é", "/dir/é", ".git/HEAD"]) {
    await expect(bytesOf(there.readFile(id, path))).rejects.toMatchObject({ code: "not_found" });
  }
});
