import { join } from "node:path";
import { below, toBytes, toText } from "../disk/paths.ts";
import { refused } from "../errors.ts";
import { readFilterSettings } from "../git/config.ts";
import { git, type GitLocation } from "../git/run.ts";
import { type Entry, isRegular, TreeReader } from "../git/trees.ts";
import { repositoryAt } from "../git/user-repository.ts";
import { asLabel } from "../labels.ts";
import type { Pace } from "../pace.ts";
import { placeOf } from "../snapshot/listing.ts";
import type { RepositoryState } from "../storage/manifest.ts";
import { filesOf, type RestoreJob } from "./job.ts";
import { realFilters } from "./stand-in-filter.ts";

/** Those of `files` that an attribute gives one of `filters`, each with that filter's name. */
async function under(where: GitLocation, filters: Set<string>, files: Entry[], { signal }: Pace) {
  if (filters.size === 0) return [];
  const input = files.map(({ path }) => path);
  const output = await git(where, ["check-attr", "-z", "--stdin", "filter"], { input, signal });
  return [...output.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/gy)]
    .map(([, path = "", name = ""]) => ({ path, filter: toText(name) }))
    .filter(({ filter }) => filters.has(filter));
}

/**
 * For a checkpoint with no git state, whose sender had `filters`. Throws if the repository around
 * `root` would commit one of `files` without its filter. That repository is not the checkpoint's to
 * change, so it cannot be given a stand-in.
 */
export async function refuseUnguarded(job: RestoreJob, filters: string[], files: Entry[]) {
  const { root, pace } = job;
  const { repository } = await placeOf(root, pace.signal);
  if (!repository || files.length === 0) return;
  const { commands } = await readFilterSettings(repository, pace.signal);
  const lacking = new Set(filters).difference(commands);
  const [file] = await under({ ...repository, cwd: root }, lacking, files, pace);
  if (!file) return;
  const why = `${asLabel(toText(file.path))} needs the git filter ${asLabel(file.filter)}, which this clone lacks, so it would be committed unfiltered`;
  throw refused(root, why, "Set the filter up there, or use a directory outside the clone.");
}

/**
 * Those of the `files` just written that are in one repository, and in their stored form, though their filter is set up
 * here. A restore does not run it: its command may be a script that the sender has just replaced.
 */
export async function unfilteredIn(job: RestoreJob, state: RepositoryState, files: Entry[]) {
  const { storage, pace } = job;
  const trees = new TreeReader(storage.objects);
  const asStored: Entry[] = [];
  for (const file of filesOf(state, files).filter(isRegular)) {
    if (pace.due) await pace.rest();
    if ((await trees.find(state.index[0] ?? "", file.path))?.id === file.id) asStored.push(file);
  }
  const repository = repositoryAt(join(job.root, state.path));
  if (!repository || asStored.length === 0) return [];
  const filters = realFilters((await readFilterSettings(repository, pace.signal)).commands);
  return (await under(repository, filters, asStored, pace)).map(({ path }) =>
    below(toBytes(state.path), path),
  );
}
