import { renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { type DraftEntry, writeIndex } from "./draft-index.ts";
import type { Forms } from "./filters.ts";
import { asLines, git } from "./git.ts";
import {
  exactStats,
  filteredFiles,
  isUntouched,
  isUnwritten,
  readIndexStats,
  setIndexStats,
} from "./index-stats.ts";
import type { RepositoryState } from "./manifest.ts";
import type { Pace } from "./pace.ts";
import { ancestorsOf, lookIfAllowed, onDisk } from "./paths.ts";
import { skippedLayer } from "./repository-reader.ts";
import { flatten } from "./trees.ts";
import type { UserRepository } from "./user-repository.ts";
import type { Vault } from "./vault.ts";

/**
 * Replaces the index of a repository whose files are in place. `forms` is given if a filter has a
 * stand-in here. Otherwise the sender is not believed as to which files are unmodified, since the
 * real filter can tell.
 */
export async function restoreIndex(
  vault: Vault,
  repository: UserRepository,
  state: RepositoryState,
  forms: Map<string, Forms> | undefined,
  pace: Pace,
): Promise<void> {
  const { signal } = pace;
  const index = join(repository.gitDir, "index");
  const entries: DraftEntry[] = [];
  for (const [layer, tree] of state.index.entries()) {
    for (const entry of (await flatten(vault.objects, tree, pace)).values())
      entries.push({ ...entry, stage: layer % skippedLayer, skipped: layer === skippedLayer });
  }
  if (entries.length === 0) return rmSync(index, { force: true });

  // Made with the vault's config, since the user's may name filters.
  const draft = `${index}.farhand`;
  const site = vault.siteOver(repository.cwd, draft);
  const intended = new Set(
    state.intended?.filter((path) => lookAt(repository, path)?.isDirectory() === false),
  );
  await writeIndex(
    site,
    entries.filter(({ path }) => !intended.has(path)),
    signal,
  );
  if (intended.size > 0) {
    const input = asLines(
      [...intended].map((path) => `:(literal)${path}`),
      "\0",
    );
    await git(site, ["add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul"], {
      input,
      signal,
    });
  }
  await git(site, ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"], {
    signal,
  });
  if (state.filters) await markFiltered(repository, draft, forms, pace);
  renameSync(draft, index);
}

/** Git cannot have compared the filtered files with the draft, so it is told what is known of them. */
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
  const earlier = new Map(before.map((entry) => [entry.path, entry]));
  const marks: Parameters<typeof setIndexStats>[1] = new Map();
  for (const entry of after) {
    if (pace.due) await pace.rest();
    const at = onDisk(repository.cwd, entry.path);
    let stats = lookAt(repository, entry.path)?.isFile() ? exactStats(at) : undefined;
    if (!stats || entry.intended || isUnwritten(entry, stats)) continue;
    const last = earlier.get(entry.path);
    if (old && last?.id === entry.id && isUntouched(last, stats, old)) {
      marks.set(entry.path, { stats, modified: false });
    } else if (forms) {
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

/** Nothing for what is behind a symlink. */
function lookAt({ cwd }: UserRepository, path: string) {
  const look = (each: string) => lookIfAllowed(onDisk(cwd, each));
  return ancestorsOf(path).every((at) => look(at)?.isDirectory()) ? look(path) : undefined;
}
