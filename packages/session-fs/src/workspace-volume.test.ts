import { execFileSync } from "node:child_process";
import { mkdir, readdir, readFile, stat, symlink, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { limits } from "@farhand/core";
import { isInsideRoots } from "@farhand/workdirs";
import { expect, test } from "vitest";
import { openFixture } from "../test/fixture.ts";

const posixTest = test.skipIf(process.platform === "win32");

/** A root with links of every kind, beside a directory whose name starts with the root's. */
async function linkedRoot() {
  const fixture = await openFixture();
  const { root } = fixture;
  const outside = `${root}-outside`;
  await mkdir(join(outside, "sub"), { recursive: true });
  await writeFile(join(outside, "secret"), "secret");
  await mkdir(join(root, "deep", "er"), { recursive: true });
  await writeFile(join(root, "mine"), "mine");
  const links = {
    "out-file": join(outside, "secret"),
    "out-dir": join(outside, "sub"),
    "out-dangling": "../root-outside/new",
    "out-chain": "out-dangling",
    "out-dots": "out-dir/../new",
    "in-file": "mine",
    "in-dir": "deep/er",
    "in-dangling": "deep/new",
    loop: "missing/../loop",
  };
  for (const [name, target] of Object.entries(links)) await symlink(target, join(root, name));
  return { ...fixture, outside };
}

posixTest.for([
  "../root-outside/secret",
  "out-file",
  "out-dir/new/file",
  "out-dir/../secret",
  "out-dangling",
  "out-chain",
  "out-dots",
  "missing/../out-file",
  "in-dir/../../root-outside/secret",
])("%s does not lead out", async (name) => {
  const { fs, root, outside } = await linkedRoot();
  const path = `${root}/${name}`;
  expect(await isInsideRoots(path, [root])).toBe(false);
  for (const call of [
    () => fs.readFile(path),
    () => fs.stat(path),
    () => fs.exists(path),
    () => fs.readdir(path),
    () => fs.writeFile(path, "x"),
    () => fs.appendFile(path, "x"),
    () => fs.mkdir(path, true),
    () => fs.rm(`${path}/x`, true, true),
    () => fs.rename(join(root, "mine"), `${path}/x`),
    () => fs.rename(`${path}/x`, join(root, "taken")),
  ]) {
    await expect(call()).rejects.toThrow(/outside the allowed roots/);
  }
  expect((await readdir(outside, { recursive: true })).sort()).toEqual(["secret", "sub"]);
  expect(await readFile(join(outside, "secret"), "utf8")).toBe("secret");
});

posixTest("links that stay inside work, as does a root that is a link", async () => {
  const { fs, root, home } = await linkedRoot();
  await fs.appendFile(join(root, "in-file"), "!");
  await fs.writeFile(join(root, "in-dangling"), "new");
  expect(await readFile(join(root, "mine"), "utf8")).toBe("mine!");
  expect(await readFile(join(root, "deep", "new"), "utf8")).toBe("new");
  const directories = (await fs.readdirWithTypes(root)).filter(({ type }) => type === "directory");
  expect(directories.map(({ name }) => name).sort()).toEqual(["deep", "in-dir"]);

  await symlink(root, join(home, "alias"));
  expect(await isInsideRoots(join(root, "not", "yet"), [join(home, "alias")])).toBe(true);
  expect(await isInsideRoots(join(root, "loop"), [root])).toBe(false);
  expect(await isInsideRoots("mine", [process.cwd()])).toBe(false);
});

posixTest("removing or replacing a link leaves its target alone, and a root stays", async () => {
  const { fs, root, outside } = await linkedRoot();
  await fs.rm(`${root}/out-dir/`, true, false);
  await fs.rename(join(root, "mine"), join(root, "out-file"));
  expect((await readdir(outside)).sort()).toEqual(["secret", "sub"]);
  expect(await readFile(join(outside, "secret"), "utf8")).toBe("secret");
  await expect(fs.rm(root, true, true)).rejects.toThrow(/outside the allowed roots/);
  await expect(fs.rm(`${root}/..`, true, true)).rejects.toMatchObject({ code: "EINVAL" });
});

posixTest("a FIFO is refused, not waited for", async () => {
  const { fs, root } = await openFixture();
  const fifo = join(root, "fifo");
  execFileSync("mkfifo", [fifo]);
  await expect(fs.readFile(fifo)).rejects.toThrow(/not a regular file/);
  await expect(fs.writeFile(fifo, "x")).rejects.toMatchObject({ code: "ENXIO" });
});

posixTest("a mode applies only to a new file", async () => {
  const { fs, root } = await openFixture();
  await fs.writeFile(join(root, "run"), "a long script", 0o700);
  await fs.writeFile(join(root, "run"), "short", 0o600);
  expect(await stat(join(root, "run"))).toMatchObject({ mode: 0o100700, size: 5 });
});

test("an edit cannot garble a file that is not UTF-8", async () => {
  const { fs, root } = await openFixture();
  const path = join(root, "latin-1.txt");
  await writeFile(path, "café one", "latin1");
  const edited = (await fs.readFile(path)).replace("one", "two");
  await expect(fs.writeFile(path, edited)).rejects.toThrow(/not UTF-8/);
  expect(await readFile(path, "latin1")).toBe("café one");
  await fs.writeFile(join(root, "new.txt"), edited);
});

test("a huge file is read by range only", async () => {
  const { fs, root } = await openFixture();
  const path = join(root, "huge");
  await writeFile(path, "head");
  await truncate(path, limits.messageBytes + 1);
  await expect(fs.readFile(path)).rejects.toMatchObject({ code: "EFBIG" });
  expect(String((await fs.readFileRange(path, 1, 3)).content)).toBe("ead");
});
