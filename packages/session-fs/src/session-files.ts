import { limits } from "@farhand/core";
import type { FileChange, FileEntry } from "@farhand/core/store";

/** One session's files, wherever they are kept. A provider never overlaps `read` and `apply`. */
export interface SessionFiles {
  /** Held in memory, so that no fault can be mistaken for a missing file. */
  readonly entries: ReadonlyMap<string, FileEntry>;
  /** While true, a provider reports success for every write and makes none. */
  readonly frozen: boolean;
  /** Exactly `length` bytes, all of them within the file. Never throws `ENOENT`. */
  read(path: string, offset: number, length: number): Promise<Uint8Array>;
  /** Applies the changes of one operation as one. Refuses whatever a store would refuse. */
  apply(changes: FileChange[]): Promise<void>;
}

/** The changes that put `data` at `offset` and cut off what follows it, though not below `kept`. */
export function writeChanges(
  path: string,
  offset: number,
  data: Uint8Array,
  kept = 0,
): FileChange[] {
  const changes: FileChange[] = [];
  for (let start = 0; start === 0 || start < data.length; start += limits.fileChangeBytes) {
    // A copy: the changes may be held for long after the caller has reused its buffer.
    const piece = new Uint8Array(data.subarray(start, start + limits.fileChangeBytes));
    const size = Math.max(kept, offset + start + piece.length);
    changes.push({ op: "write", path, offset: offset + start, data: piece, size });
  }
  return changes;
}
