import { hash } from "node:crypto";
import { type BigIntStats, readFileSync, writeFileSync } from "node:fs";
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

/**
 * Tells git that these files are, or are not, as the index has them. The index must be of version 2
 * or 3, as git writes it by default.
 */
export function setIndexStats(
  path: string,
  files: Map<string, { stats: BigIntStats; modified: boolean }>,
): void {
  const index = readFileSync(path);
  let at = 12;
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flags = index.readUInt16BE(at + 60);
    const start = at + (flags & 0x4000 ? 64 : 62);
    const end = index.indexOf(0, start);
    const file = files.get(index.toString("latin1", start, end));
    if (file) {
      const { ctimeNs, mtimeNs, dev, ino, uid, gid, size } = file.stats;
      const mode = BigInt(index.readUInt32BE(at + 24));
      const times = [ctimeNs, mtimeNs].flatMap((time) => [time / billion, time % billion]);
      // Git takes a file of another size for modified, without running its filter.
      const fields = [...times, dev, ino, mode, uid, gid, file.modified ? 0xffff_ffffn : size];
      for (const [place, value] of fields.entries())
        index.writeUInt32BE(Number(BigInt.asUintN(32, value)), at + 4 * place);
    }
    at += (end - at + 8) & ~7;
  }
  hash("sha1", index.subarray(0, -20), "buffer").copy(index, index.length - 20);
  writeFileSync(path, index);
}
