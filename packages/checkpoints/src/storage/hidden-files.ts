import { ancestorsOf, enclosing, toBytes, within } from "../disk/paths.ts";
import { type Entry, modes, TreeReader } from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import { namedBy, rulesOf } from "./ignore-rules.ts";
import { directoriesOf, type Manifest } from "./manifest.ts";
import type { CheckpointStorage } from "./storage.ts";

// A file that a checkpoint lacks may have been deleted, or only hidden from the snapshot. The
// checkpoint's own ignore rules usually tell which. Its `absences` list the cases where they do not.

/** What `known` says of `path`, or else of the nearest directory that holds it. */
export function nearest<T>(known: Map<string, T>, path: string): T | undefined {
  return [path, ...ancestorsOf(path)].map((at) => known.get(at)).find(Boolean);
}

/** Those of `files`, which the checkpoint lacks, that its directory may still have had, and why. */
export async function hiddenFrom(
  storage: CheckpointStorage,
  manifest: Manifest,
  files: Entry[],
  pace: Pace,
): Promise<Map<string, "ignored" | "unreadable">> {
  const trees = new TreeReader(storage.objects);
  const absences = new Map(manifest.absences);
  const hidden = new Map<string, "ignored" | "unreadable">();
  const unexplained: Entry[] = [];
  for (const file of files) {
    if (pace.due) await pace.rest();
    const why = nearest(absences, file.path);
    if (why === "deleted" || (await isTaken(trees, manifest, file.path))) continue;
    if (why) hidden.set(file.path, why);
    else if (!(await isTracked(trees, manifest, file.path))) unexplained.push(file);
  }
  for (const path of await namedBy(storage, rulesOf(manifest), unexplained, pace))
    hidden.set(path, "ignored");
  return hidden;
}

/** Whether the checkpoint needs the place of `path` for a file or a directory of its own. */
async function isTaken(trees: TreeReader, manifest: Manifest, path: string): Promise<boolean> {
  if (directoriesOf(manifest).some((directory) => `${directory}/`.startsWith(`${path}/`)))
    return true;
  for (const at of [path, ...ancestorsOf(path)]) {
    const entry = await trees.find(manifest.files, at);
    if (entry) return at === path || entry.mode !== modes.tree;
  }
  return false;
}

/** Whether the index of the innermost repository has `path`, so that no ignore rule applies to it. */
async function isTracked(trees: TreeReader, { repositories }: Manifest, path: string) {
  const indexes = new Map(repositories.map((state) => [toBytes(state.path), state.index]));
  const area = enclosing(indexes, path);
  for (const tree of indexes.get(area) ?? []) {
    const entry = await trees.find(tree, within(area, path));
    if (entry && entry.mode !== modes.tree) return true;
  }
  return false;
}
