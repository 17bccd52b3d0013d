import { rmSync } from "node:fs";
import { FarhandError, hasCode } from "@farhand/core";
import { ancestorsOf, below, onDisk, parentOf, toText } from "../disk/paths.ts";
import { byPath, differences, type Entry, keyedByPath, modes, TreeWriter } from "../git/trees.ts";
import { asLabel } from "../labels.ts";
import { Pace } from "../pace.ts";
import { FileRestore } from "../restore/files.ts";
import { PermissionRestore } from "../restore/permissions.ts";
import { placeOf } from "../snapshot/listing.ts";
import { type Manifest, stateAt } from "../storage/manifest.ts";
import { pack } from "../storage/packs.ts";
import { type Permissions, standardPermissions } from "../storage/permissions.ts";
import { CheckpointStorage } from "../storage/storage.ts";
import { scratchIn } from "./scratch-git.ts";
import { partialSides, wholeSides } from "./sides.ts";
import { Target } from "./target.ts";
import { type Change, type Files, type Labels, mergeFiles } from "./three-way.ts";

/** The files that a merge adds, changes and removes. */
interface Edits {
  added: string[];
  changed: string[];
  removed: string[];
}

/** What a merge is about to do, as two checkpoints that have only the files which it touches. */
export interface PendingMerge extends MergeResult {
  before: string;
  after: string;
  /** Both checkpoints, whole. */
  pack: AsyncIterable<Uint8Array>;
}

export interface MergeOptions {
  /** Writes the result even if it has conflicts, with git's markers. */
  markers?: boolean;
  /** What markers call the directory's side and the incoming one. */
  labels?: Labels;
  /** The checkpoint that both sides began with, if that is not `from`. */
  first?: string;
  /**
   * For changes that are the user's own: those to ignored paths and submodules come too. In a conflict
   * that can have no markers theirs is written, and the directory's goes beside it as `PATH~LABEL`.
   */
  own?: boolean;
  /** Picks more paths whose changes are left out. */
  leaves?: (path: string) => boolean;
  /** For the checkpoints of a `PendingMerge`: from `before` to `after` finishes it, and the reverse takes it back. */
  partial?: boolean;
  /** Awaited before anything is written. If it throws, nothing changes. */
  save?: (pending: PendingMerge) => Promise<unknown>;
  signal?: AbortSignal;
}

export interface MergeResult extends Edits {
  /** Unless `markers` is set, nothing was written if there are any. */
  conflicts: string[];
  /** Changes that did not come: to paths that are ignored here, or in submodules that one side lacks. */
  leftOut: string[];
}

/** In the names of a merge's temporary files. It is always the same, so that those of a killed one are found. */
const temporaryId = "merge";

export async function merge(
  storage: CheckpointStorage,
  ids: { from: string; to: string },
  root: string,
  options: MergeOptions,
  pace: Pace,
): Promise<MergeResult> {
  const { markers, labels = ["ours", "theirs"], first = ids.from, partial, save } = options;
  const target = new Target(storage, root, pace);
  const [from, to] = [await storage.manifest(ids.from), await storage.manifest(ids.to)];
  await refuseSubdirectory(target, from);
  if (partial) await removeTemporaries(target, from, to);
  const sides = partial
    ? await partialSides(target, from, to)
    : await wholeSides(target, { from, to, first: await storage.manifest(first) }, options);
  const none = { ...editsOf([]), conflicts: [], leftOut: sides?.leftOut.map(toText) ?? [] };
  if (!sides) return none;
  refuseIgnored(root, sides.ignored);

  const merged = await mergeFiles(storage, sides, { root, labels }, pace);
  const conflicts = merged.conflicts.map(toText);
  if (conflicts.length > 0 && !markers) {
    // Git gives a file that is in a directory's way such a name.
    const moved = new RegExp(`~(${labels.join("|")})(_\\d+)?$`);
    return { ...none, conflicts: [...new Set(conflicts.map((path) => path.replace(moved, "")))] };
  }
  const changes = options.own
    ? withBothSides(target, sides.ours, merged, labels[0])
    : merged.changes;
  // Git may have followed a rename to a path that was not looked at.
  const inTheWay = changes.flatMap(({ path, before }) =>
    !before && target.hasFile(path) ? path : [],
  );
  refuseIgnored(root, inTheWay);
  refuseGitDirectories(root, changes, sides.gitDirectories);
  const result = { ...none, ...editsOf(changes), conflicts };
  if (changes.length > 0)
    await write(target, changes, await storage.permissions(to), async (checkpoints) =>
      save?.({ ...result, ...checkpoints }),
    );
  return result;
}

/** If their side were dropped, a merge in the other direction would take that for an edit, and replace it. */
function withBothSides(
  { view }: Target,
  ours: Files,
  { changes, passedOver }: { changes: Change[]; passedOver: Entry[] },
  label: string,
): Change[] {
  const all = keyedByPath(changes);
  for (const theirs of passedOver) {
    const { path } = theirs;
    const before = ours.get(path);
    const kept = all.get(path)?.after ?? before;
    let beside = `${path}~${label}`;
    for (let count = 1; all.has(beside) || view.at(beside); count++)
      beside = `${path}~${label}_${count}`;
    all.set(path, { path, before, after: theirs });
    if (kept)
      all.set(beside, { path: beside, before: undefined, after: { ...kept, path: beside } });
  }
  return [...all.values()];
}

