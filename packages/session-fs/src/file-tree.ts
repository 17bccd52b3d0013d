import {
  type FileChange,
  fileChangeSchema,
  type FileEntry,
  type FilePlan,
  planFiles,
  scopeOf,
  type StoredEntry,
} from "@farhand/core/store";
import { parseOrThrow } from "@farhand/core/support";

export function isBelow(path: string, directory: string): boolean {
  return path.startsWith(`${directory}/`);
}

/** The names and sizes of a session's files, changed by the very rules that every store uses. */
export class FileTree {
  readonly #entries = new Map<string, StoredEntry>();
  #nextInode = 1;

  constructor(entries: Iterable<FileEntry & { inode?: number }> = []) {
    for (const { inode = this.#nextInode, ...entry } of entries) {
      this.#entries.set(entry.path, { ...entry, inode });
      this.#nextInode = Math.max(this.#nextInode, inode + 1);
    }
  }

  get entries(): ReadonlyMap<string, StoredEntry> {
    return this.#entries;
  }

  /** What `changes` would do. Throws what a store would, if it would refuse them. */
  plan(changes: readonly FileChange[], now: number): FilePlan {
    for (const change of changes) parseOrThrow(fileChangeSchema, change, "A session file change");
    const tally = { count: this.#entries.size, nextInode: this.#nextInode };
    return planFiles(tally, this.#inScope(changes), changes, now);
  }

  /** Returns the inodes of the files that are no more. */
  commit({ removedPaths, entries, tally }: FilePlan): number[] {
    const kept = new Set(entries.map(({ inode }) => inode));
    const destroyed = [...removedPaths, ...entries.map(({ path }) => path)]
      .flatMap((path) => this.#entries.get(path) ?? [])
      .filter(({ kind, inode }) => kind === "file" && !kept.has(inode));
    for (const path of removedPaths) this.#entries.delete(path);
    for (const entry of entries) this.#entries.set(entry.path, entry);
    this.#nextInode = tally.nextInode;
    return destroyed.map(({ inode }) => inode);
  }

  #inScope(changes: readonly FileChange[]): StoredEntry[] {
    const scope = scopeOf(changes);
    if (scope === "all") return [...this.#entries.values()];
    const found = new Set(scope.paths.flatMap((path) => this.#entries.get(path) ?? []));
    for (const directory of scope.directories) {
      if (this.#entries.get(directory)?.kind !== "directory") continue;
      for (const [path, entry] of this.#entries) if (isBelow(path, directory)) found.add(entry);
    }
    return [...found];
  }
}
