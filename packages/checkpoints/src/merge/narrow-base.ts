import { ancestorsOf, below } from "../disk/paths.ts";
import { type Entry, keyedByPath, modes, readTree, TreeReader } from "../git/trees.ts";
import type { Target } from "./target.ts";
import type { Change, Files } from "./three-way.ts";

/**
 * The few files of the tree `base` that decide a merge of `changes`, so that no other need be looked at.
 *
 * Other files matter only if the target has renamed a changed file, has something in the way of a new
 * one, or either side has moved a directory that gains or loses a file. If any of that may be so, the
 * result is undefined. Otherwise it has the changed files, and one that stays in each such directory,
 * which shows git that the directory was not moved.
 */
export async function narrowBase(
  target: Target,
  base: string,
  changes: Change[],
): Promise<Files | undefined> {
  const { storage, view, pace } = target;
  const touched = keyedByPath(changes);
  const files: Files = new Map();
  const directories = new Set<string>();
  for (const { path, before, after } of changes) {
    if (pace.due) await pace.rest();
    if (before ? !target.hasFile(path) : view.at(path) || target.isCutOff(path)) return undefined;
    if (before) files.set(path, before);
    if (!before || !after) for (const parent of ancestorsOf(path)) directories.add(parent);
  }

  async function findStaying(tree: string, directory: string): Promise<Entry | undefined> {
    if (pace.due) await pace.rest();
    for (const entry of await readTree(storage.objects, tree)) {
      const path = below(directory, entry.path);
      if (entry.mode === modes.tree) {
        const found = await findStaying(entry.id, path);
        if (found) return found;
      } else if (!touched.has(path) && target.hasFile(path)) return { ...entry, path };
    }
    return undefined;
  }
  const trees = new TreeReader(storage.objects);
  for (const directory of directories) {
    const entry = directory ? await trees.find(base, directory) : undefined;
    if (!entry) continue;
    const staying = entry.mode === modes.tree && (await findStaying(entry.id, directory));
    if (!staying) return undefined;
    files.set(staying.path, staying);
  }
  return files;
}
