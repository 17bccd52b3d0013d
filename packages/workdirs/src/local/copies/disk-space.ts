import { statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { FarhandError, messageOf } from "@farhand/core";
import type { CopyRequest } from "@farhand/core/workdirs";

const MiB = 2 ** 20;
/** Files take about this many times the bytes of their packs, with a copy of those. */
const growth = 8;

/** Whether the disk of `directory` would still have 1 GiB free with one more copy of the project. */
export async function hasRoomToSpare(directory: string, { bases }: CopyRequest): Promise<boolean> {
  const packed = bases[0]?.packs.reduce((sum, { size }) => sum + size, 0) ?? 0;
  return (await freeBytes(directory)) >= 1024 * MiB + growth * packed;
}

/** What to throw in place of `cause`, if that came of a full disk under one of `directories`. */
export async function asFullDisk(
  cause: unknown,
  directories: string[],
): Promise<FarhandError | undefined> {
  const text = messageOf(cause);
  const isSaid = /\b(ENOSPC|EDQUOT)\b|No space left on device|Disk quota exceeded/.test(text);
  const free = await Promise.all(directories.map(freeBytes));
  const least = Math.min(...free);
  // Git often says only that it was unable to write a file.
  if (!isSaid && !(least < 4 * MiB && /\bgit \S+ failed\b/.test(text))) return undefined;
  const message = `The disk that holds ${directories[free.indexOf(least)]} has no room for the chat's copy. Free some space there, as with \`farhand rm\` of old chats, or use another disk: see docs/copies.md.`;
  return new FarhandError("runtime_failed", message, { cause });
}

/** `directory` need not exist yet. Infinite if the system does not say. */
async function freeBytes(directory: string): Promise<number> {
  const stats = await statfs(directory).catch(() => undefined);
  if (stats) return stats.blocks > 0 ? stats.bavail * stats.bsize : Infinity;
  return dirname(directory) === directory ? Infinity : freeBytes(dirname(directory));
}
