import { below } from "../disk/paths.ts";
import { damaged, overLimit, tooManyEntries } from "../errors.ts";
import { checkpointLimits } from "../limits.ts";
import type { Pace } from "../pace.ts";
import type { Objects } from "./objects.ts";

export const modes = {
  file: "100644",
  executable: "100755",
  symlink: "120000",
  tree: "40000",
  submodule: "160000",
} as const;

export const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
export const emptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

export interface Entry {
  /** A byte path; from `readTree`, one name. */
  path: string;
  mode: string;
  id: string;
}

export function isRegular({ mode }: Entry): boolean {
  return mode === modes.file || mode === modes.executable;
}

export function sameEntry(a: Omit<Entry, "path"> | undefined, b: typeof a): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

export async function readTree(objects: Pick<Objects, "body">, id: string): Promise<Entry[]> {
  const body = await objects.body(id, "tree");
  if (body.length > checkpointLimits.pathBytes) throw tooManyEntries();
  const entries: Entry[] = [];
  for (let at = 0; at < body.length;) {
    if (entries.length >= checkpointLimits.entries) throw tooManyEntries();
    const space = body.indexOf(32, at);
    const end = body.indexOf(0, at);
    if (space < 0 || space > at + 7 || end < space || end + 21 > body.length)
      throw damaged(`tree ${id} is malformed`);
    entries.push({
      // Some old tools wrote a tree's mode with a leading zero.
      mode: body.toString("latin1", body[at] === 48 ? at + 1 : at, space),
      path: body.toString("latin1", space + 1, end),
      id: body.toString("hex", end + 1, end + 21),
    });
    at = end + 21;
  }
  return entries;
}

/** Everything under a tree but the directories, by path. */
export async function flatten(objects: Objects, root: string, pace: Pace) {
  const found = new Map<string, Entry>();
  async function visit(tree: string, directory: string): Promise<void> {
    if (pace.due) await pace.rest();
    for (const entry of await readTree(objects, tree)) {
      const path = below(directory, entry.path);
      if (entry.mode === modes.tree) await visit(entry.id, path);
      else found.set(path, { ...entry, path });
    }
  }
  await visit(root, "");
  return found;
}

/** The files that two trees do not share, in order. It reads only the directories that differ. */
export async function differences(
  objects: Pick<Objects, "body">,
  from: string | undefined,
  to: string,
  pace: Pace,
) {
  const found: { path: string; before: Entry | undefined; after: Entry | undefined }[] = [];
  const byName = async (tree?: string) => keyedByPath(tree ? await readTree(objects, tree) : []);
  const treeOf = (entry?: Entry) => (entry?.mode === modes.tree ? entry.id : undefined);
  async function visit(a: string | undefined, b: string | undefined, directory: string) {
    if (a === b) return;
    if (pace.due) await pace.rest();
    const [left, right] = [await byName(a), await byName(b)];
    for (const name of new Set([...left.keys(), ...right.keys()])) {
      const sides = [left.get(name), right.get(name)];
      if (sameEntry(sides[0], sides[1])) continue;
      const path = below(directory, name);
      const [before, after] = sides.map((entry) =>
        entry && !treeOf(entry) ? { ...entry, path } : undefined,
      );
      if (before ?? after) found.push({ path, before, after });
      await visit(treeOf(sides[0]), treeOf(sides[1]), path);
    }
  }
  await visit(from, to, "");
  return found.sort(byPath);
}

/** The files of `found` that are only in its first tree. */
export function removedIn(
  found: { before: Entry | undefined; after: Entry | undefined }[],
): Entry[] {
  return found.flatMap(({ before, after }) => (before && !after ? [before] : []));
}

export function keyedByPath<T extends { path: string }>(items: T[]): Map<string, T> {
  return new Map(items.map((item) => [item.path, item]));
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

/** Looks up single paths, reading each directory once. */
export class TreeReader {
  readonly #objects: Objects;
  readonly #trees = new Map<string, Map<string, Entry>>();

  constructor(objects: Objects) {
    this.#objects = objects;
  }

  async find(root: string, path: string): Promise<Entry | undefined> {
    let entry: Entry | undefined = { path: "", mode: modes.tree, id: root };
    for (const name of path.split("/")) {
      if (entry?.mode !== modes.tree) return undefined;
      const id: string = entry.id;
      if (!this.#trees.has(id)) this.#trees.set(id, keyedByPath(await readTree(this.#objects, id)));
      entry = this.#trees.get(id)?.get(name);
    }
    return entry;
  }
}

/** Writes the trees for a list of paths again and again, each time only those that differ. */
export class TreeWriter {
  readonly #objects: Objects;
  #last = new Map<string, { entries: Entry[]; id: string }>();

  constructor(objects: Objects) {
    this.#objects = objects;
  }

  /** `sorted` is in the order of its paths, which is also the order within each tree. */
  async write(sorted: Entry[], pace: Pace): Promise<string> {
    const written = new Map<string, { entries: Entry[]; id: string }>();
    let next = 0;
    const visit = async (prefix: string): Promise<string> => {
      const entries: Entry[] = [];
      for (let entry = sorted[next]; entry?.path.startsWith(prefix); entry = sorted[next]) {
        const slash = entry.path.indexOf("/", prefix.length);
        if (slash < 0) {
          entries.push(entry);
          next++;
        } else {
          const path = entry.path.slice(0, slash);
          entries.push({ path, mode: modes.tree, id: await visit(`${path}/`) });
        }
      }
      if (pace.due) await pace.rest();
      const last = this.#last.get(prefix);
      const unchanged =
        last?.entries.length === entries.length &&
        last.entries.every(
          (old, at) => old.path === entries[at]?.path && sameEntry(old, entries[at]),
        );
      const id = unchanged ? last.id : await this.#objects.write("tree", encode(entries, prefix));
      written.set(prefix, { entries, id });
      return id;
    };
    const root = await visit("");
    this.#last = written;
    return root;
  }
}

function encode(entries: Entry[], prefix: string): Buffer {
  const size = entries.reduce((sum, { path, mode }) => sum + mode.length + path.length + 22, 0);
  const body = Buffer.allocUnsafe(size - entries.length * prefix.length);
  let at = 0;
  for (const { path, mode, id } of entries) {
    at += body.write(`${mode} ${path.slice(prefix.length)}\0`, at, "latin1");
    at += body.write(id, at, "hex");
  }
  return body;
}

export async function readCommit(objects: Objects, id: string) {
  const body = await objects.body(id, "commit");
  let at = 0;
  // Each line is decoded by itself, since an id cut from a longer string keeps all of that in memory.
  const next = (field: string) => {
    const line = body.toString("latin1", at, at + field.length + 42);
    const found = line.startsWith(field) && /^[a-z]+ ([0-9a-f]{40})\n$/.exec(line)?.[1];
    if (found) at += line.length;
    return found;
  };
  const tree = next("tree");
  if (!tree) throw damaged(`commit ${id} is malformed`);
  const parents: string[] = [];
  for (let parent = next("parent"); parent; parent = next("parent"))
    if (parents.push(parent) > checkpointLimits.parents)
      throw overLimit(`Commit ${id} has more than ${checkpointLimits.parents} parents.`);
  return { tree, parents };
}
