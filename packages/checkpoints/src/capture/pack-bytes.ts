import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { open, truncate } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import type { Pack } from "@farhand/core/workdirs";
import { largeBytes } from "../limits.ts";

// A pack's bytes are a git pack, its index, and the index's length in four bytes; or else one frame
// of a checkpoint log.

export const trailerBytes = 4;

/** The bytes from offset `from` of the pack that a git pack and its `index` make, or a frame alone. */
export async function* bytesOf(
  path: string,
  index: string | undefined,
  from: number,
  signal?: AbortSignal,
) {
  // Both are opened at once, so that a sweep cannot take the second away.
  await using first = await open(path);
  await using second = index === undefined ? undefined : await open(index);
  let [start, size] = [from, 0];
  for (const file of second ? [first, second] : [first]) {
    ({ size } = await file.stat());
    for (let position = start; position < size;) {
      signal?.throwIfAborted();
      const room = Buffer.allocUnsafe(Math.min(largeBytes, size - position));
      const { bytesRead } = await file.read(room, { position });
      if (bytesRead === 0) return;
      position += bytesRead;
      yield room.subarray(0, bytesRead);
    }
    start = Math.max(0, start - size);
  }
  if (!second || start >= trailerBytes) return;
  const trailer = Buffer.alloc(trailerBytes);
  trailer.writeUInt32BE(size);
  yield trailer.subarray(start);
}

export async function measure(bytes: AsyncIterable<Uint8Array>): Promise<Pack> {
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of bytes) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { id: hash.digest("hex"), size };
}

/** Of the pack's bytes at `path`: whether they are a frame, or else the length of their git pack. */
export async function layoutOf(path: string): Promise<"frame" | "malformed" | { length: number }> {
  await using file = await open(path);
  const end = (await file.stat()).size - trailerBytes;
  const [start, trailer] = [Buffer.alloc(4), Buffer.alloc(trailerBytes)];
  await file.read(start, { position: 0 });
  if (String(start) !== "PACK") return "frame";
  await file.read(trailer, { position: end });
  const length = end - trailer.readUInt32BE();
  return length > 0 && length < end ? { length } : "malformed";
}

/** Leaves the git pack, of `length` bytes, at `path`, and moves its index to the new file `index`. */
export async function splitIndex(path: string, { size }: Pack, length: number, index: string) {
  const range = { start: length, end: size - trailerBytes - 1, highWaterMark: largeBytes };
  await pipeline(createReadStream(path, range), createWriteStream(index));
  await truncate(path, length);
}
