import { FarhandError } from "../support/error.ts";
import type { FileChange, FileEntry } from "./file-change.ts";
import { chunkBytes, chunkCount, ChunkEdit } from "./file-chunks.ts";
import { limits } from "../support/limits.ts";
import type { FileTally } from "./store-rules.ts";

export interface StoredEntry extends FileEntry {
  /** Chunks belong to this number and not to the path, so a rename moves no data. */
  inode: number;
}

/** The entries that some changes can touch: those at `paths`, and all below `directories`. */
export type FileScope = { paths: string[]; directories: string[] } | "all";

/** The net effect of some changes. No two parts touch the same row, so their order is free. */
export interface FilePlan {
  tally: FileTally;
  removedPaths: string[];
  /** To insert, or to replace the entry at the same path. */
  entries: StoredEntry[];
  /** Runs of chunks to delete, from `first` up to, not with, `end`. */
  removedChunks: { inode: number; first: number; end: number }[];
  chunks: ChunkEdit[];
}

/** Past this many paths, one scan of the chat's entries is cheaper than a query that names them. */
const widestScope = 256;

export function scopeOf(changes: readonly FileChange[]): FileScope {
  const paths = new Set<string>();
  const directories = new Set<string>();
  for (const change of changes) {
    for (const path of change.op === "rename" ? [change.path, change.to] : [change.path]) {
      if (change.op === "rename" || change.op === "remove") directories.add(path);
      for (let next = path; next !== ""; next = splitPath(next).parent) paths.add(next);
    }
    if (paths.size > widestScope) return "all";
  }
  return { paths: [...paths], directories: [...directories] };
}

/** The bounds, both excluded, between which lie exactly the paths below `directory`. */
export function pathsBelow(directory: string): [above: string, below: string] {
  return [`${directory}/`, `${directory}0`]; // "0" is the character after "/".
}

/** Plays `changes` on the stored entries within their scope. Throws if one cannot apply. */
export function planFiles(
  tally: FileTally,
  entriesInScope: readonly StoredEntry[],
  changes: readonly FileChange[],
  now: number,
): FilePlan {
  const draft = new Draft(tally, entriesInScope, now);
  for (const change of changes) draft.apply(change);
  return draft.toPlan();
}

interface DraftNode extends Omit<StoredEntry, "path"> {
  stored?: StoredEntry;
  children: Map<string, DraftNode>;
  edits: Map<number, ChunkEdit>;
}

function toNode({ kind, size, modifiedAt, inode }: Omit<StoredEntry, "path">): DraftNode {
  return { kind, size, modifiedAt, inode, children: new Map(), edits: new Map() };
}

function splitPath(path: string): { parent: string; name: string } {
  const slash = path.lastIndexOf("/");
  return { parent: path.slice(0, Math.max(0, slash)), name: path.slice(slash + 1) };
}

function refusal({ op, path }: FileChange, reason: string): FarhandError {
  return new FarhandError("invalid_input", `Cannot ${op} session file "${path}": ${reason}.`);
}

/** A tree and not a table of paths, so that many renames of a large directory stay cheap. */
class Draft {
  readonly #root = toNode({ kind: "directory", size: 0, modifiedAt: 0, inode: 0 });
  readonly #stored: readonly StoredEntry[];
  readonly #tally: FileTally;
  readonly #now: number;

  constructor(tally: FileTally, stored: readonly StoredEntry[], now: number) {
    this.#stored = stored;
    this.#tally = { ...tally };
    this.#now = now;
    for (const entry of stored.toSorted((a, b) => a.path.length - b.path.length)) {
      const { parent, name } = splitPath(entry.path);
      this.#find(parent)?.children.set(name, { ...toNode(entry), stored: entry });
    }
  }

  apply(change: FileChange): void {
    switch (change.op) {
      case "write":
        this.#write(change);
        break;
      case "mkdir":
        this.#ensure(change.path, "directory", change);
        break;
      case "remove":
        this.#remove(change.path);
        break;
      case "rename":
        this.#rename(change);
        break;
    }
    if (this.#tally.count > limits.filesPerChat) {
      throw new FarhandError(
        "limit_exceeded",
        `A chat may have at most ${limits.filesPerChat} session files and directories.`,
      );
    }
  }

