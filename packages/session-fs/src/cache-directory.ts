import { hash } from "node:crypto";
import * as fs from "node:fs";
import { mkdir, open, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { StoredEntry } from "@farhand/core/store";
import { readRange } from "./read-range.ts";

/** The mark is the only record of which blob is which file, so a cache without one is useless. */
interface Mark {
  entries: StoredEntry[];
  /** Covers the version, the entries and the state of each blob on disk. */
  seal: string;
}

/**
 * A directory of numbered files ("blobs"), and the mark that vouches for them. No name from a
 * session reaches the disk, so none can leave the directory or collide with another there.
 * No descriptor stays open between calls.
 */
export class CacheDirectory {
  readonly #path: string;
  readonly #markPath: string;
  readonly #unsynced = new Set<number>();

  constructor(path: string) {
    this.#path = path;
    this.#markPath = join(path, "clean.json");
  }

  async wipe(): Promise<void> {
    await rm(this.#path, { recursive: true, force: true });
    await mkdir(this.#path, { recursive: true, mode: 0o700 });
  }

  async read(blob: number, offset: number, length: number): Promise<Uint8Array> {
    await using file = await open(this.#blobPath(blob));
    const data = await readRange(file, offset, length);
    if (data.length < length) throw new Error("a file is shorter than it was left");
    return data;
  }

  /** `oldSize` is undefined for a new blob. A blob that is not as it was left is an error. */
  writeSync(
    blob: number,
    oldSize: number | undefined,
    { offset, data, size }: { offset: number; data: Uint8Array; size: number },
  ): void {
    const fd = fs.openSync(this.#blobPath(blob), oldSize === undefined ? "wx" : "r+", 0o600);
    try {
      if (fs.fstatSync(fd).size !== (oldSize ?? 0)) throw new Error("a file has changed in size");
      this.#unsynced.add(blob);
      for (let done = 0; done < data.length;) {
        done += fs.writeSync(fd, data, done, data.length - done, offset + done);
      }
      if (size < Math.max(oldSize ?? 0, offset + data.length)) fs.ftruncateSync(fd, size);
    } finally {
      fs.closeSync(fd);
    }
  }

  removeSync(blob: number): void {
    this.#unsynced.delete(blob);
    fs.unlinkSync(this.#blobPath(blob));
  }

  /** Vouches that the blobs hold `entries` as of `version`. Throws if they do not. */
  async markClean(version: string, entries: StoredEntry[]): Promise<void> {
    // Every blob must survive a loss of power. The mark need not: its loss costs only a rebuild.
    for (const blob of this.#unsynced) {
      await using file = await open(this.#blobPath(blob), "r+");
      await file.sync();
    }
    this.#unsynced.clear();
    await this.#syncNames();
    const mark: Mark = { entries, seal: await this.#sealOf(version, entries) };
    await writeFile(this.#markPath, JSON.stringify(mark), { mode: 0o600 });
  }

  /** Removes the mark for good. Returns its entries if it was made for `version` and still holds. */
  async takeCleanMark(version: string): Promise<StoredEntry[] | undefined> {
    try {
      const text = await readFile(this.#markPath, "utf8");
      await rm(this.#markPath);
      await this.#syncNames();
      // The seal stands in for a schema: only what `markClean` wrote can match it.
      const { entries, seal } = JSON.parse(text) as Mark;
      return seal === (await this.#sealOf(version, entries)) ? entries : undefined;
    } catch {
      return undefined;
    }
  }

  async #sealOf(version: string, entries: StoredEntry[]): Promise<string> {
    const stamps: string[] = [];
    for (const { inode, path, size } of entries.filter(({ kind }) => kind === "file")) {
      const found = await stat(this.#blobPath(inode), { bigint: true });
      if (found.size !== BigInt(size)) throw new Error(`${path} has changed in size`);
      stamps.push(`${found.mtimeNs}/${found.ctimeNs}`);
    }
    return hash("sha256", JSON.stringify(["format 1", version, entries, stamps]));
  }

  async #syncNames(): Promise<void> {
    // Windows cannot sync a directory; NTFS journals its names.
    if (process.platform === "win32") return;
    await using directory = await open(this.#path);
    await directory.sync();
  }

  #blobPath(blob: number): string {
    return join(this.#path, String(blob));
  }
}
