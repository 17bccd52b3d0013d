import type { FileHandle } from "node:fs/promises";

/** Up to `length` bytes: fewer only at the end of the file. */
export async function readRange(file: FileHandle, offset: number, length: number): Promise<Buffer> {
  const buffer = Buffer.alloc(length);
  let filled = 0;
  while (filled < length) {
    const { bytesRead } = await file.read(buffer, filled, length - filled, offset + filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return buffer.subarray(0, filled);
}

/** How many of the `length` bytes at `offset` a file of `size` bytes has. */
export function bytesAvailable(size: number, offset: number, length: number): number {
  return Math.max(0, Math.min(length, size - offset));
}