  toPlan(): FilePlan {
    const nodes = this.#flatten();
    const sizes = new Map(nodes.values().map(({ inode, size }) => [inode, size]));
    const entries: StoredEntry[] = [];
    for (const [path, { kind, size, modifiedAt, inode, stored }] of nodes) {
      const isSame = stored?.path === path && stored.size === size;
      if (isSame && stored.modifiedAt === modifiedAt) continue;
      entries.push({ path, kind, size, modifiedAt, inode });
    }
    return {
      tally: this.#tally,
      removedPaths: this.#stored.map(({ path }) => path).filter((path) => !nodes.has(path)),
      entries,
      removedChunks: this.#stored
        .map(({ inode, size }) => ({
          inode,
          first: chunkCount(sizes.get(inode) ?? 0),
          end: chunkCount(size),
        }))
        .filter(({ first, end }) => first < end),
      chunks: [...nodes.values()].flatMap(({ edits }) => [...edits.values()]),
    };
  }

  #flatten(): Map<string, DraftNode> {
    const nodes = new Map(this.#root.children);
    // The loop also visits what it adds.
    for (const [path, { children }] of nodes) {
      if (path.length > limits.filePathLength) {
        throw new FarhandError(
          "limit_exceeded",
          `A rename would make a path longer than ${limits.filePathLength} characters.`,
        );
      }
      for (const [name, child] of children) nodes.set(`${path}/${name}`, child);
    }
    return nodes;
  }

  #find(path: string): DraftNode | undefined {
    let node: DraftNode | undefined = this.#root;
    if (path !== "") for (const name of path.split("/")) node = node?.children.get(name);
    return node;
  }

  /** The node at `path`, created with its parents if need be. */
  #ensure(path: string, kind: FileEntry["kind"], change: FileChange): DraftNode {
    if (path === "") return this.#root;
    const { parent, name } = splitPath(path);
    const { children } = this.#ensure(parent, "directory", change);
    let node = children.get(name);
    if (!node) {
      node = toNode({ kind, size: 0, modifiedAt: this.#now, inode: this.#tally.nextInode++ });
      children.set(name, node);
      this.#tally.count++;
    }
    if (node.kind !== kind) throw refusal(change, `"${path}" is a ${node.kind}`);
    return node;
  }

  #detach(path: string): DraftNode | undefined {
    const { parent, name } = splitPath(path);
    const siblings = this.#find(parent)?.children;
    const node = siblings?.get(name);
    siblings?.delete(name);
    return node;
  }

  #remove(path: string): void {
    const node = this.#detach(path);
    const removed = node ? [node] : [];
    for (const { children } of removed) removed.push(...children.values());
    this.#tally.count -= removed.length;
  }

  #rename(change: Extract<FileChange, { op: "rename" }>): void {
    const { path, to } = change;
    if (to.startsWith(`${path}/`)) throw refusal(change, `"${to}" is inside it`);
    const node = this.#detach(path);
    if (!node) throw refusal(change, "it does not exist");
    this.#remove(to);
    const { parent, name } = splitPath(to);
    this.#ensure(parent, "directory", change).children.set(name, node);
  }

  #write(change: Extract<FileChange, { op: "write" }>): void {
    const { path, offset, size } = change;
    const file = this.#ensure(path, "file", change);
    if (offset > file.size || size > Math.max(file.size, offset + change.data.length)) {
      throw refusal(change, `it has ${file.size} bytes, so the write would leave a hole`);
    }

    const end = Math.min(size, offset + change.data.length);
    for (let position = offset; position < end;) {
      const at = position % chunkBytes;
      const next = Math.min(end, position - at + chunkBytes);
      editAt(file, position).put(at, change.data.subarray(position - offset, next - offset));
      position = next;
    }

    if (size < file.size) {
      if (size % chunkBytes > 0) editAt(file, size).cut(size % chunkBytes);
      for (let index = chunkCount(size); index < chunkCount(file.size); index++) {
        file.edits.delete(index);
      }
    }
    file.size = size;
    file.modifiedAt = this.#now;
  }
}

/** The edit of the chunk that holds byte `position`. */
function editAt(file: DraftNode, position: number): ChunkEdit {
  const index = Math.floor(position / chunkBytes);
  // A chunk with no edit yet is as stored, or was cut off whole: either way the size tells.
  const length = Math.max(0, Math.min(chunkBytes, file.size - index * chunkBytes));
  const edit = file.edits.get(index) ?? new ChunkEdit(file.inode, index, length);
  file.edits.set(index, edit);
  return edit;
}
