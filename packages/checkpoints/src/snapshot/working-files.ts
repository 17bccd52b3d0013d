import type { Stats } from "node:fs";
import { DirectoryView } from "../disk/directory-view.ts";
import { contentOf, isDenied, statIfAllowed } from "../disk/files.ts";
import { isSafePath, onDisk, parentOf, toText } from "../disk/paths.ts";
import { type Stamp, stampOf, stillHolds } from "../disk/stamp.ts";
import { overLimit } from "../errors.ts";
import { modes } from "../git/trees.ts";
import { checkpointLimits, sizeText } from "../limits.ts";
import type { Pace } from "../pace.ts";
import type { WorkingFile } from "../storage/permissions.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import type { KnownId } from "./indexed-ids.ts";
import { storeLargeFile, streamedBytes } from "./large-file.ts";

interface Known extends WorkingFile {
  stamp: Stamp | undefined;
}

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
  /** Awaited once the files are known to be within the limits, with the number that may have changed. */
  prepare?: (unread: number) => Promise<KnownId | undefined>;
}

function modeOf(stats: Stats): string {
  if (stats.isSymbolicLink()) return modes.symlink;
  return stats.mode & 0o100 ? modes.executable : modes.file;
}

/** Copies the files of one working directory into the storage, reading only those that changed. */
export class WorkingFiles {
  readonly #storage: CheckpointStorage;
  readonly #root: string;
  #known = new Map<string, Known>();

  constructor(storage: CheckpointStorage, root: string) {
    this.#storage = storage;
    this.#root = root;
  }

  /** The files among `listing`, in order. While that is awaited, it checks the known files for changes. */
  async store(
    listing: string[] | Promise<string[]>,
    pace: Pace,
    { isCapture = false, prepare }: StoreOptions = {},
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

    const found: { path: string; size: number; from: Known | Stats }[] = [];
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
      if (known?.stamp && !changed.has(known))
        found.push({ path, size: known.stamp.size, from: known });
      else if (isSafePath(path)) {
        if (pace.due) await pace.rest();
        const stats = view.at(path);
        if (stats?.isFile() || stats?.isSymbolicLink())
          found.push({ path, size: stats.size, from: stats });
      }
    }
    const storage = this.#storage;
    this.#checkLimits(found, isCapture ? storage.maxProjectBytes : storage.maxTotalBytes);
    const maxFileBytes = isCapture ? checkpointLimits.fileBytes : storage.maxObjectBytes;
    const giant = isCapture && found.find(({ size }) => size > maxFileBytes);
    if (giant)
      throw overLimit(
        `${toText(giant.path)} in ${this.#root} is ${sizeText(giant.size)}, and a capture takes no file over ${sizeText(maxFileBytes)}. Add it to .gitignore.`,
      );
    const knownId = await prepare?.(found.filter(({ from }) => !("stamp" in from)).length);

    const files = new Map<string, Known>();
    for (const { path, from } of found) {
      if ("stamp" in from) {
        files.set(path, from);
        continue;
      }
      if (pace.due) await pace.rest();
      const id = knownId?.(path, from) ?? (await this.#read(path, from, maxFileBytes, pace));
      const [mode, permissions] = [modeOf(from), from.mode & 0o777];
      if (id === null) unreadable.add(path);
      else if (id) files.set(path, { path, mode, id, permissions, stamp: stampOf(from, lookedAt) });
    }
    this.#known = files;
    const directories = new Map<string, number>();
    const note = (path: string) => {
      const stats = !directories.has(path) && view.directory(path);
      if (!stats) return;
      directories.set(path, stats.mode & 0o777);
      note(parentOf(path));
    };
    note("");
    for (const path of files.keys()) note(parentOf(path));
    // A file may have given way to a directory since it was read.
    for (const path of directories.keys()) files.delete(path);
    return { files: [...files.values()], directories, unreadable };
  }

  async #changedSinceLast(pace: Pace): Promise<Set<Known>> {
    const changed = new Set<Known>();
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

  #checkLimits(files: { path: string; size: number }[], maxBytes: number): void {
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    const tooLarge = bytes > maxBytes;
    if (!tooLarge && files.length <= checkpointLimits.entries) return;
    const amount = (value: number) => (tooLarge ? sizeText(value) : `${value} files`);
    const weigh = (group: typeof files) =>
      tooLarge ? group.reduce((sum, { size }) => sum + size, 0) : group.length;
    const largest = [...Map.groupBy(files, ({ path }) => path.split("/", 1)[0]).values()]
      .map((group) => ({ path: commonPath(group.map(({ path }) => path)), weight: weigh(group) }))
      .concat(
        tooLarge
          ? files
              .filter(({ size }) => size > bytes / 10)
              .map(({ path, size }) => ({ path, weight: size }))
          : [],
      )
      .sort((a, b) => b.weight - a.weight)
      .map(({ path, weight }) => `${toText(path)} (${amount(weight)})`);
    throw overLimit(
      `${this.#root} holds ${amount(weigh(files))}, and a checkpoint takes at most ${amount(tooLarge ? maxBytes : checkpointLimits.entries)}. ` +
        `The largest paths are ${[...new Set(largest)].slice(0, 5).join(", ")}. Add what need not travel to .gitignore.`,
    );
  }
}

/** The deepest path that is, or holds, all of `sorted`. */
function commonPath(sorted: string[]): string {
  let path = sorted[0] ?? "";
  while (path && !`${sorted.at(-1)}/`.startsWith(`${path}/`)) path = parentOf(path);
  return path;
}
