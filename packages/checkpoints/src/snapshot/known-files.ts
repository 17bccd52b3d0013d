import { readText, replaceFile } from "../disk/files.ts";
import type { Stamp } from "../disk/stamp.ts";
import { modes } from "../git/trees.ts";
import type { WorkingFile } from "../storage/permissions.ts";

// A command that captures a project is often a new process. With a note of what the last one read,
// it has only to look at each file's times.

/** A file as it was when it was stored. */
export interface KnownFile extends WorkingFile {
  size: number;
  /** Absent if a later edit might leave no trace. */
  stamp: Stamp | undefined;
}

export function knownFile(path: string, id: string, stats: Stamp, stamp: Stamp | undefined) {
  const isLink = (stats.mode & 0o170000) === 0o120000;
  const mode = isLink ? modes.symlink : stats.mode & 0o100 ? modes.executable : modes.file;
  return { path, mode, id, permissions: stats.mode & 0o777, size: stats.size, stamp };
}

type Row = [
  path: string,
  id: string,
  ctime: number,
  mtime: number,
  size: number,
  ino: number,
  mode: number,
];

export function writeKnownFiles(notePath: string, files: Iterable<KnownFile>): void {
  const rows: Row[] = [];
  for (const { path, id, stamp: it } of files)
    if (it) rows.push([path, id, it.ctimeMs, it.mtimeMs, it.size, it.ino, it.mode]);
  replaceFile(notePath, JSON.stringify(rows));
}

/** Empty if there is no note, or a power failure has spoilt it. */
export function readKnownFiles(notePath: string): Map<string, KnownFile> {
  const files = new Map<string, KnownFile>();
  try {
    for (const [path, id, ctimeMs, mtimeMs, size, ino, mode] of JSON.parse(
      readText(notePath) || "[]",
    ) as Row[]) {
      const stamp = { ctimeMs, mtimeMs, size, ino, mode };
      files.set(path, knownFile(path, id, stamp, stamp));
    }
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  return files;
}
