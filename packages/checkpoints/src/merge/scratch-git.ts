import { mkdirSync, mkdtempDisposableSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "../disk/files.ts";
import { asLines, type GitLocation } from "../git/run.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

const prefix = "merge-";
const abandonedMs = 60 * 60_000;

/** A directory in the storage, which lasts until the result is disposed of. */
export function scratchIn({ directory }: CheckpointStorage) {
  for (const name of readdirSync(directory)) {
    const path = join(directory, name);
    if (name.startsWith(prefix) && Date.now() - (statOf(path)?.mtimeMs ?? 0) > abandonedMs)
      rmSync(path, { recursive: true, force: true });
  }
  return mkdtempDisposableSync(join(directory, prefix));
}

/**
 * A repository that has the storage's objects, `branches`, and no settings. So git finds no hook,
 * filter or merge driver there, whatever an attribute names. `shallow` commits have no parents in it.
 */
export function scratchRepository(
  storage: CheckpointStorage,
  branches: Record<string, string>,
  shallow: string[] = [],
): GitLocation & Disposable {
  const scratch = scratchIn(storage);
  const { path } = scratch;
  for (const name of ["refs/heads", "objects/info"])
    mkdirSync(join(path, name), { recursive: true });
  const objects = join(storage.directory, "objects");
  const files = {
    HEAD: "ref: refs/heads/none\n",
    "objects/info/alternates": "../../objects\n",
    ...(shallow.length > 0 && { shallow: asLines(shallow) }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(path, name), text);
  for (const [name, id] of Object.entries(branches))
    writeFileSync(join(path, "refs/heads", name), `${id}\n`);
  const env = { ...storage.location.env, GIT_DIR: path, GIT_OBJECT_DIRECTORY: objects };
  return { cwd: path, env, [Symbol.dispose]: () => scratch.remove() };
}
