import {
  ancestorsOf,
  below,
  enclosing,
  isSafePath,
  toBytes,
  toText,
  within,
} from "../disk/paths.ts";
import {
  differences,
  type Entry,
  flatten,
  keyedByPath,
  modes,
  sameEntry,
  TreeReader,
} from "../git/trees.ts";
import { type Area, Lister } from "../snapshot/listing.ts";
import { allFormsIn } from "../storage/filtered-forms.ts";
import { hiddenFrom } from "../storage/hidden-files.ts";
import { namedBy, rulesOf } from "../storage/ignore-rules.ts";
import type { Manifest } from "../storage/manifest.ts";
import { conversionsAt, LineEndings } from "./conversions.ts";
import { narrowBase } from "./narrow-base.ts";
import { type Target, trackedIn } from "./target.ts";
import type { Change, Files, Sides } from "./three-way.ts";

/** The three sides of a merge, and the incoming changes that were taken out of them. */
export interface Prepared extends Sides {
  /** Changes to what git does not see here: ignored paths, and submodules that one side lacks. */
  leftOut: string[];
  /** Ignored files that are here, and that the changes would overwrite. */
  ignored: string[];
  gitDirectories: string[];
}

interface Checkpoints {
  from: Manifest;
  to: Manifest;
  /** The state that both sides began with. A file that it ignores stays protected. */
  first: Manifest;
}

/**
 * For two checkpoints of a whole directory. Undefined if their files are the same. With `own`,
 * the changes are the user's, and none is held back.
 */
export async function wholeSides(
  target: Target,
  checkpoints: Checkpoints,
  { own, leaves }: { own?: boolean; leaves?: (path: string) => boolean },
): Promise<Prepared | undefined> {
  const { storage, root, pace } = target;
  const { from, to } = checkpoints;
  const incoming = await changesBetween(target, from, to);
  if (incoming.length === 0) return undefined;
  target.tellApart(incoming);
  const lister = new Lister(storage, root);
  const areas = await lister.list(pace.signal);
  const listed = new Set(areas.flatMap((area) => area.paths));
  const { changes, leftOut, ignored } = own
    ? { changes: incoming, leftOut: [], ignored: [] }
    : await screen(target, checkpoints, incoming, { lister, areas, listed }, leaves);

  const narrow = await narrowBase(target, from.files, changes);
  const base = narrow ?? (await flatten(storage.objects, from.files, pace));
  const ours: Files = new Map();
  const touched = keyedByPath(changes);
  for (const path of new Set(narrow ? [] : listed).union(base).union(touched)) {
    if (pace.due) await pace.rest();
    const old = base.get(path);
    let entry: Entry | undefined;
    if (touched.has(path)) entry = await target.read(path, old);
    // What only this side may have edited stays as it is, so its bytes need not be read.
    else if (old) entry = target.hasFile(path) ? old : undefined;
    else if (isSafePath(path)) entry = await target.skim(path);
    if (entry) ours.set(path, entry);
  }
  const theirs = withChanges(base, changes, leftOut);
  const sides = { base, ours, theirs };
  await matchLineEndings(target, from, sides, { changes, areas });
  return { ...sides, leftOut, ignored, gitDirectories: target.gitDirectories(areas) };
}

/** Tells the changes that may be merged from those that are left out, and those that would overwrite an ignored file. */
async function screen(
  target: Target,
  checkpoints: Checkpoints,
  incoming: Change[],
  { lister, areas, listed }: { lister: Lister; areas: Area[]; listed: Set<string> },
  leaves?: (path: string) => boolean,
) {
  const unlisted = incoming.flatMap(({ path }) => (target.isCutOff(path) ? [] : path));
  const byRule = await lister.ignored(areas, unlisted, target.pace.signal);
  const revealed = await revealedBy(target, checkpoints, incoming, byRule);
  const onceIgnored = await onceIgnoredAmong(target, checkpoints.first, incoming, areas);
  const isInOneSidedSubmodule = await oneSidedSubmodules(target, checkpoints.to, areas);
  const trees = new TreeReader(target.storage.objects);

  const [changes, leftOut, ignored]: [Change[], string[], string[]] = [[], [], []];
  for (const change of incoming) {
    const { path, before, after } = change;
    const isHidden = target.hasFile(path) && (!listed.has(path) || onceIgnored.has(path));
    // It is as it was sent, and looks new only because `from` was taken after the user had it ignored.
    if (isHidden && !before && sameEntry(after, await trees.find(checkpoints.first.files, path)))
      continue;
    if (isInOneSidedSubmodule(path) || leaves?.(toText(path))) leftOut.push(path);
    else if (isHidden) (after ? ignored : leftOut).push(path);
    else if (after && byRule.has(path) && !revealed.has(path)) leftOut.push(path);
    else changes.push(change);
  }
  return { changes, leftOut, ignored };
}

/**
 * For two checkpoints of just the files that a merge changed, to finish that or take it back. A
 * file that is already as it should be takes no part.
 */
