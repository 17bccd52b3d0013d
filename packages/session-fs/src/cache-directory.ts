import * as fs from "node:fs";
import { mkdir, open, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readRange } from "./read-range.ts";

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

  /** Changes whenever the blob does. */
  async fingerprint(blob: number): Promise<{ size: number; stamp: string }> {
    const { size, mtimeNs, ctimeNs } = await stat(this.#blobPath(blob), { bigint: true });
    return { size: Number(size), stamp: `${mtimeNs}/${ctimeNs}` };
  }

  /** Returns once every blob would survive a loss of power. */
  async flush(): Promise<void> {
    for (const blob of this.#unsynced) {
      await using file = await open(this.#blobPath(blob), "r+");
      await file.sync();
    }
    this.#unsynced.clear();
    await this.#syncNames();
  }

  /** Not synced: a mark that is lost or torn costs only a rebuild. */
  async putMark(text: string): Promise<void> {
    await writeFile(this.#markPath, text, { mode: 0o600 });
  }

  /** Reads the mark and removes it for good. Throws if there is none. */
  async takeMark(): Promise<string> {
    const text = await readFile(this.#markPath, "utf8");
    await rm(this.#markPath);
    await this.#syncNames();
    return text;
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
