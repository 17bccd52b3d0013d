import { below, enclosing, toBytes } from "../disk/paths.ts";
import { differences, type Entry, keyedByPath, modes, TreeReader } from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import type { Snapshotter } from "../snapshot/snapshotter.ts";
import { type Manifest, stateAt } from "../storage/manifest.ts";
import { foldsNames } from "./files.ts";

// What lets a restore take time by what differs, and not by the number of files.

type Differences = Awaited<ReturnType<typeof differences>>;

/** Whether a restore has nothing to do with the files that both have. */
export function needsOnlyDifferences(from: Manifest, to: Manifest): boolean {
  return from.permissions === to.permissions && !foldsNames;
}

export function sideIn(found: Differences, side: "before" | "after"): Map<string, Entry> {
  return keyedByPath(found.flatMap((difference) => difference[side] ?? []));
}

/** Tells the directory's later snapshots of the restored files that an ignore rule here could hide: those that no index has. */
export async function noteRestored(
  directory: Snapshotter,
  { id, manifest }: { id: string; manifest: Manifest },
  { isNewCopy }: { isNewCopy: boolean },
  pace: Pace,
) {
  const { storage } = directory;
  const { objects } = storage;
  // A repository in a new copy has exactly the ignore rules under which its capture was taken.
  const isCapture = storage.bases().some((base) => base.id === id);
  if (isNewCopy && isCapture && stateAt(manifest, ""))
    return directory.noteRestored(manifest, [], pace);
  const trees = new TreeReader(objects);
  const areas = new Set(["", ...manifest.repositories.map(({ path }) => toBytes(path))]);
  const indexes = new Map(manifest.repositories.map((it) => [toBytes(it.path), it.index[0]]));
  const untracked: string[] = [];
  for (const area of areas) {
    const files = area
      ? await trees.find(manifest.files, area)
      : { mode: modes.tree, id: manifest.files };
    if (files?.mode !== modes.tree) continue;
    for (const found of await differences(objects, indexes.get(area), files.id, pace)) {
      const path = below(area, found.path);
      if (!found.before && enclosing(areas, path) === area) untracked.push(path);
    }
  }
  await directory.noteRestored(manifest, untracked, pace);
}
