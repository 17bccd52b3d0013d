import type { Stats } from "node:fs";
import { statOf } from "./files.ts";

/** What shows that a file has not changed since it was read. */
export type Stamp = Pick<Stats, "ctimeMs" | "mtimeMs" | "size" | "ino" | "mode">;

/**
 * Undefined for a file that changed shortly before `lookedAt`: another edit within the same tick of
 * the file system's clock would leave no trace.
 */
export function stampOf(stats: Stats, lookedAt: number): Stamp | undefined {
  const { ctimeMs, mtimeMs, size, ino, mode } = stats;
  const tickMs = mtimeMs % 1000 === 0 ? 2050 : 50;
  return Math.max(ctimeMs, mtimeMs) < lookedAt - tickMs
    ? { ctimeMs, mtimeMs, size, ino, mode }
    : undefined;
}

/** Equal for as long as the files at `paths`, and `more`, stay the same. Undefined if it is too soon to tell. */
export function keyOfFiles(paths: string[], more = ""): string | undefined {
  const lookedAt = Date.now();
  const stamps = paths.map((path) => {
    const stats = statOf(path);
    return stats ? stampOf(stats, lookedAt) : null;
  });
  return stamps.includes(undefined) ? undefined : JSON.stringify([paths, stamps, more]);
}

export function stillHolds(stamp: Stamp | undefined, stats: Stamp): boolean {
  return (
    stamp?.ctimeMs === stats.ctimeMs &&
    stamp.mtimeMs === stats.mtimeMs &&
    stamp.size === stats.size &&
    stamp.ino === stats.ino &&
    stamp.mode === stats.mode
  );
}
