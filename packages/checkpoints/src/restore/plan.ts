import { rmSync } from "node:fs";
import { z } from "zod";
import { replaceFile, statOf } from "../disk/files.ts";
import { below, toBytes, toText } from "../disk/paths.ts";
import { overLimit } from "../errors.ts";
import { shortName } from "../git/refs.ts";
import { differences, emptyTree, type Entry, flatten, sameEntry } from "../git/trees.ts";
import { checkpointLimits, sizeText } from "../limits.ts";
import type { Pace } from "../pace.ts";
import type { Snapshotter, Unlisted } from "../snapshot/snapshotter.ts";
import { allFormsIn } from "../storage/filtered-forms.ts";
import { hiddenFrom } from "../storage/hidden-files.ts";
import { directoriesOf, gitWorkOf, idSchema, type Manifest, stateAt } from "../storage/manifest.ts";
import { Checkout } from "./checkout.ts";
import { needsOnlyDifferences, noteRestored, sideIn } from "./difference.ts";
import { checkNames, FileRestore, foldsNames } from "./files.ts";
import { refuseUnguarded, unfilteredIn } from "./filtered-files.ts";
import { draftName, type RestoreJob } from "./job.ts";
import { withoutPlantedRemotes } from "./local-remotes.ts";
import { OwnRepositoryRestore } from "./own-repository.ts";
import { PermissionRestore } from "./permissions.ts";
import { RepositoryRestore } from "./repository.ts";

/** What a restore saved before it changed a directory. */
export interface Replaced {
  /** A checkpoint of the directory as it was. Restore it with `undo` to get all of it back. */
  id: string;
  /** The files that were overwritten or removed. */
  paths: string[];
  /** Those of them that were removed. */
  removed: string[];
  /** The short name of the branch that the directory was on. */
  branch?: string;
  /** The commit that it was at. */
  head?: string;
}

export interface Restored {
  /** Absent if the directory was empty, or was as the checkpoint already. */
  replaced?: Replaced;
  /** Files that the checkpoint lacks and that are still there, since it only ignores them or could not read them. */
  kept: string[];
  /** Files that came as git stores them, though they have a filter here. A restore runs no filter. */
  unfiltered: string[];
}

/** Lets the next restore finish one that was cut off. Without `from`, the directory was empty. */
export const journalSchema = z.object({
  from: idSchema.optional(),
  to: idSchema,
  undo: z.boolean().default(false),
  copy: z.boolean().default(false),
});
export type Journal = z.infer<typeof journalSchema>;

interface Side {
  id: string;
  manifest: Manifest;
  files: Map<string, Entry>;
}

/** The two sides' `files` may leave out those that they share, and those that `checkout` writes. */
async function sidesOf(job: RestoreJob, journal: Journal, resumed: boolean) {
  const { storage, pace } = job;
  const sideOf = async (id: string): Promise<Side> => ({
    id,
    manifest: await storage.manifest(id),
    files: new Map(),
  });
  const from = journal.from ? await sideOf(journal.from) : undefined;
  const to = await sideOf(journal.to);
  if (from && to.manifest.packed && needsOnlyDifferences(from.manifest, to.manifest)) {
    const found = await differences(storage.objects, from.manifest.files, to.manifest.files, pace);
    [from.files, to.files] = [sideIn(found, "before"), sideIn(found, "after")];
    return { from, to };
  }
  const isFresh = !from && !resumed && !job.undo;
  const checkout = isFresh ? await Checkout.of(job, to.id, to.manifest) : undefined;
  if (checkout) return { from, to: { ...to, files: checkout.rest }, checkout };
  for (const side of from ? [from, to] : [to])
    side.files = await flatten(storage.objects, side.manifest.files, pace);
  return { from, to };
}

/** Changes the two sides so that files which are to stay do so. Returns those that `to` only hides. */
async function spareFiles({ storage, undo, pace }: RestoreJob, from: Side, to: Side) {
  // Where the sender has a file only in its stored form, the working form that is here stays.
  for (const [path, forms] of undo ? [] : await allFormsIn(storage, from.manifest, pace)) {
    const entry = to.files.get(path);
    if (entry?.id === forms.stored) to.files.set(path, { ...entry, id: forms.working });
  }
  const lacking = [...from.files.values()].filter(({ path }) => !to.files.has(path));
  // An ignored file stays even if the sender has deleted its own copy.
  const absences = to.manifest.absences?.filter(([, why]) => why !== "deleted");
  const hidden = await hiddenFrom(storage, { ...to.manifest, absences }, lacking, pace);
  for (const path of hidden.keys()) from.files.delete(path);
  return [...hidden.keys()];
}

