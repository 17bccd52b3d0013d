import { z } from "zod";
import { ignoredBy } from "./ignore-rules.ts";
import { checkpointLimits } from "./limits.ts";
import {
  type Absence,
  absencesSchema,
  directoriesOf,
  idSchema,
  type Manifest,
} from "./manifest.ts";
import type { Pace } from "./pace.ts";
import { ancestorsOf, lookIfAllowed, onDisk, replaceFile, textOf } from "./paths.ts";
import { differences, type Entry, modes, TreeReader } from "./trees.ts";
import type { Vault } from "./vault.ts";

// A file that a checkpoint lacks may have been deleted, or only hidden from the snapshot. The
// checkpoint's own ignore rules usually tell which. Its `absences` list the cases where they do not.

/** Those of `files`, which the checkpoint lacks, that its directory may still have had, and why. */
export async function hiddenFrom(
  vault: Vault,
  manifest: Manifest,
  files: Entry[],
  pace: Pace,
): Promise<Map<string, "ignored" | "unreadable">> {
  const absences = new Map(manifest.absences);
  const hidden = new Map<string, "ignored" | "unreadable">();
  const unexplained = files.filter(({ path }) => {
    const why = [path, ...ancestorsOf(path)].map((at) => absences.get(at)).find(Boolean);
    if (why && why !== "deleted") hidden.set(path, why);
    return !why;
  });
  for (const path of await ignoredBy(vault, manifest, unexplained, pace))
    hidden.set(path, "ignored");
  const trees = new TreeReader(vault.objects);
  for (const path of hidden.keys()) {
    if (pace.due) await pace.rest();
    if (await isTaken(trees, manifest, path)) hidden.delete(path);
  }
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

const noteSchema = z.object({ files: idSchema, absences: absencesSchema });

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
  startFrom({ files, absences = [] }: Pick<Manifest, "files" | "absences">): void {
    const note = JSON.stringify({ files, absences });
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
    const note = textOf(this.#notePath);
    const last = note ? noteSchema.parse(JSON.parse(note)) : { ...manifest, absences: [] };
    const blocked = new Set(unreadable.map((path) => path.replace(/\/$/, "")));
    const dropped = (await differences(this.#vault.objects, last.files, manifest.files, pace))
      .flatMap(({ before, after }) => (before && !after ? [before] : []))
      .filter(({ path }) => ![path, ...ancestorsOf(path)].some((at) => blocked.has(at)));
    const ignored = await ignoredBy(this.#vault, manifest, dropped, pace);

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
    for (const { path } of dropped) {
      if (pace.due) await pace.rest();
      if (this.#hasFile(path)) present.add(path);
    }
    // One that no rule names was gone for a moment, just as the snapshot looked.
    const hidden = await ignoredHere([...present.difference(ignored)]);
    for (const { path } of dropped) {
      if (pace.due) await pace.rest();
      const isThere = present.has(path);
      if (!(isThere ? hidden : ignored).has(path)) continue;
      // A whole directory takes one entry.
      const top = ancestorsOf(path).findLast((at) => at && (isThere ? !isCarried(at) : isGone(at)));
      absences.set(top ?? path, isThere ? "ignored" : "deleted");
    }
    const latest = () => [...absences].slice(-checkpointLimits.absences);
    this.startFrom({ files: manifest.files, absences: latest() });
    for (const path of blocked) {
      absences.delete(path);
      absences.set(path, "unreadable");
    }
    return latest();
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
