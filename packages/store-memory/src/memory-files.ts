import {
  type FileEntry,
  fileNotFound,
  type FilePlan,
  FileRead,
  type FileScope,
  type StoredEntry,
  toFileList,
} from "@farhand/core/store";

const chunkKey = (inode: number, index: number) => `${inode}:${index}`;

/** One chat's session files. */
export class MemoryFiles {
  readonly #entries = new Map<string, StoredEntry>();
  readonly #chunks = new Map<string, Uint8Array>();

  list(): FileEntry[] {
    return toFileList(this.#entries.values());
  }

  /** At least the entries in `scope`: moving or removing a directory takes them all. */
  load(scope: FileScope): StoredEntry[] {
    const isDirectory = (path: string) => this.#entries.get(path)?.kind === "directory";
    if (scope === "all" || scope.directories.some(isDirectory)) return [...this.#entries.values()];
    return scope.paths.flatMap((path) => this.#entries.get(path) ?? []);
  }

  apply(plan: FilePlan): void {
    for (const path of plan.removedPaths) this.#entries.delete(path);
    for (const entry of plan.entries) this.#entries.set(entry.path, entry);
    for (const { inode, first, end } of plan.removedChunks) {
      for (let index = first; index < end; index++) this.#chunks.delete(chunkKey(inode, index));
    }
    for (const edit of plan.chunks) {
      const key = chunkKey(edit.inode, edit.index);
      this.#chunks.set(key, edit.apply(this.#chunks.get(key)));
    }
  }

  read(path: string, offset: number, length: number): Uint8Array {
    const file = this.#entries.get(path);
    if (file?.kind !== "file") throw fileNotFound(path);
    const read = new FileRead(file, offset, length);
    for (let index = read.first; index < read.end; index++) {
      const chunk = this.#chunks.get(chunkKey(file.inode, index));
      if (chunk) read.add(index, chunk);
    }
    return read.bytes;
  }
}
