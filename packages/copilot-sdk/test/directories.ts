import { mkdir, mkdtempDisposable, realpath, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

/** A root with a project in it, whose `link` leads to a directory outside. Gone after the file's tests. */
export async function makeDirectories() {
  const scratch = await mkdtempDisposable(join(tmpdir(), "farhand-"));
  afterAll(() => scratch.remove());
  const base = await realpath(scratch.path);
  const paths = {
    root: join(base, "root"),
    cwd: join(base, "root", "project"),
    spill: join(base, "spill"),
    // Its name begins with the root's.
    outside: join(base, "root-outside"),
  };
  for (const path of Object.values(paths)) await mkdir(path);
  await symlink(paths.outside, join(paths.cwd, "link"), "junction");
  await symlink(paths.cwd, join(paths.root, "alias"), "junction");
  await writeFile(join(paths.root, "file"), "");
  return paths;
}
