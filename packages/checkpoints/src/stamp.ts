import type { Stats } from "node:fs";
import { look } from "./paths.ts";

/** What shows that a file has not changed since it was read. */
export type Stamp = Pick<Stats, "ctimeMs" | "mtimeMs" | "size" | "ino" | "mode">;

/**
 * Nothing for a file that changed shortly before `lookedAt`: another edit within the same tick of
 * the file system's clock would leave no trace.
 */
export function stampOf(stats: Stats, lookedAt: number): Stamp | undefined {
  const { ctimeMs, mtimeMs, size, ino, mode } = stats;
  const tickMs = mtimeMs % 1000 === 0 ? 2050 : 50;
  return Math.max(ctimeMs, mtimeMs) < lookedAt - tickMs
    ? { ctimeMs, mtimeMs, size, ino, mode }
    : undefined;
}

/** Equal for as long as the file at `path`, and `more`, stay the same. Nothing if that cannot be told yet. */
export function fileKey(path: string, more = ""): string | undefined {
  const stats = look(path);
  const stamp = stats ? stampOf(stats, Date.now()) : null;
  return stamp === undefined ? undefined : JSON.stringify([stamp, more]);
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
