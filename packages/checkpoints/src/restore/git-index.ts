import {
  closeSync,
  constants,
  copyFileSync,
  openSync,
  renameSync,
  rmSync,
  utimesSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { ignoring } from "@farhand/core/support";
import { DirectoryView } from "../disk/directory-view.ts";
import { exactStats, statOf } from "../disk/files.ts";
import { onDisk } from "../disk/paths.ts";
import { addToIndex, type DraftEntry, writeIndex } from "../git/draft-index.ts";
import {
  filteredFiles,
  isUntouched,
  isUnwritten,
  readIndexStats,
  setIndexStats,
} from "../git/index-stats.ts";
import { git, type GitLocation } from "../git/run.ts";
import { emptyTree, flatten, keyedByPath, modes, TreeReader } from "../git/trees.ts";
import type { UserRepository } from "../git/user-repository.ts";
import type { Pace } from "../pace.ts";
import type { Forms } from "../storage/filtered-forms.ts";
import { type RepositoryState, skippedLayer } from "../storage/manifest.ts";
import type { RestoreJob } from "./job.ts";

/** The filtered files that are known to be unmodified. */
export interface KnownForms {
  forms: Map<string, Forms>;
  /** Whether all the others are modified. If not, git's filter is left to tell. */
  isComplete: boolean;
}

interface IndexOptions {
  /** Without it the sender is not believed as to which are unmodified, since the real filter can tell. */
  known: KnownForms | undefined;
  /** An index with what git has seen of the files, so that it need not read them again. */
  seed?: string | undefined;
}

/** Whether a repository that is in the state `from` has the index of `to` already. */
export function hasIndex(
  { gitDir }: UserRepository,
  from: RepositoryState | undefined,
  to: RepositoryState,
): boolean {
  const [before, after] = [from, to].map((it) =>
    JSON.stringify([it?.index, it?.intended, it?.assumed]),
  );
  return before === after && !!statOf(join(gitDir, "index"));
}

/** Replaces the index of a repository whose files are in place. */
export async function restoreIndex(
  { storage, pace }: RestoreJob,
  repository: UserRepository,
  state: RepositoryState,
  { known, seed }: IndexOptions,
): Promise<void> {
  const { signal } = pace;
  const index = join(repository.gitDir, "index");
  if (state.index.every((tree) => tree === emptyTree)) return rmSync(index, { force: true });

  // Made with the storage's config, since the user's may name filters.
  const draft = `${index}.farhand`;
  const location = storage.locationOver(repository.cwd, draft);
  for (const stale of [draft, `${draft}.lock`]) rmSync(stale, { force: true });
  const isSeeded = !!seed && (await readOver(location, seed, state.index[0] ?? emptyTree, signal));
  const entries: DraftEntry[] = [];
  for (const [layer, tree] of state.index.entries()) {
    if (layer === 0 && isSeeded) continue;
    for (const entry of (await flatten(storage.objects, tree, pace)).values())
      entries.push({ ...entry, stage: layer % skippedLayer, skipped: layer === skippedLayer });
  }
  if (!isSeeded) await writeIndex(location, entries, signal);
  else if (entries.length > 0) await addToIndex(location, entries, signal);

  const view = new DirectoryView(repository.cwd);
  const intended = state.intended?.filter((path) => view.at(path)?.isDirectory() === false) ?? [];
  if (intended.length > 0) {
    const remove = ["update-index", "-z", "--force-remove", "--stdin"];
    await git(location, remove, { input: intended, signal });
    const add = ["add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul"];
    await git(location, add, { input: intended.map((path) => `:(literal)${path}`), signal });
  }
  const trees = new TreeReader(storage.objects);
  const assumed: string[] = [];
  for (const path of state.assumed ?? []) {
    const entry = await trees.find(state.index[0] ?? emptyTree, path);
    if (entry && entry.mode !== modes.tree) assumed.push(path);
  }
  const assume = ["update-index", "-z", "--assume-unchanged", "--stdin"];
  if (assumed.length > 0) await git(location, assume, { input: assumed, signal });
  // Git has looked at each file that it had reason to doubt, when it last wrote the draft.
  if (isSeeded) trustTimes(draft);
  const settings = state.history.config.flatMap(([key, value]) =>
    /^core\.(autocrlf|eol|filemode|symlinks)$/.test(key) && state.history.whole
      ? `${key}=${value}`
      : [],
  );
  const refresh = ["-q", "--unmerged", "--ignore-submodules", "--index-version=2", "--refresh"];
  await git(location, ["update-index", ...refresh], { signal, settings });
  if (state.filters) await markFiltered(repository, draft, known, pace);
  else if (isSeeded) touchIndex(draft);
  renameSync(draft, index);
}

/** Makes the index of `tree` from `seed`, keeping the entries that they share. False if git cannot. */
async function readOver(
  location: GitLocation & { env: { GIT_INDEX_FILE: string } },
  seed: string,
  tree: string,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const draft = location.env.GIT_INDEX_FILE;
  const stats = statOf(seed);
  if (!stats?.isFile()) return false;
  copyFileSync(seed, draft, constants.COPYFILE_FICLONE);
  utimesSync(draft, stats.atime, stats.mtime);
  const reading = git(location, ["read-tree", "--reset", tree], { signal });
  return (await reading.then(() => true, ignoring("runtime_failed"))) ?? false;
}

/**
 * Git reads a file again unless it is older than the index, to the second. This spares it that until
 * it next writes the index. It is only for a draft, over files that nobody else writes.
 */
export function trustTimes(index: string): void {
  const later = new Date(Date.now() + 2000);
  utimesSync(index, later, later);
}

/** Dates an index by the file system's own clock, which may not be this machine's, by writing its signature again. */
export function touchIndex(index: string | Buffer): void {
  const file = openSync(index, "r+");
  using _ = { [Symbol.dispose]: () => closeSync(file) };
  writeSync(file, "DIRC", 0);
}

/** Marks each filtered file in `draft` as modified or not, which git could tell only by running the filter. */
async function markFiltered(
  repository: UserRepository,
  draft: string,
  known: KnownForms | undefined,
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
    else if (known?.isComplete || known?.forms.has(entry.path)) {
      const modified = !known.forms.has(entry.path);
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
