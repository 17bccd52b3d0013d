import { renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { DirectoryView } from "../disk/directory-view.ts";
import { exactStats } from "../disk/files.ts";
import { onDisk } from "../disk/paths.ts";
import { type DraftEntry, writeIndex } from "../git/draft-index.ts";
import {
  filteredFiles,
  isUntouched,
  isUnwritten,
  readIndexStats,
  setIndexStats,
} from "../git/index-stats.ts";
import { git } from "../git/run.ts";
import { flatten, keyedByPath } from "../git/trees.ts";
import type { UserRepository } from "../git/user-repository.ts";
import type { Pace } from "../pace.ts";
import type { Forms } from "../storage/filtered-forms.ts";
import { type RepositoryState, skippedLayer } from "../storage/manifest.ts";
import type { RestoreJob } from "./job.ts";

/**
 * Replaces the index of a repository whose files are in place. `forms` is given if a filter has a
 * stand-in here. Otherwise the sender is not believed as to which files are unmodified, since the
 * real filter can tell.
 */
export async function restoreIndex(
  { storage, pace }: RestoreJob,
  repository: UserRepository,
  state: RepositoryState,
  forms: Map<string, Forms> | undefined,
): Promise<void> {
  const { signal } = pace;
  const index = join(repository.gitDir, "index");
  const entries: DraftEntry[] = [];
  for (const [layer, tree] of state.index.entries()) {
    for (const entry of (await flatten(storage.objects, tree, pace)).values())
      entries.push({ ...entry, stage: layer % skippedLayer, skipped: layer === skippedLayer });
  }
  if (entries.length === 0) return rmSync(index, { force: true });

  // Made with the storage's config, since the user's may name filters.
  const draft = `${index}.farhand`;
  const location = storage.locationOver(repository.cwd, draft);
  const view = new DirectoryView(repository.cwd);
  const intended = new Set(
    state.intended?.filter((path) => view.at(path)?.isDirectory() === false),
  );
  const staged = entries.filter(({ path }) => !intended.has(path));
  await writeIndex(location, staged, signal);
  if (intended.size > 0) {
    const args = ["add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul"];
    await git(location, args, { input: [...intended].map((path) => `:(literal)${path}`), signal });
  }
  const refresh = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"];
  await git(location, refresh, { signal });
  if (state.filters) await markFiltered(repository, draft, forms, pace);
  renameSync(draft, index);
}

/** Marks each filtered file in `draft` as modified or not, which git could tell only by running the filter. */
async function markFiltered(
  repository: UserRepository,
  draft: string,
  forms: Map<string, Forms> | undefined,
  pace: Pace,
): Promise<void> {
  const old = exactStats(join(repository.gitDir, "index"));
  const over = { ...repository, env: { ...repository.env, GIT_INDEX_FILE: draft } };
  const [before, after] = await Promise.all([
    old ? readIndexStats(repository, [filteredFiles], pace.signal) : [],
    readIndexStats(over, [filteredFiles], pace.signal),
  ]);
  const earlier = keyedByPath(before);
  const view = new DirectoryView(repository.cwd);
  const marks: Parameters<typeof setIndexStats>[1] = new Map();
  for (const entry of after) {
    if (pace.due) await pace.rest();
    const at = onDisk(repository.cwd, entry.path);
    let stats = view.at(entry.path)?.isFile() ? exactStats(at) : undefined;
    if (!stats || entry.intended || isUnwritten(entry, stats)) continue;
    const last = earlier.get(entry.path);
    if (old && last?.id === entry.id && isUntouched(last, stats, old))
      marks.set(entry.path, { stats, modified: false });
    else if (forms) {
      const modified = !forms.has(entry.path);
      // Git would run the filter on a file that is no older than the index, to the second.
      const past = new Date(Date.now() - 2000);
      if (!modified && stats.mtime > past) {
        utimesSync(at, past, past);
        stats = exactStats(at) ?? stats;
      }
      marks.set(entry.path, { stats, modified });
    }
  }
  setIndexStats(draft, marks);
}
