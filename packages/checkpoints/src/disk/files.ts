import { randomUUID } from "node:crypto";
import {
  type BigIntStats,
  closeSync,
  constants,
  fstatSync,
  linkSync,
  lstatSync,
  openSync,
  read,
  readFileSync,
  readlinkSync,
  readSync,
  renameSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { promisify } from "node:util";
import type { z } from "zod";
import { largeBytes } from "../limits.ts";

/** Whether `error` says that a path is gone, or is no longer the kind of thing that it was. */
export function isGone(error: unknown): boolean {
  const { code = "" } = error as NodeJS.ErrnoException;
  return ["ENOENT", "ENOTDIR", "EISDIR", "ELOOP", "EINVAL"].includes(code);
}

export function isDenied(error: unknown): boolean {
  const { code = "" } = error as NodeJS.ErrnoException;
  return ["EACCES", "EPERM"].includes(code);
}

/** Runs `task`. Undefined if it throws an error that `isExpected`. */
export function unless<T>(isExpected: (error: unknown) => boolean, task: () => T): T | undefined {
  try {
    return task();
  } catch (error) {
    if (isExpected(error)) return undefined;
    throw error;
  }
}

export function statOf(path: string | Buffer, follow = false): Stats | undefined {
  return unless(isGone, () => (follow ? statSync : lstatSync)(path, { throwIfNoEntry: false }));
}

/** As `statOf`, but null if a directory on the way is closed to this user. */
export function statIfAllowed(path: string | Buffer): Stats | undefined | null {
  try {
    return statOf(path);
  } catch (error) {
    if (isDenied(error)) return null;
    throw error;
  }
}

/** With times in nanoseconds. Undefined if the path is gone, or closed to this user. */
export function exactStats(path: string | Buffer): BigIntStats | undefined {
  return unless(isDenied, () => unless(isGone, () => lstatSync(path, { bigint: true })));
}

/** A file's bytes or a symlink's target. Undefined if it is no longer what `stats` saw. */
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

/** The text of a regular file, or "" if there is none. */
export function readText(path: string): string {
  return statOf(path, true)?.isFile() ? readFileSync(path, "utf8") : "";
}

/** Undefined if there is no such file. */
export function readJson<T>(path: string, schema: z.ZodType<T>): T | undefined {
  const text = readText(path);
  return text ? schema.parse(JSON.parse(text)) : undefined;
}

/** Readers, and a run after a kill, see the old text or the new, never a part. */
export function replaceFile(path: string, text: string): void {
  const temporary = `${path}.${randomUUID()}.lock`;
  writeFileSync(temporary, text);
  renameSync(temporary, path);
}

/** Gives a file that will never change a second name. Across file systems, that is a copy. */
export async function linkOrCopy(path: string, target: string): Promise<void> {
  try {
    linkSync(path, target);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return;
    const temporary = `${target}.${randomUUID()}.lock`;
    await copyFile(path, temporary, constants.COPYFILE_FICLONE);
    renameSync(temporary, target);
  }
}

export function replaceIfChanged(path: string, text: string): void {
  if (text !== readText(path)) replaceFile(path, text);
}
