import type { Stats } from "node:fs";
import { DirectoryView } from "../disk/directory-view.ts";
import { contentOf, isDenied, statIfAllowed } from "../disk/files.ts";
import { isSafePath, onDisk, parentOf } from "../disk/paths.ts";
import { stampOf, stillHolds } from "../disk/stamp.ts";
import type { TreeWriter } from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import type { WorkingFile } from "../storage/permissions.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import type { KnownId } from "./indexed-ids.ts";
import { type KnownFile, knownFile, readKnownFiles, writeKnownFiles } from "./known-files.ts";
import { storeLargeFile, streamedBytes } from "./large-file.ts";
import { checkSizes } from "./size-limits.ts";

export interface Stored {
  files: WorkingFile[];
  /** The permissions of each directory that holds one of them. */
  directories: Map<string, number>;
  /** What this user may not read. A directory's path ends with a slash. */
  unreadable: Set<string>;
}

interface StoreOptions {
  /** The files are a project's that is being captured, so its limits apply. */
  isCapture?: boolean;
  /** Awaited once the files are known to be within the limits, before any is read. */
  prepare?: () => Promise<void>;
  /** Asked if many files may have changed. `trees` writes their tree, by which the answers are checked. */
  index?: { ids: () => Promise<KnownId>; trees: TreeWriter };
}

/** A file that is there, and either is known or may have changed. */
interface Found {
  path: string;
  size: number;
  from: KnownFile | Stats;
}

/** Fewer files than this are read in less time than it takes to ask git's index, or to write a note. */
const fewFiles = 64;

/** Copies the files of one working directory into the storage, reading only those that changed. */
export class WorkingFiles {
  readonly #storage: CheckpointStorage;
  readonly #root: string;
  readonly #notePath: string | undefined;
  #known: Map<string, KnownFile>;

  /** What it has read of a project, or of a copy of one, it notes at `notePath` for the next process. */
  constructor(storage: CheckpointStorage, root: string, notePath?: string) {
    this.#storage = storage;
    this.#root = root;
    this.#notePath = notePath;
    this.#known = notePath ? readKnownFiles(notePath) : new Map<string, KnownFile>();
  }

  /** The files among `listing`, in order. While that is awaited, it checks the known files for changes. */
  async store(
    listing: string[] | Promise<string[]>,
    pace: Pace,
    { isCapture = false, prepare, index }: StoreOptions = {},
  ): Promise<Stored> {
    const lookedAt = Date.now();
    const [paths, changed] = await Promise.all([listing, this.#changedSinceLast(pace)]);
    const unreadable = new Set<string>();
    // A tracked path may now lead through a symlink, to files that are not the directory's.
    const view = new DirectoryView(this.#root, (path) => {
      const stats = statIfAllowed(onDisk(this.#root, path));
      if (stats === null) unreadable.add(`${parentOf(path)}/`);
      return stats;
    });

    const found = await this.#find(paths, changed, view, pace);
    const maxFileBytes = checkSizes(this.#storage, this.#root, found, isCapture);
    await prepare?.();
    const unknown = found.filter(({ from }) => !("stamp" in from)).length;
    const indexedId = unknown >= fewFiles ? await index?.ids() : undefined;

    const files = new Map<string, KnownFile>();
    const { objects } = this.#storage;
    let reads = 0;
    const read = async (path: string, stats: Stats) => {
      reads++;
      const id = await this.#read(path, stats, maxFileBytes, pace);
      if (id === null) unreadable.add(path);
      if (!id) return void files.delete(path);
      const file = knownFile(path, id, stats, stampOf(stats, lookedAt));
      files.set(path, { ...file, size: objects.sizeOf(id) });
    };
    const indexed: { path: string; id: string; stats: Stats }[] = [];
    for (const { path, from } of found) {
      if ("stamp" in from) {
        files.set(path, from);
        continue;
      }
      if (pace.due) await pace.rest();
      const id = indexedId?.(path, from);
      if (id) {
        files.set(path, knownFile(path, id, from, stampOf(from, lookedAt)));
        indexed.push({ path, id, stats: from });
      } else await read(path, from);
    }
    const directories = directoriesOf(files.keys(), view);
    // A file may have given way to a directory since it was read.
    for (const path of directories.keys()) files.delete(path);

    if (index && indexed.length > 0 && !(await this.#addUp(files, index.trees, pace))) {
      for (const { path, id, stats } of indexed) {
        if (pace.due) await pace.rest();
        if (files.has(path) && objects.sizeOf(id) !== stats.size) await read(path, stats);
      }
    }
    this.#known = files;
    if (this.#notePath && index && (isCapture ? unknown : reads) >= fewFiles)
      writeKnownFiles(this.#notePath, files.values());
    return { files: [...files.values()], directories, unreadable };
  }

  async #find(paths: string[], changed: Set<KnownFile>, view: DirectoryView, pace: Pace) {
    const found: Found[] = [];
    let previous = "";
    let parent = "";
    for (const path of paths.sort()) {
      if (path === previous) continue;
      previous = path;
      if (parent !== parentOf(path)) {
        if (!view.directory(parentOf(path))) continue;
        parent = parentOf(path);
      }
      const known = this.#known.get(path);
      if (known?.stamp && !changed.has(known)) found.push({ path, size: known.size, from: known });
      else if (isSafePath(path)) {
        if (pace.due) await pace.rest();
        const stats = view.at(path);
        if (stats?.isFile() || stats?.isSymbolicLink())
          found.push({ path, size: stats.size, from: stats });
      }
    }
    return found;
  }

  /**
   * Whether the files are together as large as their blobs. Git's index has the id of a file without
   * the carriage returns that it adds, so then it has added none.
   */
  async #addUp(files: Map<string, KnownFile>, trees: TreeWriter, pace: Pace): Promise<boolean> {
    const all = [...files.values()];
    const { bytes } = await this.#storage.extents.of(await trees.write(all, pace), pace);
    return bytes === all.reduce((sum, { size }) => sum + size, 0);
  }

  async #changedSinceLast(pace: Pace): Promise<Set<KnownFile>> {
    const changed = new Set<KnownFile>();
    let count = 0;
    for (const file of this.#known.values()) {
      if (++count % 64 === 0 && pace.due) await pace.rest();
      const stats = statIfAllowed(onDisk(this.#root, file.path));
      if (!stats || !stillHolds(file.stamp, stats)) changed.add(file);
    }
    return changed;
  }

  /** Stores a file, and returns its id. Undefined if it is gone, and null if this user may not read it. */
  async #read(path: string, stats: Stats, maxBytes: number, pace: Pace) {
    const { objects } = this.#storage;
    const at = onDisk(this.#root, path);
    const denied = (error: unknown) => {
      const { path: failed = "" } = error as NodeJS.ErrnoException;
      if (!isDenied(error) || failed.startsWith(this.#storage.directory)) throw error;
      return null;
    };
    if (stats.size >= streamedBytes)
      return storeLargeFile(objects, at, maxBytes, pace).catch(denied);
    const content = await contentOf(at, stats).catch(denied);
    return content && objects.write("blob", content);
  }
}

/** The permissions of the root, and of each directory that holds one of `paths`. */
function directoriesOf(paths: Iterable<string>, view: DirectoryView): Map<string, number> {
  const directories = new Map<string, number>();
  const note = (path: string) => {
    const stats = !directories.has(path) && view.directory(path);
    if (!stats) return;
    directories.set(path, stats.mode & 0o777);
    note(parentOf(path));
  };
  note("");
  for (const path of paths) note(parentOf(path));
  return directories;
}
