import { constants, type FileHandle, open } from "node:fs/promises";
import { FarhandError, messageOf } from "@farhand/core";
import { errno, hasErrno } from "./errno.ts";
import { confine } from "./roots.ts";

const { O_NOCTTY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY } = constants;

/**
 * Opens a path that `confine` gave. It never waits for the other end of a FIFO, nor follows a link
 * that was put there since the check.
 */
export async function openRegularFile(
  real: string,
  flags = O_RDONLY,
  mode?: number,
): Promise<FileHandle> {
  // Windows lacks these three flags, and `undefined` counts as 0 here.
  const file = await open(real, flags | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY, mode);
  try {
    const stats = await file.stat();
    if (stats.isFile()) return file;
    throw stats.isDirectory() ? errno("EISDIR", real) : errno("EINVAL", real, "not a regular file");
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** The bytes of a regular file inside `roots`, of any size. */
export async function* readInside(
  path: string,
  roots: readonly string[],
  signal: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const opening = confine(path, roots).then((real) => openRegularFile(real));
  await using file = await opening.catch((cause: unknown) => {
    if (hasErrno(cause, "ENOENT")) throw new FarhandError("not_found", `There is no file ${path}.`);
    const code = hasErrno(cause, "EACCES") ? "forbidden" : "invalid_input";
    throw new FarhandError(code, `The file cannot be read: ${messageOf(cause)}`, { cause });
  });
  yield* file.createReadStream({ autoClose: false, highWaterMark: 1024 * 1024, signal });
}
