import { below, toBytes } from "../disk/paths.ts";
import { flatten, isRegular, TreeReader } from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import type { Manifest, RepositoryState } from "./manifest.ts";
import type { CheckpointStorage } from "./storage.ts";

// Under a clean and smudge filter, such as git-crypt's or LFS's, a file has two forms: the stored
// one, which the index names, and the working one. A checkpoint has both, but never the filter.

export interface Forms {
  stored: string;
  working: string;
}

/** The unmodified files of one repository whose two forms differ, by their path in it. */
export async function formsIn(
  storage: CheckpointStorage,
  { filters, index }: RepositoryState,
  pace: Pace,
) {
  const found = new Map<string, Forms>();
  if (!filters) return found;
  const trees = new TreeReader(storage.objects);
  for (const { path, id } of (await flatten(storage.objects, filters.unmodified, pace)).values()) {
    const stored = await trees.find(index[0] ?? "", path);
    if (stored && isRegular(stored)) found.set(path, { stored: stored.id, working: id });
  }
  return found;
}

/** The same for a whole checkpoint, by their path in the working directory. */
export async function allFormsIn(
  storage: CheckpointStorage,
  { repositories }: Manifest,
  pace: Pace,
) {
  const found = new Map<string, Forms>();
  for (const state of repositories) {
    for (const [path, forms] of await formsIn(storage, state, pace))
      found.set(below(toBytes(state.path), path), forms);
  }
  return found;
}
