import { z } from "zod";
import { type IgnoreRules, namedBy, rulesOf } from "./ignore-rules.ts";
import { checkpointLimits } from "./limits.ts";
import {
  type Absence,
  absencesSchema,
  directoriesOf,
  idSchema,
  type Manifest,
} from "./manifest.ts";
import type { Pace } from "./pace.ts";
import {
  ancestorsOf,
  lookIfAllowed,
  onDisk,
  replaceFile,
  textOf,
  toBytes,
  within,
} from "./paths.ts";
import { byPath, differences, dropped, type Entry, modes, TreeReader } from "./trees.ts";
import type { Vault } from "./vault.ts";

// A file that a checkpoint lacks may have been deleted, or only hidden from the snapshot. The
// checkpoint's own ignore rules usually tell which. Its `absences` list the cases where they do not.

/** What `known` says of `path`, or else of the nearest directory that holds it. */
function nearest<T>(known: Map<string, T>, path: string): T | undefined {
  return [path, ...ancestorsOf(path)].map((at) => known.get(at)).find(Boolean);
}

/** Those of `files`, which the checkpoint lacks, that its directory may still have had, and why. */
export async function hiddenFrom(
  vault: Vault,
  manifest: Manifest,
  files: Entry[],
  pace: Pace,
): Promise<Map<string, "ignored" | "unreadable">> {
  const trees = new TreeReader(vault.objects);
  const absences = new Map(manifest.absences);
  const hidden = new Map<string, "ignored" | "unreadable">();
  const unexplained: Entry[] = [];
  for (const file of files) {
    if (pace.due) await pace.rest();
    const why = nearest(absences, file.path);
    if (why === "deleted" || (await isTaken(trees, manifest, file.path))) continue;
    if (why) hidden.set(file.path, why);
    else if (!(await isTracked(trees, manifest, file.path))) unexplained.push(file);
  }
  for (const path of await namedBy(vault, rulesOf(manifest), unexplained, pace))
    hidden.set(path, "ignored");
  return hidden;
}

/** Whether the checkpoint needs the place of `path` for a file or a directory of its own. */
async function isTaken(trees: TreeReader, manifest: Manifest, path: string): Promise<boolean> {
  if (directoriesOf(manifest).some((directory) => `${directory}/`.startsWith(`${path}/`)))
    return true;
  for (const at of [path, ...ancestorsOf(path)]) {
    const entry = await trees.find(manifest.files, at);
    if (entry) return at === path || entry.mode !== modes.tree;
  }
  return false;
}

/** Whether the index of the innermost repository has `path`, so that no ignore rule applies to it. */
async function isTracked(trees: TreeReader, { repositories }: Manifest, path: string) {
  const indexes = new Map(repositories.map((state) => [toBytes(state.path), state.index]));
  const area = ancestorsOf(path).find((at) => indexes.has(at)) ?? "";
  for (const tree of indexes.get(area) ?? []) {
    const entry = await trees.find(tree, within(area, path));
    if (entry && entry.mode !== modes.tree) return true;
  }
  return false;
}

/** The last snapshot's ignore rules and absences. */
const noteSchema = z.object({
  files: idSchema,
  excludes: z.array(z.tuple([z.string(), z.string()])).default([]),
  absences: absencesSchema,
});
type Note = z.infer<typeof noteSchema>;

/** Follows the files that drop out of the snapshots of one working directory. */
export class AbsenceLog {
  readonly #vault: Vault;
  readonly #root: string;
  readonly #notePath: string;

  constructor(vault: Vault, root: string, notePath: string) {
    this.#vault = vault;
    this.#root = root;
    this.#notePath = notePath;
  }

  /** The next snapshot is compared with this checkpoint, and keeps its absences. */
  startFrom(manifest: Manifest): void {
    const note = JSON.stringify({ ...rulesOf(manifest), absences: manifest.absences ?? [] });
    if (note !== textOf(this.#notePath)) replaceFile(this.#notePath, note);
  }

  /** The absences of a new snapshot, which holds `files` and could not read `unreadable`. */
  async update(
    manifest: Manifest,
    files: Entry[],
    unreadable: string[],
    ignoredHere: (paths: string[]) => Promise<Set<string>>,
    pace: Pace,
  ): Promise<Absence[]> {
    const rules = rulesOf(manifest);
    const note = textOf(this.#notePath);
    const last = note ? noteSchema.parse(JSON.parse(note)) : { ...rules, absences: [] };
    const blocked = new Map(unreadable.map((path) => [path.replace(/\/$/, ""), true]));
    const lacking = (await this.#toExplain(last, rules, pace)).filter(
      ({ path }) => !nearest(blocked, path),
    );
    const ignored = await namedBy(this.#vault, rules, lacking, pace);

    let carried: Set<string> | undefined;
    const isCarried = (path: string) =>
      (carried ??= new Set(files.flatMap((file) => [file.path, ...ancestorsOf(file.path)]))).has(
        path,
      );
    const isGone = (path: string) => !lookIfAllowed(onDisk(this.#root, path));
    const absences = new Map(
      last.absences.filter(([path, why]) => (why === "deleted" ? isGone(path) : !isCarried(path))),
    );
    const present = new Set<string>();
    for (const { path } of lacking) {
      if (pace.due) await pace.rest();
      if (this.#hasFile(path)) present.add(path);
    }
    // A file that is there, and that no rule here names, was gone just as the snapshot looked.
    const hidden = await ignoredHere([...present.difference(ignored)]);
    for (const { path } of lacking) {
      if (pace.due) await pace.rest();
      const isThere = present.has(path);
      if (!(isThere ? hidden : ignored).has(path)) continue;
      // A whole directory takes one entry.
      const top = ancestorsOf(path).findLast((at) => at && (isThere ? !isCarried(at) : isGone(at)));
      absences.set(top ?? path, isThere ? "ignored" : "deleted");
    }
    const latest = () => [...absences].slice(-checkpointLimits.absences);
    this.startFrom({ ...manifest, absences: latest() });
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
  async #toExplain(last: Note, now: IgnoreRules, pace: Pace): Promise<Entry[]> {
    const vault = this.#vault;
    const changes = await differences(vault.objects, last.files, now.files, pace);
    const recent = changes.flatMap(({ before, after }) => (before && !after ? [before] : []));
    const hasNewRules =
      changes.some(({ path }) => /(^|\/)\.gitignore$/.test(path)) ||
      String(last.excludes) !== String(now.excludes);
    if (!hasNewRules) return recent;

    const explained = new Map(last.absences);
    const earlier = new Map<string, Entry>();
    for (const id of vault.ids()) {
      for (const file of await dropped(
        vault.objects,
        (await vault.manifest(id)).files,
        now.files,
        pace,
      ))
        if (!nearest(explained, file.path)) earlier.set(file.path, file);
    }
    for (const { path } of recent) earlier.delete(path);
    // A file that was hidden already may only have stayed on another machine.
    for (const path of await namedBy(vault, last, [...earlier.values()], pace))
      earlier.delete(path);
    return [...recent, ...[...earlier.values()].sort(byPath)];
  }

  /** Not counting one that is behind a symlink. */
  #hasFile(path: string): boolean {
    const at = (each: string) => lookIfAllowed(onDisk(this.#root, each));
    const stats = at(path);
    return (
      !!(stats?.isFile() || stats?.isSymbolicLink()) &&
      ancestorsOf(path).every((directory) => at(directory)?.isDirectory())
    );
  }
}
