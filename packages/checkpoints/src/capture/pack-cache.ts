import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, utimesSync } from "node:fs";
import { open, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { FarhandError } from "@farhand/core";
import { abortable, isProcessGone, KeyedSerial } from "@farhand/core/support";
import { type Pack, packSchema } from "@farhand/core/workdirs";
import { isGone, statOf, unless } from "../disk/files.ts";
import { explained, explainedStream } from "../errors.ts";
import { bytesOf, layoutOf, measure, splitIndex, trailerBytes } from "./pack-bytes.ts";

// A git pack is kept as ID.pack and ID.idx, which git can read, and a frame as ID.pack alone. What
// has arrived of an unfinished one is in ID.PID.part.

export interface PackCacheOptions {
  /**
   * Takes the sender's word that a pack's index is true to it, as a worker may of its source.
   * Otherwise git checks every object, once, when a pack is first adopted.
   */
  trusted?: boolean;
}

/** The receivers of this process, by the path of their pack. */
const receiving = new KeyedSerial();

/** The packs of captures on one machine. Processes may share its directory. */
export class PackCache {
  readonly directory: string;
  readonly trusted: boolean;

  /** `directory` is private to it, and made on first use. */
  constructor(directory: string, { trusted = false }: PackCacheOptions = {}) {
    this.directory = resolve(directory);
    this.trusted = trusted;
  }

  /** How many of its bytes are here: `pack.size` only if all are, and have its hash. That counts as a use. */
  held(pack: Pack): Promise<number> {
    return explained(() => {
      if (this.has(pack)) return pack.size;
      const part = this.#partOf(pack);
      return Math.min(pack.size - 1, (part && statOf(part)?.size) || 0);
    });
  }

  /**
   * Takes a pack's bytes from offset `from`, which is at most `held(pack)`, and returns how many are
   * now here. What has arrived is kept if they end early or throw. Calls may overlap.
   */
  async receive(
    pack: Pack,
    from: number,
    bytes: AsyncIterable<Uint8Array>,
    signal?: AbortSignal,
  ): Promise<number> {
    const take = () => explained(() => this.#receive(pack, from, bytes, signal));
    return abortable(receiving.run(this.pathOf(pack, "pack"), take), signal);
  }

  /** A whole pack's bytes, from offset `from`. */
  read(pack: Pack, from = 0, signal?: AbortSignal): AsyncIterable<Uint8Array> {
    return explainedStream(() => {
      checkOffset(pack, from, pack.size);
      this.require(pack);
      return bytesOf(this.pathOf(pack, "pack"), this.indexOf(pack), from, signal);
    });
  }

  /**
   * Deletes the packs, whole or not, that have not been used since the time `unusedSince`, except
   * those whose ids are in `keep`. A repository that has adopted one still has it.
   */
  sweep({
    unusedSince,
    keep = [],
  }: {
    unusedSince: number;
    keep?: Iterable<string>;
  }): Promise<void> {
    const kept = new Set(keep);
    const isUnused = (path: string) => (statOf(path)?.mtimeMs ?? 0) < unusedSince;
    return this.#deleteIf((id, paths) => !kept.has(id) && paths.every(isUnused));
  }

  /** Deletes these packs, whole or not. A repository that has adopted one still has it. */
  delete(packs: Pack[]): Promise<void> {
    return this.#deleteIf((id) => packs.some((pack) => pack.id === id));
  }

  /** @internal The path of one of the files that are kept for `pack`. */
  pathOf(pack: Pack, extension: string): string {
    if (!packSchema.safeParse(pack).success)
      throw new FarhandError(
        "invalid_input",
        "A pack has a SHA-256 as its id, and a size above 0.",
      );
    return join(this.directory, `${pack.id}.${extension}`);
  }

  /** @internal The path of a whole pack's index. A frame has none. */
  indexOf(pack: Pack): string | undefined {
    const path = this.pathOf(pack, "idx");
    return statOf(path) && path;
  }

  /** @internal Throws unless all of `pack` is here. */
  require(pack: Pack): void {
    if (this.has(pack)) return;
    throw new FarhandError(
      "not_found",
      `Pack ${pack.id} is not in ${this.directory}. Receive it first, or capture the project again.`,
    );
  }

  /** @internal A directory in which to make files for `add`. */
  draft(): { path: string } & Disposable {
    const path = join(this.directory, `draft-${randomUUID()}`);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
  }

  /** @internal Moves in a frame, or a git pack and its index, made on this machine. */
  async add(path: string, index: string | undefined, signal?: AbortSignal): Promise<Pack> {
    const pack = await measure(bytesOf(path, index, 0, signal));
    if (index) await (await open(this.pathOf(pack, "checked"), "w")).close();
    if (!this.has(pack)) this.#place(pack, path, index);
    return pack;
  }

  #deleteIf(isUnwanted: (id: string, paths: string[]) => boolean): Promise<void> {
    return explained(async () => {
      for (const [id = "", names] of Map.groupBy(this.#names(), (name) => name.split(".")[0])) {
        // The pack goes first, since it alone says that the others are there.
        const paths = names
          .sort((a, b) => Number(b.endsWith(".pack")) - Number(a.endsWith(".pack")))
          .map((name) => join(this.directory, name));
        if (!isUnwanted(id, paths)) continue;
        for (const path of paths) await rm(path, { recursive: true, force: true });
      }
    });
  }

  async #receive(pack: Pack, from: number, bytes: AsyncIterable<Uint8Array>, signal?: AbortSignal) {
    signal?.throwIfAborted();
    const iterator = bytes[Symbol.asyncIterator]();
    // It is not awaited, since after an abort the producer may be stuck in the read that was given up.
    using _ = { [Symbol.dispose]: () => void Promise.resolve(iterator.return?.()).catch(() => {}) };
    if (this.has(pack)) return pack.size;
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    const part = this.pathOf(pack, `${process.pid}.part`);
    unless(isGone, () => renameSync(this.#partOf(pack) ?? part, part));
    let held = statOf(part)?.size ?? 0;
    checkOffset(pack, from, held);
    // What arrives in one go is hashed meanwhile, so that it is ready as soon as it is here.
    const hash = held === 0 ? createHash("sha256") : undefined;
    {
      await using file = await open(part, "a", 0o600);
      for (let at = from; ;) {
        const step = await abortable(iterator.next(), signal);
        if (step.done) break;
        const fresh = step.value.subarray(held - at);
        at += step.value.length;
        if (at > pack.size) throw discarded(pack, part, "is longer than it was said to be");
        const written = file.appendFile(fresh);
        hash?.update(fresh);
        await written;
        held += fresh.length;
      }
    }
    if (held < pack.size) return held;
    const id = hash?.digest("hex") ?? (await measure(bytesOf(part, undefined, 0, signal))).id;
    if (id !== pack.id || held !== pack.size) throw discarded(pack, part, "does not have its hash");
    await this.#finish(pack, part);
    return held;
  }

  /** Moves in what has arrived, splitting off its index. */
  async #finish(pack: Pack, part: string): Promise<void> {
    const layout = await layoutOf(part);
    if (layout === "frame") return this.#place(pack, part, undefined);
    if (layout === "malformed") throw discarded(pack, part, "has no index");
    using draft = this.draft();
    const index = join(draft.path, "idx");
    await splitIndex(part, pack, layout.length, index);
    this.#place(pack, part, index);
  }

  #place(pack: Pack, path: string, index: string | undefined): void {
    if (index) renameSync(index, this.pathOf(pack, "idx"));
    renameSync(path, this.pathOf(pack, "pack"));
  }

  /** @internal Whether all of `pack` is here. That counts as a use. */
  has(pack: Pack): boolean {
    const path = this.pathOf(pack, "pack");
    const [stats, index] = [statOf(path), statOf(this.pathOf(pack, "idx"))];
    if (!stats || stats.size + (index ? index.size + trailerBytes : 0) !== pack.size) return false;
    const now = new Date();
    unless(isGone, () => utimesSync(path, now, now));
    return true;
  }

  /** What this process has received of `pack`, or else what one that has ended left. */
  #partOf(pack: Pack): string | undefined {
    const own = this.pathOf(pack, `${process.pid}.part`);
    if (statOf(own)) return own;
    const left = this.#names().find((name) => {
      const [id, pid, extension] = name.split(".");
      return id === pack.id && extension === "part" && isProcessGone(Number(pid));
    });
    return left && join(this.directory, left);
  }

  #names(): string[] {
    return unless(isGone, () => readdirSync(this.directory)) ?? [];
  }
}

function checkOffset(pack: Pack, from: number, most: number): void {
  if (Number.isInteger(from) && from >= 0 && from <= most) return;
  throw new FarhandError(
    "invalid_input",
    `Offset ${from} is not within the ${most} bytes of pack ${pack.id} that are here. Go on from what is held.`,
  );
}

/** Deletes what has arrived, since it cannot become `pack`. */
function discarded(pack: Pack, part: string, why: string): FarhandError {
  rmSync(part, { force: true });
  return new FarhandError("protocol", `Pack ${pack.id} ${why}. Send all of it again.`);
}
