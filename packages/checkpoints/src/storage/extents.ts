import { existsSync } from "node:fs";
import { readText, replaceFile } from "../disk/files.ts";
import { isSafeName } from "../disk/paths.ts";
import { overLimit, tooManyEntries } from "../errors.ts";
import type { Objects } from "../git/objects.ts";
import type { GitLocation } from "../git/run.ts";
import { type Entry, modes, readTree } from "../git/trees.ts";
import { checkpointLimits } from "../limits.ts";
import type { Pace } from "../pace.ts";

/** The size of a tree once it is written out, and whether it may be. */
export interface Extent {
  bytes: number;
  entries: number;
  pathBytes: number;
  depth: number;
  /** Its names and modes are fit to write to a disk. Trees in history need not be. */
  safe: boolean;
  submodules: boolean;
}

const knownModes = new Set<string>(Object.values(modes));

/** A tree with fewer entries is measured faster than it is saved and loaded. */
const fewestSaved = 16;
const mostSaved = 30_000;
const savedLine = /^(\w{40}) (\d+) (\d+) (\d+) (\d+) ([01])$/gm;

function readExtents(path: string): Map<string, Extent> {
  const found = new Map<string, Extent>();
  for (const [, id = "", ...fields] of readText(path).matchAll(savedLine)) {
    const [bytes = 0, entries = 0, pathBytes = 0, depth = 0, submodules] = fields.map(Number);
    found.set(id, { bytes, entries, pathBytes, depth, safe: true, submodules: !!submodules });
  }
  return found;
}

/** What a tree's entries take in memory, as a share of all that a checkpoint may have. */
function shareOf(entries: Entry[]): number {
  const nameBytes = entries.reduce((sum, { path }) => sum + path.length, 0);
  return (entries.length / checkpointLimits.entries + nameBytes / checkpointLimits.pathBytes) / 2;
}

/** Measures trees, each once. That also shows that all their objects are here. */
export class Extents {
  readonly #objects: Objects;
  readonly #location: GitLocation;
  readonly #path: string;
  readonly #known = new Map<string, Extent>();
  #saved?: Map<string, Extent>;
  /** The entries read since the last save. */
  #work = 0;

  /** `path` is the file in which `save` keeps them for the next process. */
  constructor(objects: Objects, location: GitLocation, path: string) {
    this.#location = location;
    this.#objects = objects;
    this.#path = path;
  }

  /** Takes in what any storage on this machine has saved at `shared`. A tree's extent follows from its id. */
  load(shared: string): void {
    this.#saved = new Map([...this.#loaded, ...readExtents(shared)]);
  }

  /** Also for other storages, at `shared`. It writes again only after much has been measured. */
  save(shared: string): void {
    const paths = [this.#path, shared].filter((path) => this.#work > 2000 || !existsSync(path));
    if (paths.length === 0) return;
    const lines = [...new Map([...this.#loaded, ...this.#known])]
      .filter(([, { safe, entries }]) => safe && entries >= fewestSaved)
      .slice(-mostSaved)
      .map(([id, { bytes, entries, pathBytes, depth, submodules }]) =>
        [id, bytes, entries, pathBytes, depth, Number(submodules)].join(" "),
      );
    for (const path of paths) replaceFile(path, lines.join("\n"));
    this.#work = 0;
  }

  get #loaded(): Map<string, Extent> {
    return (this.#saved ??= readExtents(this.#path));
  }

  async of(tree: string, pace: Pace): Promise<Extent> {
    const known = this.#recall(tree);
    if (known) return known;
    // The trees are read first, so that their blobs can be asked about together.
    const read = new Map<string, Entry[]>();
    const [trees, blobs] = [new Set([tree]), new Set<string>()];
    let share = 0;
    for (const id of trees) {
      if (pace.due) await pace.rest();
      if (share > 1 / 2) break;
      const entries = await readTree(this.#objects, id);
      read.set(id, entries);
      share += shareOf(entries);
      for (const entry of entries) {
        if (entry.mode !== modes.tree) blobs.add(entry.id);
        else if (!this.#recall(entry.id)) trees.add(entry.id);
      }
    }
    await this.#objects.expect(blobs, this.#location, pace);
    return this.#measure(tree, { level: 0, share: 0 }, read, pace);
  }

  #recall(tree: string): Extent | undefined {
    const loaded = this.#loaded.get(tree);
    return this.#known.get(tree) ?? (loaded && this.#objects.has(tree) ? loaded : undefined);
  }

  /** `above` describes the trees that hold this one, whose entries are in memory meanwhile. */
  async #measure(
    tree: string,
    above: { level: number; share: number },
    read: Map<string, Entry[]>,
    pace: Pace,
  ): Promise<Extent> {
    const known = this.#recall(tree);
    if (above.level + (known?.depth ?? 0) > checkpointLimits.depth)
      throw overLimit(
        `A checkpoint's directories nest at most ${checkpointLimits.depth} deep. Add the deepest to .gitignore.`,
      );
    if (known) return known;
    const entries = read.get(tree) ?? (await readTree(this.#objects, tree));
    const held = { level: above.level + 1, share: above.share + shareOf(entries) };
    if (held.share > 1) throw tooManyEntries();
    this.#work += entries.length;
    const extent = {
      bytes: 0,
      entries: entries.length,
      pathBytes: 0,
      depth: 0,
      submodules: false,
      safe: true,
    };
    if (new Set(entries.map(({ path }) => path)).size < entries.length) extent.safe = false;
    for (const { path, mode, id } of entries) {
      if (pace.due) await pace.rest();
      extent.safe &&= knownModes.has(mode) && isSafeName(path);
      extent.pathBytes += path.length;
      if (mode === modes.symlink) extent.safe &&= await this.#isLinkTarget(id);
      if (mode === modes.submodule) extent.submodules = true;
      else if (mode === modes.tree) {
        const inner = await this.#measure(id, held, read, pace);
        extent.bytes += inner.bytes;
        extent.entries += inner.entries;
        extent.pathBytes += inner.pathBytes + inner.entries * (path.length + 1);
        extent.depth = Math.max(extent.depth, inner.depth + 1);
        extent.safe &&= inner.safe;
        extent.submodules ||= inner.submodules;
      } else extent.bytes += this.#objects.sizeOf(id, "blob");
    }
    this.#known.set(tree, extent);
    return extent;
  }

  async #isLinkTarget(blob: string): Promise<boolean> {
    const size = this.#objects.sizeOf(blob, "blob");
    return size > 0 && size < 4096 && !(await this.#objects.body(blob, "blob")).includes(0);
  }
}
