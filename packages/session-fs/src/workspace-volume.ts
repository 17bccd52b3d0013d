import { isUtf8 } from "node:buffer";
import * as fs from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { limits } from "@farhand/core";
import { confine, confineEntry, errno, ignoreMissing, openRegularFile } from "@farhand/workdirs";
import type { ByteRange, DirectoryEntry, FileInfo } from "./provider.ts";
import { bytesAvailable, readRange } from "./read-range.ts";
import type { Volume } from "./volume.ts";

const { O_APPEND, O_CREAT, O_WRONLY } = fs.constants;

/** The real disk, inside `roots`. Each operation acts on the very path that was checked. */
export class WorkspaceVolume implements Volume {
  readonly #roots: readonly string[];

  constructor(roots: readonly string[]) {
    this.#roots = roots;
  }

  async stat(path: string): Promise<FileInfo> {
    const stats = await fs.stat(await confine(path, this.#roots));
    return {
      isFile: stats.isFile(),
      isDirectory: stats.isDirectory(),
      size: stats.size,
      mtime: stats.mtime.toISOString(),
      birthtime: stats.birthtime.toISOString(),
    };
  }

  async list(path: string): Promise<DirectoryEntry[]> {
    const directory = await confine(path, this.#roots);
    const entries: DirectoryEntry[] = [];
    for (const entry of await fs.readdir(directory, { withFileTypes: true })) {
      // A link that dangles or leads out is listed as a file, which tells nothing of its target.
      const isDirectory = entry.isSymbolicLink()
        ? (await this.stat(join(directory, entry.name)).catch(() => undefined))?.isDirectory
        : entry.isDirectory();
      entries.push({ name: entry.name, type: isDirectory ? "directory" : "file" });
    }
    return entries;
  }

  async read(path: string, offset = 0, length = Infinity): Promise<ByteRange> {
    await using file = await openRegularFile(await confine(path, this.#roots));
    const { size } = await file.stat();
    const wanted = bytesAvailable(size, offset, length);
    if (wanted > limits.messageBytes) {
      throw errno("EFBIG", path, `cannot read more than ${limits.messageBytes} bytes at once`);
    }
    return { content: await readRange(file, offset, wanted), byteLength: size };
  }

  /** Writes in place, so that the file keeps its mode, its owner and its hard links. */
  async write(path: string, data: Uint8Array, how: "replace" | "append", mode?: number) {
    const real = await confine(path, this.#roots);
    await fs.mkdir(dirname(real), { recursive: true });
    const flags = O_WRONLY | O_CREAT | (how === "append" ? O_APPEND : 0);
    await using file = await openRegularFile(real, flags, mode);
    if (how === "append") return await file.writeFile(data);
    // Growth goes first, so that a full disk refuses it while the old content is still whole.
    const { size } = await file.stat();
    try {
      for (let at = size; at < data.length;) {
        at += (await file.write(data, at, data.length - at, at)).bytesWritten;
      }
    } catch (error) {
      await file.truncate(size);
      throw error;
    }
    await file.writeFile(data.subarray(0, size));
    await file.truncate(data.length);
  }

  async mkdir(path: string, recursive: boolean, mode?: number): Promise<void> {
    await fs.mkdir(await confine(path, this.#roots), { recursive, mode });
  }

  async remove(path: string, recursive: boolean, force: boolean): Promise<void> {
    await fs.rm(await confineEntry(path, this.#roots), { recursive, force });
  }

  async rename(path: string, to: string): Promise<void> {
    const source = await confineEntry(path, this.#roots);
    const target = await confineEntry(to, this.#roots);
    // A rename that is bound to fail should leave no new parents behind.
    await fs.lstat(source);
    if (target.startsWith(source + sep)) throw errno("EINVAL", to, "cannot move it into itself");
    await fs.mkdir(dirname(target), { recursive: true });
    await fs.rename(source, target);
  }

  /**
   * The runtime edits a provider's file by reading it as text and writing all of it back. In a file
   * that is not UTF-8, that would turn every other byte above 127 into U+FFFD for good.
   */
  async refuseLossyEdit(path: string, text: string): Promise<void> {
    if (!text.includes("\uFFFD")) return;
    const before = await this.read(path).catch(ignoreMissing);
    if (before && !isUtf8(before.content)) {
      throw errno("EILSEQ", path, "the file is not UTF-8, so change it with a shell command");
    }
  }
}
