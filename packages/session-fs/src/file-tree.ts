import { FarhandError, type FileChange, type FileEntry, limits } from "@farhand/core";

/** Outermost first. */
export function ancestorsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

export function isBelow(path: string, directory: string): boolean {
  return path.startsWith(`${directory}/`);
}

type Entries = ReadonlyMap<string, FileEntry>;

function subtree(entries: Entries, path: string): FileEntry[] {
  const top = entries.get(path);
  if (top?.kind !== "directory") return top ? [top] : [];
  return [top, ...entries.values().filter((entry) => isBelow(entry.path, path))];
}

/** Throws what a store would throw for `change`. */
export function checkChange(entries: Entries, change: FileChange): void {
  const refuse = (why: string) => {
    throw new FarhandError("invalid_input", `Cannot ${change.op} ${change.path}: ${why}.`);
  };
  if (change.op === "remove") return;
  const target = change.op === "rename" ? change.to : change.path;
  const entry = entries.get(change.path);
  const ancestors = ancestorsOf(target);
  if (ancestors.some((path) => entries.get(path)?.kind === "file")) refuse("a parent is a file");
  let added = ancestors.filter((path) => !entries.has(path)).length + (entry ? 0 : 1);
  if (change.op === "mkdir" && entry?.kind === "file") refuse("it is a file");
  if (change.op === "write") {
    const size = entry?.size ?? 0;
    if (entry?.kind === "directory") refuse("it is a directory");
    if (change.offset > size || change.size > Math.max(size, change.offset + change.data.length)) {
      refuse("it would leave a hole");
    }
  }
  if (change.op === "rename") {
    if (!entry) refuse("it does not exist");
    if (isBelow(change.to, change.path) || isBelow(change.path, change.to)) refuse("they overlap");
    const growth = change.to.length - change.path.length;
    if (subtree(entries, change.path).some((e) => e.path.length + growth > limits.filePathLength)) {
      refuse("a path would be too long");
    }
    added -= subtree(entries, change.to).length;
  }
  if (entries.size + added > limits.filesPerChat) {
    throw new FarhandError(
      "limit_exceeded",
      `A session holds at most ${limits.filesPerChat} files.`,
    );
  }
}

export interface TreeEntry extends FileEntry {
  /** Stays with a file when it is renamed, and is never used again. */
  id: number;
}

/** The names and sizes that a series of changes leads to. */
export class FileTree {
  readonly #entries = new Map<string, TreeEntry>();
  #nextId = 0;

  constructor(entries: Iterable<FileEntry & { id?: number }> = []) {
    for (const { id = this.#nextId, ...entry } of entries) {
      this.#entries.set(entry.path, { ...entry, id });
      this.#nextId = Math.max(this.#nextId, id + 1);
    }
  }

  get entries(): ReadonlyMap<string, TreeEntry> {
    return this.#entries;
  }

  /** The id of the file at `path`, or the one that a file created there next will get. */
  idOf(path: string): number {
    return this.#entries.get(path)?.id ?? this.#nextId;
  }

  /** Applies a change that has been checked. Returns the entries that it destroyed. */
  apply(change: FileChange, now: number): TreeEntry[] {
    const { path } = change;
    let destroyed: TreeEntry[] = [];
    switch (change.op) {
      case "write": {
        const id = this.#entries.get(path)?.id ?? this.#nextId++;
        this.#put({ path, kind: "file", size: change.size, modifiedAt: now, id }, now);
        break;
      }
      case "mkdir":
        this.#mkdir(path, now);
        break;
      case "remove":
        destroyed = this.#take(path);
        break;
      case "rename": {
        const moved = this.#take(path);
        destroyed = this.#take(change.to);
        for (const e of moved)
          this.#put({ ...e, path: change.to + e.path.slice(path.length) }, now);
      }
    }
    return destroyed;
  }

  #mkdir(path: string, now: number): void {
    if (this.#entries.has(path)) return;
    this.#put({ path, kind: "directory", size: 0, modifiedAt: now, id: this.#nextId++ }, now);
  }

  #put(entry: TreeEntry, now: number): void {
    for (const ancestor of ancestorsOf(entry.path)) this.#mkdir(ancestor, now);
    this.#entries.set(entry.path, entry);
  }

  #take(path: string): TreeEntry[] {
    const taken = subtree(this.#entries, path) as TreeEntry[];
    for (const entry of taken) this.#entries.delete(entry.path);
    return taken;
  }
}
