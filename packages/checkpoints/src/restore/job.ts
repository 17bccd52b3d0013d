import { below, toBytes, within } from "../disk/paths.ts";
import type { Entry } from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import type { RepositoryState } from "../storage/manifest.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

/** What every step of one restore needs. */
export interface RestoreJob {
  storage: CheckpointStorage;
  /** The directory that is restored. */
  root: string;
  undo: boolean;
  /** The directory is a chat's copy, and nothing in it is a user's own. */
  copy?: boolean;
  pace: Pace;
}

export const draftKinds = ["files", "index", "git"] as const;

/** A directory in which a restore of checkpoint `id` builds something. No checkpoint can hold its own id. */
export function draftName(id: string, kind: (typeof draftKinds)[number]): string {
  return `.farhand-${id}.${kind}`;
}

/** Those of the working directory's `files` that are in a repository, with their paths in it. */
export function filesOf(repository: RepositoryState, files: Entry[]): Entry[] {
  const top = toBytes(repository.path);
  return files
    .filter(({ path }) => path.startsWith(below(top, "")))
    .map((file) => ({ ...file, path: within(top, file.path) }));
}