async function write(
  target: Target,
  changes: Change[],
  incoming: Permissions,
  save: (checkpoints: Omit<PendingMerge, keyof MergeResult>) => Promise<unknown>,
): Promise<void> {
  const { storage, root, pace } = target;
  const before = changes.flatMap((change) => change.before ?? []);
  const after = changes.flatMap((change) => change.after ?? []);
  const permissions = permissionsFor(target, changes, incoming);
  // Once it has begun to write, it does not stop for the signal.
  const job = { storage, root, undo: false, pace: new Pace() };
  const files = new FileRestore(job, {
    id: temporaryId,
    from: keyedByPath(before),
    to: keyedByPath(after),
    directories: [],
    permissions: new PermissionRestore(job, permissions.after),
  });
  await files.check().catch((cause: unknown) => {
    if (!hasCode(cause, "conflict")) throw cause;
    const message = cause.message.replace("restored", "merged").replace(/, or use [^,]*$/, ".");
    throw new FarhandError("conflict", message, { cause });
  });
  // A storage of their own, so that their pack builds on nothing.
  using directory = scratchIn(storage);
  const own = new CheckpointStorage(directory.path, storage);
  const checkpointOf = async (entries: Entry[], recorded: Permissions) => {
    await storage.objects.copyTo(own.objects, new Set(entries.map(({ id }) => id)), pace);
    const id = await own.writeJson({
      files: await new TreeWriter(own.objects).write(entries.sort(byPath), pace),
      repositories: [],
      directories: [],
      permissions: await own.writeJson(recorded),
    });
    await own.admit(id, pace);
    return id;
  };
  const ids = {
    before: await checkpointOf(before, permissions.before),
    after: await checkpointOf(after, permissions.after),
  };
  await save({ ...ids, pack: pack(own, [ids.before, ids.after], [], pace) });
  await files.apply();
}

/** A file that is there keeps its permissions. A new one has the usual ones, unless its sender set others. */
function permissionsFor({ view }: Target, changes: Change[], incoming: Permissions) {
  const sent = new Map(incoming.except);
  const [before, after] = [new Map<string, number>(), new Map<string, number>()];
  for (const change of changes) {
    for (const path of [change.path, ...ancestorsOf(change.path).slice(0, -1)]) {
      const stats = view.at(path);
      const bits = stats && !stats.isSymbolicLink() ? stats.mode & 0o777 : undefined;
      if (bits !== undefined) before.set(path, bits);
      const isFile = path === change.path && change.after?.mode !== modes.symlink;
      // Whoever may read a file may run it, should it become executable.
      const runnable = bits && (bits & 0o100 ? bits : bits | ((bits & 0o444) >> 2));
      const kept = isFile && stats?.isFile() ? runnable : undefined;
      const wanted = kept ?? (stats ? undefined : sent.get(path));
      if (wanted !== undefined) after.set(path, wanted);
    }
  }
  // The umask narrows these.
  const usual = { file: 0o666, executable: 0o777, directory: 0o777 };
  const listing = (except: Map<string, number>) => ({
    ...standardPermissions,
    usual,
    except: [...except],
  });
  return { before: listing(before), after: listing(after) };
}

function editsOf(changes: Change[]): Edits {
  const where = (holds: (change: Change) => unknown) =>
    changes.filter(holds).map(({ path }) => toText(path));
  return {
    added: where(({ before }) => !before),
    changed: where(({ before, after }) => before && after),
    removed: where(({ after }) => !after),
  };
}

/** A merge that was killed may have left one beside any of its files, even one that it never wrote. */
async function removeTemporaries(
  { storage, root, view, pace }: Target,
  from: Manifest,
  to: Manifest,
) {
  const changes = await differences(storage.objects, from.files, to.files, pace);
  for (const directory of new Set(changes.map(({ path }) => parentOf(path)))) {
    if (view.directory(directory))
      rmSync(onDisk(root, below(directory, `.farhand-${temporaryId}`)), { force: true });
  }
}

function notMerged(root: string, why: string): FarhandError {
  return new FarhandError("conflict", `Nothing was merged in ${root}: ${why}`);
}

async function refuseSubdirectory({ root, pace }: Target, from: Manifest): Promise<void> {
  if (!stateAt(from, "")) return;
  const { repository, prefix } = await placeOf(root, pace.signal);
  if (repository && prefix)
    throw notMerged(
      root,
      `the changes are to a whole repository. Name its top, ${repository.cwd}.`,
    );
}

function refuseIgnored(root: string, paths: string[]): void {
  if (paths.length === 0) return;
  const names = paths.slice(0, 100).map((path) => asLabel(toText(path)));
  const more = paths.length > names.length ? ` and ${paths.length - names.length} more` : "";
  throw notMerged(
    root,
    `it would overwrite ignored files: ${names.join(", ")}${more}. Move them aside, or have git track them.`,
  );
}

function refuseGitDirectories(root: string, changes: Change[], directories: string[]): void {
  const folded = directories.map((directory) => `${directory.toLowerCase()}/`);
  const found = changes.find(({ path }) =>
    folded.some((directory) => `${path.toLowerCase()}/`.startsWith(directory)),
  );
  if (found) throw notMerged(root, `${asLabel(toText(found.path))} is among git's own files.`);
}
