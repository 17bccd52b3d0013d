import { FarhandError, parseOrThrow } from "../support/error.ts";
import { type FileEntry, filePathSchema } from "./file-change.ts";
import { checkCounts } from "./store-rules.ts";

/** Every chunk of a file but the last has this size. It is part of each store's format. */
export const chunkBytes = 32 * 1024;

export function chunkCount(size: number): number {
  return Math.ceil(size / chunkBytes);
}

/** The net effect of one commit on one chunk. */
export class ChunkEdit {
  readonly inode: number;
  readonly index: number;
  readonly #storedLength: number;
  readonly #patches: { at: number; data: Uint8Array }[] = [];
  /** No stored byte from here on survives. */
  #kept: number;
  #length: number;

  constructor(inode: number, index: number, storedLength: number) {
    this.inode = inode;
    this.index = index;
    this.#storedLength = this.#kept = this.#length = storedLength;
  }

  put(at: number, data: Uint8Array): void {
    this.#patches.push({ at, data });
    if (at + data.length >= this.#kept) this.#kept = Math.min(this.#kept, at);
    this.#length = Math.max(this.#length, at + data.length);
  }

  cut(length: number): void {
    this.#length = length;
    this.#kept = Math.min(this.#kept, length);
  }

  /** Whether `apply` needs the stored chunk. */
  get needsStored(): boolean {
    return this.#kept > 0;
  }

  /** The chunk's new bytes, which share no memory with the old ones or with the commit. */
  apply(stored: Uint8Array = new Uint8Array()): Uint8Array {
    const bytes = new Uint8Array(this.#length);
    bytes.set(stored.subarray(0, this.#kept));
    for (const { at, data } of this.#patches) {
      if (at < bytes.length) bytes.set(data.subarray(0, bytes.length - at), at);
    }
    return bytes;
  }

  /** The added bytes, if the edit only extends a stored chunk: a store need not fetch that one. */
  appended(): Uint8Array | undefined {
    const end = this.#storedLength;
    const isAppend = end > 0 && this.#kept === end && this.#patches.every(({ at }) => at >= end);
    return isAppend ? this.apply().subarray(end) : undefined;
  }
}

/** Throws unless the arguments of `Store.readFile` are fit for a query. */
export function checkRead(path: string, offset: number, length: number): void {
  parseOrThrow(filePathSchema, path, "The path");
  checkCounts({ offset, length });
}

export function fileNotFound(path: string): FarhandError {
  return new FarhandError("not_found", `There is no session file "${path}".`);
}

/** Collects the answer to `Store.readFile`. Add the chunks from `first` up to, not with, `end`. */
export class FileRead {
  readonly bytes: Uint8Array;
  readonly first: number;
  readonly end: number;
  readonly #offset: number;

  constructor(file: FileEntry, offset: number, length: number) {
    this.bytes = new Uint8Array(Math.max(0, Math.min(length, file.size - offset)));
    this.first = Math.floor(offset / chunkBytes);
    this.end = this.bytes.length > 0 ? chunkCount(offset + this.bytes.length) : this.first;
    this.#offset = offset;
  }

  add(index: number, chunk: Uint8Array): void {
    const at = index * chunkBytes - this.#offset;
    this.bytes.set(chunk.subarray(Math.max(0, -at), this.bytes.length - at), Math.max(0, at));
  }
}
