import { limits } from "@farhand/core";
import { type FileChange, type FileEntry, isSourcePath } from "@farhand/core/store";
import { Serial } from "@farhand/core/support";
import { errno } from "@farhand/workdirs";
import type { ByteRange, DirectoryEntry, FileInfo } from "./provider.ts";
import { isBelow } from "./file-tree.ts";
import { bytesAvailable } from "./read-range.ts";
import { type SessionFiles, writeChanges } from "./session-files.ts";
import type { Volume } from "./volume.ts";

/** The session file that holds the SQL database. The runtime can neither see nor touch it. */
export const databasePath = ".session.sqlite";

const root: FileEntry = { path: "", kind: "directory", size: 0, modifiedAt: 0 };
const rootStays = "the session's state directory cannot be moved or removed";

/**
 * A file system's rules over a session's files. A `FileChange` is lenient where POSIX is strict
 * (it replaces, creates and ignores freely), so each operation first refuses what POSIX would.
 */
export class StateVolume implements Volume {
  readonly #files: SessionFiles;
  readonly #serial = new Serial();

  constructor(files: SessionFiles) {
    this.#files = files;
  }

  async stat(path: string): Promise<FileInfo> {
    const { kind, size, modifiedAt } = this.#get(path);
    const mtime = new Date(modifiedAt).toISOString();
    return { isFile: kind === "file", isDirectory: kind !== "file", size, mtime, birthtime: mtime };
  }

  async list(path: string): Promise<DirectoryEntry[]> {
    if (this.#get(path).kind === "file") throw errno("ENOTDIR", path);
    return this.#children(path).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  read(path: string, offset = 0, length = Infinity): Promise<ByteRange> {
    return this.#serial.run(async () => {
      const { kind, size } = this.#get(path);
      if (kind === "directory") throw errno("EISDIR", path);
      const wanted = bytesAvailable(size, offset, length);
      const content = wanted ? await this.#files.read(path, offset, wanted) : new Uint8Array();
      return { content, byteLength: size };
    });
  }

  write(path: string, data: Uint8Array, how: "replace" | "append"): Promise<void> {
    return this.#change(() => {
      const entry = this.#findTarget(path);
      if (entry?.kind === "directory") throw errno("EISDIR", path);
      return writeChanges(path, how === "append" ? (entry?.size ?? 0) : 0, data);
    });
  }

  mkdir(path: string, recursive: boolean): Promise<void> {
    return this.#change(() => {
      const entry = this.#findTarget(path);
      if (entry?.kind === "directory" && recursive) return [];
      if (entry) throw errno("EEXIST", path);
      if (!recursive) this.#get(ancestorsOf(path).at(-1) ?? "");
      return [{ op: "mkdir", path }];
    });
  }

  remove(path: string, recursive: boolean, force: boolean): Promise<void> {
    return this.#change(() => {
      if (path === "") throw errno("EBUSY", path, rootStays);
      if (force && !this.#find(path)) return [];
      if (this.#get(path).kind === "directory" && !recursive) throw errno("EISDIR", path);
      return [{ op: "remove", path }];
    });
  }

  rename(path: string, to: string): Promise<void> {
    return this.#change(() => {
      if (path === "" || to === "") throw errno("EBUSY", "", rootStays);
      const source = this.#get(path);
      const target = this.#findTarget(to);
      if (path === to) return [];
      if (isBelow(to, path)) throw errno("EINVAL", to, "cannot move a directory into itself");
      if (target?.kind === "file" && source.kind === "directory") throw errno("ENOTDIR", to);
      if (target?.kind === "directory") {
        if (source.kind === "file") throw errno("EISDIR", to);
        if (this.#children(to).length > 0) throw errno("ENOTEMPTY", to);
      }
      return [{ op: "rename", path, to }];
    });
  }

  get databaseSize(): number {
    return this.#files.entries.get(databasePath)?.size ?? 0;
  }

  readDatabase(): Promise<Uint8Array | undefined> {
    return this.#serial.run(() => {
      return this.databaseSize ? this.#files.read(databasePath, 0, this.databaseSize) : undefined;
    });
  }

  writeDatabase(changes: FileChange[]): Promise<void> {
    return this.#change(() => changes);
  }

  /** Nothing comes between what `decide` sees and the changes that it makes. */
  #change(decide: () => FileChange[]): Promise<void> {
    return this.#serial.run(async () => {
      if (this.#files.frozen) return;
      const changes = decide();
      if (changes.length > 0) await this.#files.apply(changes);
    });
  }

  #find(path: string): FileEntry | undefined {
    if (path === "") return root;
    if (isReserved(path) || path.length > limits.filePathLength) return undefined;
    const { entries } = this.#files;
    if (ancestorsOf(path).some((ancestor) => entries.get(ancestor)?.kind === "file")) {
      throw errno("ENOTDIR", path);
    }
    return entries.get(path);
  }

  #get(path: string): FileEntry {
    const entry = this.#find(path);
    if (!entry) throw errno("ENOENT", path);
    return entry;
  }

  /** What is at a path that is about to be created or replaced. */
  #findTarget(path: string): FileEntry | undefined {
    if (isReserved(path)) throw errno("EACCES", path, "this name is reserved");
    if (path.split("/").length > limits.filePathDepth)
      throw errno("EINVAL", path, `a path may have at most ${limits.filePathDepth} parts`);
    return this.#find(path);
  }

  #children(path: string): DirectoryEntry[] {
    const prefix = path && `${path}/`;
    const children: DirectoryEntry[] = [];
    for (const { path: other, kind } of this.#files.entries.values()) {
      const isChild = other.lastIndexOf("/") + 1 === prefix.length && other.startsWith(prefix);
      if (isChild && !isReserved(other))
        children.push({ name: other.slice(prefix.length), type: kind });
    }
    return children;
  }
}

/** Outermost first. */
function ancestorsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

function isReserved(path: string): boolean {
  return path === databasePath || isBelow(path, databasePath) || isSourcePath(path);
}
