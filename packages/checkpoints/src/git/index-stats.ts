import { hash } from "node:crypto";
import { type BigIntStats, readFileSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { statOf } from "../disk/files.ts";
import { entriesOf } from "./index-file.ts";
import { git, type GitLocation } from "./run.ts";

// Git takes a file for unmodified, without running its filter, while its size and times are those
// that the index has. No git command compares or sets these without the filter, so this file does.

/** An entry of the index, with what git last saw of its file. */
export interface IndexStat {
  path: string;
  id: string;
  /** As `seconds:nanoseconds`. */
  ctime: string;
  mtime: string;
  size: number;
  /** Marked by `git add -N`. */
  intended: boolean;
}

/** The pathspec of the files that an attribute gives a filter. */
export const filteredFiles = ":(exclude,attr:!filter)";

const record =
  /\d+ (\w+) (\d)\t([^\0]*)\0 +ctime: (\S+)\n +mtime: (\S+)\n.*\n.*\n +size: (\d+)\tflags: (\w+)\n/gy;
const intendedFlag = 0x2000_0000;

/** Those that are not in conflict. `pathspecs` are text. */
export async function readIndexStats(
  location: GitLocation,
  pathspecs: string[],
  signal?: AbortSignal,
) {
  const output = await git(location, ["ls-files", "-z", "--stage", "--debug", "--", ...pathspecs], {
    signal,
  });
  const found: IndexStat[] = [];
  for (const [, id = "", stage, path = "", ctime = "", mtime = "", size, flags] of output.matchAll(
    record,
  )) {
    const intended = (Number(`0x${flags}`) & intendedFlag) !== 0;
    if (stage === "0") found.push({ path, id, ctime, mtime, size: Number(size), intended });
  }
  return found;
}

const billion = 1_000_000_000n;

function timeText(nanoseconds: bigint): string {
  return `${nanoseconds / billion}:${nanoseconds % billion}`;
}

/** Whether the file has not been written since git saw it. */
export function isUnwritten(entry: IndexStat, stats: BigIntStats | undefined): boolean {
  return !!stats && timeText(stats.mtimeNs) === entry.mtime && Number(stats.size) === entry.size;
}

/** Whether git would take the file for unmodified without reading it. */
export function isUntouched(entry: IndexStat, stats: BigIntStats | undefined, index: BigIntStats) {
  return (
    !!stats &&
    isUnwritten(entry, stats) &&
    timeText(stats.ctimeNs) === entry.ctime &&
    stats.mtimeNs < index.mtimeNs
  );
}

/** The size that marks a file as modified. Git takes a file of another size for that, without reading it. */
const modifiedSize = 0xffff_ffff;

/**
 * Tells git that these files are, or are not, as the index has them. The index must be of version 2
 * or 3, as git writes it by default.
 */
export function setIndexStats(
  path: string,
  files: Map<string, { stats: BigIntStats; modified: boolean }>,
): void {
  const index = readFileSync(path);
  for (const [name, at] of entriesOf(index)) {
    const file = files.get(name);
    if (!file) continue;
    const { ctimeNs, mtimeNs, dev, ino, uid, gid, size } = file.stats;
    const mode = BigInt(index.readUInt32BE(at + 24));
    const times = [ctimeNs, mtimeNs].flatMap((time) => [time / billion, time % billion]);
    const fields = [
      ...times,
      dev,
      ino,
      mode,
      uid,
      gid,
      file.modified ? BigInt(modifiedSize) : size,
    ];
    for (const [place, value] of fields.entries())
      index.writeUInt32BE(Number(BigInt.asUintN(32, value)), at + 4 * place);
  }
  writeFileSync(path, withChecksum(index));
}

/**
 * Has git compare these files by their content, unless they are marked as modified. A file that only
 * got other line endings would else look modified by its size. An index of version 4 stays as it is.
 */
export function forgetSizes(path: string, files: Set<string>): void {
  const stats = files.size > 0 && statOf(path);
  const index = stats && readFileSync(path);
  if (!index || index.length < 32 || index.readUInt32BE(4) > 3) return;
  for (const [name, at] of entriesOf(index))
    if (files.has(name) && index.readUInt32BE(at + 36) !== modifiedSize)
      index.writeUInt32BE(0, at + 36);
  const draft = `${path}.farhand`;
  writeFileSync(draft, withChecksum(index));
  // By the index's own time, git knows which files it saw too soon after they were written.
  utimesSync(draft, stats.atime, stats.mtimeMs / 1000);
  renameSync(draft, path);
}

function withChecksum(index: Buffer): Buffer {
  hash("sha1", index.subarray(0, -20), "buffer").copy(index, index.length - 20);
  return index;
}
