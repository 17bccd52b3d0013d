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
  async store(listing: string[] | Promise<string[]>, pace: Pace): Promise<Stored> {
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
    this.#checkLimits(found);

    const files = new Map<string, Known>();
    for (const { path, from } of found) {
      const file = "stamp" in from ? from : await this.#read(path, from, lookedAt, pace);
      if (file === "unreadable") unreadable.add(path);
      else if (file) files.set(path, file);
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

  async #read(
    path: string,
    stats: Stats,
    lookedAt: number,
    pace: Pace,
  ): Promise<Known | "unreadable" | undefined> {
    if (pace.due) await pace.rest();
    const content = await contentOf(onDisk(this.#root, path), stats).catch((error: unknown) => {
      if (!isDenied(error)) throw error;
      return "unreadable" as const;
    });
    if (!content || content === "unreadable") return content;
    const id = await this.#storage.objects.write("blob", content);
    return {
      path,
      mode: modeOf(stats),
      id,
      permissions: stats.mode & 0o777,
      stamp: stampOf(stats, lookedAt),
    };
  }

  #checkLimits(files: { path: string; size: number }[]): void {
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    const tooLarge = bytes > this.#storage.maxBytes;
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
      `${this.#root} holds ${amount(weigh(files))}, and a checkpoint takes at most ${amount(tooLarge ? this.#storage.maxBytes : checkpointLimits.entries)}. ` +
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
