import { FarhandError } from "@farhand/core";
import { readFilterSettings } from "./git-config.ts";
import { asLines, git, type Site } from "./git.ts";
import { asLabel } from "./left-behind.ts";
import { placeOf } from "./listing.ts";
import type { RepositoryState } from "./manifest.ts";
import type { Pace } from "./pace.ts";
import { toText } from "./paths.ts";
import { realFilters } from "./stand-in-filter.ts";
import { type Entry, isRegular, TreeReader } from "./trees.ts";
import type { UserRepository } from "./user-repository.ts";
import type { Vault } from "./vault.ts";

/** Those of `paths` that an attribute gives one of `filters`, each with that filter's name. */
async function under(site: Site, filters: Set<string>, paths: string[], { signal }: Pace) {
  if (filters.size === 0) return [];
  const input = asLines(paths, "\0");
  const output = await git(site, ["check-attr", "-z", "--stdin", "filter"], { input, signal });
  return Array.from(
    output.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/gy),
    ([, path = "", name = ""]) => ({
      path,
      filter: toText(name),
    }),
  ).filter(({ filter }) => filters.has(filter));
}

/**
 * For a checkpoint with no git state, whose sender had `filters`. Throws if the repository around
 * `root` would commit one of `paths` without its filter. That repository is not the checkpoint's to
 * change, so it cannot be given a stand-in.
 */
export async function refuseUnguarded(
  root: string,
  filters: string[],
  paths: string[],
  pace: Pace,
): Promise<void> {
  const { repository } = await placeOf(root, pace.signal);
  if (!repository || paths.length === 0) return;
  const { commands } = await readFilterSettings(repository, pace.signal);
  const lacking = new Set(filters).difference(commands);
  const [file] = await under({ ...repository, cwd: root }, lacking, paths, pace);
  if (!file) return;
  throw new FarhandError(
    "conflict",
    `Nothing was restored in ${root}: ${asLabel(toText(file.path))} needs the git filter ${asLabel(file.filter)}, which this clone lacks, so it would be committed unfiltered. Set the filter up there, or use a directory outside the clone.`,
  );
}

/**
 * Those of the files just `written` that are in their stored form, though their filter is set up
 * here. A restore does not run it: its command may be a script that the sender has just replaced.
 */
export async function unfilteredIn(
  vault: Vault,
  repository: UserRepository,
  { index: [staged = ""] }: RepositoryState,
  written: Entry[],
  pace: Pace,
): Promise<string[]> {
  const trees = new TreeReader(vault.objects);
  const asStored: string[] = [];
  for (const file of written.filter(isRegular)) {
    if (pace.due) await pace.rest();
    if ((await trees.find(staged, file.path))?.id === file.id) asStored.push(file.path);
  }
  if (asStored.length === 0) return [];
  const filters = realFilters((await readFilterSettings(repository, pace.signal)).commands);
  return (await under(repository, filters, asStored, pace)).map(({ path }) => path);
}
