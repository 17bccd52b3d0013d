import { randomBytes } from "node:crypto";
import { symlinkSync } from "node:fs";
import { changesSchema } from "@farhand/core/workdirs";
import { expect, test } from "vitest";
import { bytesOf, dropRoot, scratch } from "../../test/fixture.ts";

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
  const to = await checkpoints.snapshot(work.path);
  const { files, ...rest } = await checkpoints.diff(from, to);
  expect(rest).toEqual({ truncated: true, omitted: ["a", "m8"] });
  expect(
    files.filter(({ patch }) => !patch).map(({ path, additions }) => [path, additions]),
  ).toEqual([
    ["a", 1100],
    ["m8", 1000],
  ]);
  expect(files.at(-1).patch).toMatch(/^diff --git a\/z b\/z\n.*\+small\n$/s);
  expect((await checkpoints.diff(from, to, { binary: true })).truncated).toBe(false);
});

test("with binary patches, the joined patches make one tree of the other, both ways", async () => {
  const { folder, repository } = scratch();
  const latin = (text) => Buffer.from(text, "latin1");
  const [image, lines] = [randomBytes(5000), "caf\xe9\n".repeat(40)];
  const start = {
    image,
    gone: image.subarray(9),
    edited: latin("\xe9\n"),
    old: latin(lines),
    link: latin("\xfc"),
  };
  const [work, patched, checkpoints] = [folder().write(start), folder().write(start), repository()];
  const before = work.files();
  const from = await checkpoints.snapshot(work.path);
  for (const path of ["gone", "old", "link"]) work.remove(path);
  symlinkSync("image", work.at("link"));
  work.write({
    image: Buffer.concat([image, Buffer.of(0)]),
    edited: latin("\xe8\rdiff --git \n"),
    "né w": latin(`${lines}\xe0\n`),
    added: latin(`\xff${randomBytes(999).toString("hex")}`),
    text: "plain\n",
  });
  const changes = await checkpoints.diff(from, await checkpoints.snapshot(work.path), {
    binary: true,
  });
  const { files } = changesSchema.parse(JSON.parse(JSON.stringify(changes)));
  expect(files.filter(({ binary }) => !binary).map(({ path }) => path)).toEqual(["text"]);
  const patch = folder().write({ patch: files.map((file) => file.patch).join("") });
  patched.git("apply", patch.at("patch"));
  expect(patched.files()).toEqual(work.files());
  patched.git("apply", "--reverse", "--exclude=link", patch.at("patch"));
  expect(patched.files()).toEqual({ ...before, link: "-> image" });
});

test("a file that is now ignored or unreadable is told from one that was deleted", async () => {
  dropRoot();
  const { folder, home, repository } = scratch();
  const names = [".env", "data/a", "dist/a", "global", "locked", "plain"];
  const work = folder()
    .init()
    .write(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
  const [here, source] = [repository(), repository()];
  const from = await here.snapshot(work.path);
  for (const path of ["dist", "plain"]) work.remove(path);
  work.write({ ".gitignore": ".env\ndata\ndist\n", ".env.example": ".env\n" }).chmod({ locked: 0 });
  home.write({ ".config/git/ignore": "global\n" });
  await here.snapshot(work.path);
  const to = await here.snapshot(work.write({ later: "" }).path);
  await source.unpack(here.pack([from, to], []));

  const { files, hidden } = await source.diff(from, to);
  expect(files.map(({ status, path }) => `${status} ${path}`)).toEqual([
    "added .env.example",
    "added .gitignore",
    "deleted dist/a",
    "added later",
    "deleted plain",
  ]);
  expect(hidden.map(({ why, path }) => `${why} ${path}`)).toEqual([
    "ignored .env",
    "ignored data/a",
    "ignored global",
    "unreadable locked",
  ]);
});

test("a file that was deleted stays so when a later checkpoint ignores it, on any machine", async () => {
  const { folder, repository } = scratch();
  const work = folder().init().commit({ "dist/a": "1" });
  work.write({ ".gitignore": "dist\n", gone: "2", "out/b": "3", remade: "4", secret: "5" });
  const [here, there, copy] = [repository(), repository(), folder()];
  const first = await here.snapshot(work.path);
  for (const path of ["dist", "gone", "out", "remade"]) work.remove(path);
  const second = await here.snapshot(work.write({ ".gitignore": "dist\nsecret\n" }).path);
  await there.unpack(here.pack([first, second], []));
  await there.restore(second, copy.path);

  copy.git("rm", "-q", "dist/a");
  copy.write({ ".git/info/exclude": "gone\n" });
  await there.snapshot(copy.path);
  copy.write({ ".gitignore": "dist\nsecret\nout\nremade\n", remade: "6" });
  const { files, hidden } = await there.diff(first, await there.snapshot(copy.path));
  const deleted = files.filter(({ status }) => status === "deleted");
  expect(deleted.map(({ path }) => path)).toEqual(["dist/a", "gone", "out/b"]);
  expect(hidden.map(({ path }) => path)).toEqual(["remade", "secret"]);
});

test("symlinks are followed if that is asked for, and only within the checkpoint", async () => {
  const { folder, send } = scratch();
  const work = folder().write({ "dir/file": "text" });
  const links = {
    "dir/up": "../to/file",
    to: "dir",
    out: "../dir/file",
    root: "/dir/file",
    loop: "loop",
  };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, work.at(path));
  const { id, there } = await send(work);
  const read = (path, follow) => bytesOf(there.readFile(id, path, undefined, { follow }));
  expect(String(await read("to/up", true))).toBe("text");
  expect(String(await read("to", false))).toBe("dir");
  for (const path of ["to", "out", "root", "loop"])
    await expect(read(path, true)).rejects.toMatchObject({ code: "not_found" });
});

test("only a checkpoint's own files can be read", async () => {
  const { folder, send } = scratch();
  const { id, there } = await send(folder().init().write({ "dir/é": "text" }));
  expect(String(await bytesOf(there.readFile(id, "./dir//é")))).toBe("text");
  for (const path of ["", "dir", "dir/é/x", "../dir/é", "/dir/é", ".git/HEAD"]) {
    await expect(bytesOf(there.readFile(id, path))).rejects.toMatchObject({ code: "not_found" });
  }
});