/** Prepares to take a directory from one checkpoint to another. Call `check`, and then `apply`. */
export async function planRestore(
  directory: Snapshotter,
  journal: Journal,
  pace: Pace,
  { resumed = false } = {},
) {
  const { storage, root } = directory;
  const { undo, copy } = journal;
  const job = { storage, root, undo, copy, pace };
  const { from, to, checkout } = await sidesOf(job, journal, resumed);
  const hidden = from ? await spareFiles(job, from, to) : [];
  const permissions = new PermissionRestore(job, await storage.permissions(to.manifest));
  const restoreOf = (wanted: Map<string, Entry>) =>
    new FileRestore(job, {
      id: journal.to,
      from: from?.files ?? new Map<string, Entry>(),
      to: wanted,
      directories: directoriesOf(to.manifest),
      permissions,
    });
  const allFiles = () => flatten(storage.objects, to.manifest.files, pace);
  const files = restoreOf(to.files);
  const repositories = (await withoutPlantedRemotes(job, to.manifest)).map((state) => {
    const path = toBytes(state.path);
    const before = from && stateAt(from.manifest, state.path);
    const isNew = !files.before.at(below(path, ".git"));
    const isOwn = state.history.whole && (isNew || (copy && before));
    const repository = new (isOwn ? OwnRepositoryRestore : RepositoryRestore)(job, before, state);
    return { path, state, repository, hasFilters: !!(state.filters ?? before?.filters) };
  });

  /** What this may replace and a snapshot does not hold. */
  async function unlisted(): Promise<Unlisted> {
    const branches = new Map<string, string[]>();
    for (const { path, repository } of repositories) {
      const names = files.before.directory(path) && (await repository.unlisted());
      if (names) branches.set(path, names);
    }
    return { paths: await files.unlisted(), repositories: branches };
  }

  /** Returns what `apply` would replace. Throws `conflict` if the journal's checkpoints do not hold all of that. */
  async function check(): Promise<Replaced | undefined> {
    if (checkout && foldsNames) checkNames((await allFiles()).keys());
    await files.check();
    permissions.consider("", "directory", () => statOf(root), !from);
    if (to.manifest.filters && !undo) {
      const writes = checkout ? [...(await allFiles()).values()] : files.writes;
      await refuseUnguarded(job, to.manifest.filters, writes);
    }
    let gitBytes = 0;
    for (const { path, repository } of repositories) {
      gitBytes += await repository.gather();
      if (gitBytes > checkpointLimits.unpackTimes * storage.maxObjectBytes)
        throw overLimit(
          `The repositories in this checkpoint come to over ${sizeText(gitBytes)}. If it is sound, raise the limit.`,
        );
      if (files.before.directory(path)) await repository.check(resumed);
    }
    return from && replacedBy(to, from, permissions.changesAny);
  }

  /** The journal is on disk from before the first change until after the last. */
  async function apply(): Promise<Restored> {
    replaceFile(directory.notePath("restoring"), JSON.stringify(journal));
    await permissions.tighten();
    for (const { repository } of repositories) await repository.prepare();
    using _ = checkout;
    const isCheckedOut = await checkout?.run((path) => permissions.ofDirectory(path));
    const rest = isCheckedOut === false ? restoreOf(await allFiles()) : files;
    const kept = [...hidden, ...(await rest.apply())].sort().map(toText);
    const unfiltered: string[] = [];
    const mayFilter = checkout && repositories.some(({ hasFilters }) => hasFilters);
    const written = mayFilter ? [...(await allFiles()).values()] : files.writes;
    for (const { path, state, repository, hasFilters } of repositories) {
      const mode = permissions.ofDirectory(below(path, ".git"));
      const index = isCheckedOut && !path ? checkout?.index : undefined;
      await repository.apply({ name: draftName(journal.to, "git"), mode, index }, resumed, written);
      for (const each of hasFilters ? await unfilteredIn(job, state, written) : [])
        unfiltered.push(toText(each));
    }
    await permissions.loosen();
    await noteRestored(directory, to, { isNewCopy: copy && !from }, pace);
    rmSync(directory.notePath("restoring"));
    const replaced = from && replacedBy(to, from, permissions.changesAny);
    return { ...(replaced && { replaced }), kept, unfiltered };
  }

  return { unlisted, check, apply };
}

/** Undefined if no file, permission, index or branch that is there will change. */
function replacedBy(to: Side, from: Side, changesPermissions: boolean): Replaced | undefined {
  const paths = [...from.files.values()]
    .filter((entry) => !sameEntry(entry, to.files.get(entry.path)))
    .map(({ path }) => path)
    .sort();
  const { repositories } = from.manifest;
  const hadFiles = to.manifest.packed ? from.manifest.files !== emptyTree : from.files.size > 0;
  const wasEmpty = !hadFiles && repositories.length === 0;
  const isSame =
    paths.length === 0 &&
    !changesPermissions &&
    from.files.size === to.files.size &&
    gitWorkOf(from.manifest) === gitWorkOf(to.manifest) &&
    !repositories.some(({ history }) => history.branches);
  if (wasEmpty || isSame) return undefined;
  const { branch, head } = stateAt(from.manifest, "")?.history ?? {};
  return {
    id: from.id,
    paths: paths.map(toText),
    removed: paths.filter((path) => !to.files.has(path)).map(toText),
    ...(branch && { branch: shortName(branch) }),
    ...(head && { head }),
  };
}
