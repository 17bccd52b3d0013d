import { rmSync } from "node:fs";
import { git, type GitLocation } from "./run.ts";
import type { Entry } from "./trees.ts";

export interface DraftEntry extends Entry {
  stage: number;
  /** Git is not to look for its file. */
  skipped: boolean;
}

/** Writes the index that `location` names, from nothing. */
export async function writeIndex(
  location: GitLocation & { env: { GIT_INDEX_FILE: string } },
  entries: DraftEntry[],
  signal?: AbortSignal,
): Promise<void> {
  const path = location.env.GIT_INDEX_FILE;
  for (const stale of [path, `${path}.lock`]) rmSync(stale, { force: true });
  await addToIndex(location, entries, signal);
}

export async function addToIndex(
  location: GitLocation,
  entries: DraftEntry[],
  signal?: AbortSignal,
) {
  const update = (items: string[], ...args: string[]) =>
    git(location, ["update-index", "-z", ...args], { input: items, signal });
  await update(
    entries.map((entry) => `${entry.mode} ${entry.id} ${entry.stage}\t${entry.path}`),
    "--index-info",
  );
  const skipped = entries.filter((entry) => entry.skipped).map((entry) => entry.path);
  if (skipped.length > 0) await update(skipped, "--skip-worktree", "--stdin");
}
