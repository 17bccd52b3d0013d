import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { FarhandError } from "@farhand/core";
import { isGone } from "../disk/files.ts";
import { overLimit } from "../errors.ts";
import { blobId, type Objects } from "../git/objects.ts";
import { largeBytes, sizeText } from "../limits.ts";
import type { Pace } from "../pace.ts";

/** A file of this size or more is never held in memory whole. */
export const streamedBytes = 8 * 1024 * 1024;

/**
 * Stores a file in chunks, and returns its id. Undefined if it is no longer a file. It throws if the
 * file is new to `objects` and larger than `maxBytes`.
 */
export async function storeLargeFile(
  objects: Objects,
  path: string | Buffer,
  maxBytes: number,
  { signal }: Pace,
): Promise<string | undefined> {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  await using file = await open(path, flags).catch((error: unknown) => {
    if (!isGone(error)) throw error;
    return undefined;
  });
  const stats = await file?.stat();
  if (!file || !stats?.isFile()) return undefined;
  const { size } = stats;
  const chunks = () => chunksOf(file, String(path), size, signal);
  const id = await blobId(size, chunks());
  if (objects.has(id)) return id;
  if (size <= maxBytes) return await objects.writeBlob(size, chunks());
  throw overLimit(
    `${String(path)} is ${sizeText(size)}, and a checkpoint takes a new or changed file of at most ${sizeText(maxBytes)}. Add it to .gitignore.`,
  );
}

async function* chunksOf(file: FileHandle, name: string, size: number, signal?: AbortSignal) {
  for (let position = 0; position < size;) {
    signal?.throwIfAborted();
    const room = Buffer.allocUnsafe(Math.min(largeBytes, size - position));
    const { bytesRead } = await file.read(room, { position });
    if (bytesRead === 0)
      throw new FarhandError("conflict", `${name} shrank while it was being read. Try again.`);
    position += bytesRead;
    yield room.subarray(0, bytesRead);
  }
}
