import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  read,
  readlinkSync,
  readSync,
  type Stats,
} from "node:fs";
import { promisify } from "node:util";
import { FarhandError } from "@farhand/core";
import { checkpointLimits, sizeText } from "./limits.ts";
import { largeBytes } from "./objects.ts";
import type { Pace } from "./pace.ts";
import { isDenied, isGone, isSafePath, lookIfAllowed, onDisk, parentOf, toText } from "./paths.ts";
import { type Stamp, stampOf, stillHolds } from "./stamp.ts";
import type { WorkingFile } from "./permissions.ts";
import { modes } from "./trees.ts";
import type { Vault } from "./vault.ts";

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

/** A file's bytes or a symlink's target. Nothing if it is no longer what `stats` saw. */
export async function contentOf(path: string | Buffer, stats: Stats): Promise<Buffer | undefined> {
  let file: number | undefined;
  try {
    if (stats.isSymbolicLink()) return readlinkSync(path, "buffer");
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const now = fstatSync(file);
    if (!now.isFile()) return undefined;
    // A file that has since grown large is cut here, and read whole the next time.
    const content = Buffer.allocUnsafe(Math.min(now.size, stats.size * 2 + largeBytes));
    const length =
      content.length < largeBytes
        ? readSync(file, content)
        : (await promisify(read)(file, content, 0, content.length, 0)).bytesRead;
    return content.subarray(0, length);
  } catch (error) {
    if (isGone(error)) return undefined;
    throw error;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Copies the files of one working directory into the vault, reading only those that changed. */
export class WorkingFiles {
  readonly #vault: Vault;
  readonly #root: string;
  #known = new Map<string, Known>();

  constructor(vault: Vault, root: string) {
    this.#vault = vault;
    this.#root = root;
  }

  /** The files among `listing`, in order. Those seen before are looked at while it is awaited. */
  async store(listing: Promise<string[]>, pace: Pace): Promise<Stored> {
    const lookedAt = Date.now();
    const [paths, changed] = await Promise.all([listing, this.#changedSinceLast(pace)]);
    const unreadable = new Set<string>();
    const look = (path: string) => {
      const stats = lookIfAllowed(onDisk(this.#root, path));
      if (stats === null) unreadable.add(`${parentOf(path)}/`);
      return stats;
    };
    const real = new Map<string, Stats | false>();
    // A tracked path may now lead through a symlink, to files that are not the directory's.
    const isReal = (path: string): Stats | false => {
      if (!real.has(path)) {
        const stats = (path === "" || isReal(parentOf(path))) && look(path);
        real.set(path, !!stats && stats.isDirectory() && stats);
      }
      return real.get(path) ?? false;
    };

    const found: { path: string; size: number; from: Known | Stats }[] = [];
    let previous = "";
    let parent = "";
    for (const path of paths.sort()) {
      if (path === previous) continue;
      previous = path;
      if (parent !== parentOf(path)) {
        if (!isReal(parentOf(path))) continue;
        parent = parentOf(path);
      }
      const known = this.#known.get(path);
      if (known?.stamp && !changed.has(known))
        found.push({ path, size: known.stamp.size, from: known });
      else if (isSafePath(path)) {
        if (pace.due) await pace.rest();
        const stats = look(path);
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
      const stats = !directories.has(path) && isReal(path);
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
      const stats = lookIfAllowed(onDisk(this.#root, file.path));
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
    const id = await this.#vault.objects.write("blob", content);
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
    const tooLarge = bytes > this.#vault.maxBytes;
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
    throw new FarhandError(
      "limit_exceeded",
      `${this.#root} holds ${amount(weigh(files))}, and a checkpoint takes at most ${amount(tooLarge ? this.#vault.maxBytes : checkpointLimits.entries)}. ` +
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
