import { z } from "zod";
import { DirectoryView } from "../disk/directory-view.ts";
import { readJson, replaceIfChanged, statIfAllowed } from "../disk/files.ts";
import { ancestorsOf, onDisk } from "../disk/paths.ts";
import { byPath, differences, type Entry, removedIn } from "../git/trees.ts";
import { checkpointLimits } from "../limits.ts";
import type { Pace } from "../pace.ts";
import { nearest } from "../storage/hidden-files.ts";
import { type IgnoreRules, namedBy, rulesOf } from "../storage/ignore-rules.ts";
import { absencesSchema, idSchema, type Manifest } from "../storage/manifest.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

/** The last snapshot's ignore rules and absences. */
const noteSchema = z.object({
  files: idSchema,
  excludes: z.array(z.tuple([z.string(), z.string()])).default([]),
  absences: absencesSchema,
});
type Note = z.infer<typeof noteSchema>;

interface Directory {
  storage: CheckpointStorage;
  root: string;
  notePath(kind: string): string;
}

interface NewSnapshot {
  manifest: Manifest;
  files: Entry[];
  unreadable: string[];
  /** Those of `paths` that any rule of this machine ignores, the user's global ones included. */
  ignoredHere: (paths: string[]) => Promise<Set<string>>;
}

/** The directory's next snapshot is compared with this checkpoint, and keeps its absences. */
export function noteAbsences(directory: Directory, manifest: Manifest): void {
  const note = JSON.stringify({ ...rulesOf(manifest), absences: manifest.absences ?? [] });
  replaceIfChanged(directory.notePath("last"), note);
}

/** Says why files have dropped out of a directory's snapshots, where its ignore rules would mislead. */
export async function absencesOf(directory: Directory, snapshot: NewSnapshot, pace: Pace) {
  const { storage, root } = directory;
  const { manifest, files, unreadable, ignoredHere } = snapshot;
  const rules = rulesOf(manifest);
  const last = readJson(directory.notePath("last"), noteSchema) ?? { ...rules, absences: [] };
  const blocked = new Map(unreadable.map((path) => [path.replace(/\/$/, ""), true]));
  const lacking = (await toExplain(storage, last, rules, pace)).filter(
    ({ path }) => !nearest(blocked, path),
  );
  const ignored = await namedBy(storage, rules, lacking, pace);

  let carried: Set<string> | undefined;
  const withParents = (file: Entry) => [file.path, ...ancestorsOf(file.path)];
  const isCarried = (path: string) => (carried ??= new Set(files.flatMap(withParents))).has(path);
  const isAbsent = (path: string) => !statIfAllowed(onDisk(root, path));
  const absences = new Map(
    last.absences.filter(([path, why]) => (why === "deleted" ? isAbsent(path) : !isCarried(path))),
  );
  const view = new DirectoryView(root);
  const present = new Set<string>();
  for (const { path } of lacking) {
    if (pace.due) await pace.rest();
    const stats = view.at(path);
    if (stats?.isFile() || stats?.isSymbolicLink()) present.add(path);
  }
  // A file that is there, and that no rule here names, was gone just as the snapshot looked.
  const hidden = await ignoredHere([...present.difference(ignored)]);
  for (const { path } of lacking) {
    if (pace.due) await pace.rest();
    const isThere = present.has(path);
    if (!(isThere ? hidden : ignored).has(path)) continue;
    // A whole directory takes one entry.
    const top = ancestorsOf(path).findLast((at) => at && (isThere ? !isCarried(at) : isAbsent(at)));
    absences.set(top ?? path, isThere ? "ignored" : "deleted");
  }
  const latest = () => [...absences].slice(-checkpointLimits.absences);
  noteAbsences(directory, { ...manifest, absences: latest() });
  for (const path of blocked.keys()) {
    absences.delete(path);
    absences.set(path, "unreadable");
  }
  return latest();
}

/**
 * The files that have dropped out since the last snapshot. If the rules have changed, also those
 * that were deleted before it, since a new rule would make them look hidden.
 */
async function toExplain(storage: CheckpointStorage, last: Note, now: IgnoreRules, pace: Pace) {
  const changes = await differences(storage.objects, last.files, now.files, pace);
  const recent = removedIn(changes);
  const hasNewRules =
    changes.some(({ path }) => /(^|\/)\.gitignore$/.test(path)) ||
    String(last.excludes) !== String(now.excludes);
  if (!hasNewRules) return recent;

  const explained = new Map(last.absences);
  const earlier = new Map<string, Entry>();
  for (const id of storage.ids()) {
    const { files } = await storage.manifest(id);
    for (const file of removedIn(await differences(storage.objects, files, now.files, pace)))
      if (!nearest(explained, file.path)) earlier.set(file.path, file);
  }
  for (const { path } of recent) earlier.delete(path);
  // A file that was hidden already may only have stayed on another machine.
  for (const path of await namedBy(storage, last, [...earlier.values()], pace))
    earlier.delete(path);
  return [...recent, ...[...earlier.values()].sort(byPath)];
}