export async function partialSides(target: Target, from: Manifest, to: Manifest) {
  const { storage, pace } = target;
  const sides: Sides = { base: new Map(), ours: new Map(), theirs: new Map() };
  const changes = await differences(storage.objects, from.files, to.files, pace);
  target.tellApart(changes);
  for (const change of changes) {
    const { path, before, after } = change;
    const now = await target.read(path, before ?? after);
    if (sameEntry(now, after)) continue;
    if (before) sides.base.set(path, before);
    if (now) sides.ours.set(path, now);
    if (after) sides.theirs.set(path, after);
  }
  return { ...sides, leftOut: [], ignored: [], gitDirectories: [] } satisfies Prepared;
}

/** A file that `to` only hides is not deleted, and one that it has in its stored form is not changed. */
export async function changesBetween(
  { storage, pace }: Pick<Target, "storage" | "pace">,
  from: Manifest,
  to: Manifest,
): Promise<Change[]> {
  const all = await differences(storage.objects, from.files, to.files, pace);
  const lacking = all.flatMap(({ before, after }) => (before && !after ? before : []));
  const absences = to.absences?.filter(([, why]) => why !== "deleted");
  const hidden = await hiddenFrom(storage, { ...to, absences }, lacking, pace);
  const forms = await allFormsIn(storage, from, pace);
  return all.filter(({ path, after }) =>
    after ? after.id !== forms.get(path)?.stored : !hidden.has(path),
  );
}

/** `files` with `changes` made. A file that was to go, and is in the way of a new one, goes all the same. */
export function withChanges(files: Files, changes: Change[], skipped: string[] = []): Files {
  const result = new Map(files);
  const parents = new Set<string>();
  for (const { path, after } of changes) {
    if (!after) result.delete(path);
    else result.set(path, after);
    if (after) for (const parent of ancestorsOf(path)) parents.add(parent);
  }
  for (const path of skipped) {
    if (parents.has(path) || ancestorsOf(path).some((parent) => result.has(parent)))
      result.delete(path);
  }
  return result;
}

/** The paths among `ignored` that git will list once the incoming `.gitignore` files are in place. */
async function revealedBy(
  { storage, pace }: Target,
  { from, to }: Checkpoints,
  changes: Change[],
  ignored: Set<string>,
): Promise<Set<string>> {
  const files = changes.flatMap(({ path, after }) => (after && ignored.has(path) ? after : []));
  const rules = rulesOf(from);
  const before = await namedBy(storage, rules, files, pace);
  return before.difference(await namedBy(storage, { ...rules, files: to.files }, files, pace));
}

/** The untracked files here that `changes` add, and that only an earlier merge may have un-ignored. */
async function onceIgnoredAmong(target: Target, first: Manifest, changes: Change[], areas: Area[]) {
  const added = changes.flatMap(({ path, before, after }) =>
    after && !before && target.hasFile(path) ? after : [],
  );
  const named = await namedBy(target.storage, rulesOf(first), added, target.pace);
  return named.size > 0 ? named.difference(keyedByPath(trackedIn(areas))) : named;
}

/** Tells whether a path is in a submodule that is not checked out both here and in `to`. */
async function oneSidedSubmodules({ storage }: Target, to: Manifest, areas: Area[]) {
  const here = new Set(areas.flatMap(({ path, repository }) => (repository ? path : [])));
  const there = new Set(to.repositories.map(({ path }) => toBytes(path)));
  const submodules = new Set(to.directories.map(toBytes));
  for (const { path: area, index } of areas) {
    for (const { path, mode } of index)
      if (mode === modes.submodule) submodules.add(below(area, path));
  }
  const indexes = new Map(to.repositories.map(({ path, index }) => [toBytes(path), index[0]]));
  const trees = new TreeReader(storage.objects);
  for (const path of there) {
    const area = enclosing(indexes, path);
    const index = path && indexes.get(area);
    const entry = index ? await trees.find(index, within(area, path)) : undefined;
    if (entry?.mode === modes.submodule) submodules.add(path);
  }
  const oneSided = submodules.difference(here.intersection(there));
  return (path: string) => [path, ...ancestorsOf(path)].some((at) => oneSided.has(at));
}

/**
 * Gives the base and the incoming side of each changed file the line endings that it has here, if
 * git converts them. A file whose attributes change too comes byte for byte.
 */
async function matchLineEndings(
  target: Target,
  from: Manifest,
  { base, ours, theirs }: Sides,
  { changes, areas }: { changes: Change[]; areas: Area[] },
): Promise<void> {
  const { storage, pace } = target;
  const changed = new Set(changes.map(({ path }) => path));
  const hasSameRules = (path: string) =>
    !ancestorsOf(path).some((parent) => changed.has(below(parent, ".gitattributes")));
  const byPaths = keyedByPath(areas);
  const endings = new LineEndings(storage, from, pace);
  const groups = Map.groupBy([...changed].filter(hasSameRules), (path) => enclosing(byPaths, path));
  for (const area of areas) {
    const location = target.locationOf(area);
    const paths = groups.get(area.path)?.map((path) => within(area.path, path));
    if (!location || !paths) continue;
    for (const [name, conversion] of await conversionsAt(location, paths, pace)) {
      const path = below(area.path, name);
      const ending = conversion.text && (await endings.of(ours.get(path), conversion));
      for (const side of [base, theirs]) {
        const file = side.get(path);
        if (file && ending) side.set(path, await endings.convert(file, conversion, ending));
      }
    }
  }
}
