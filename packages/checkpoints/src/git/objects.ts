import { createHash, randomUUID } from "node:crypto";
import {
  closeSync,
  copyFileSync,
  createWriteStream,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { constants, createDeflate, deflateSync, inflate, inflateSync } from "node:zlib";
import { ignoring } from "@farhand/core/support";
import { isGone, linkOrCopy, unless } from "../disk/files.ts";
import { damaged } from "../errors.ts";
import { checkpointLimits, largeBytes } from "../limits.ts";
import type { Pace } from "../pace.ts";
import { inflateFile, type ObjectType, PackFile } from "./pack-file.ts";
import { git, type GitLocation } from "./run.ts";

export type { ObjectType };

interface Header {
  type: ObjectType;
  size: number;
}

function headerBytes({ type, size }: Header): Buffer {
  return Buffer.from(`${type} ${size}\0`);
}

function* slicesOf(body: Buffer): Generator<Buffer> {
  for (let at = 0; at < body.length; at += largeBytes) yield body.subarray(at, at + largeBytes);
}

export async function objectId(type: ObjectType, body: Buffer): Promise<string> {
  const hash = createHash("sha1").update(headerBytes({ type, size: body.length }));
  for (const slice of slicesOf(body)) {
    hash.update(slice);
    if (slice.length === largeBytes) await setImmediate();
  }
  return hash.digest("hex");
}

/** The id of a blob of `size` bytes that is too large to hold in memory. */
export async function blobId(size: number, chunks: AsyncIterable<Buffer>): Promise<string> {
  const hash = createHash("sha1").update(headerBytes({ type: "blob", size }));
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

/**
 * A directory of git's loose objects, and of the packs of captures. Each appears whole or not at
 * all, so there are no locks.
 */
export class Objects {
  readonly #directory: string;
  readonly #maxRecordBytes: number;
  readonly #shards = new Set<string>();
  readonly #known = new Map<string, Header>();
  /** By the id that a capture gives each. */
  readonly #packs = new Map<string, PackFile>();

  /** No packed tree, commit or tag larger than `maxRecordBytes` is read. */
  constructor(directory: string, maxRecordBytes: number = checkpointLimits.recordBytes) {
    this.#directory = directory;
    this.#maxRecordBytes = maxRecordBytes;
    this.findPacks();
  }

  /** Takes notice of the packs that another instance has added. */
  findPacks(): void {
    for (const name of unless(isGone, () => readdirSync(join(this.#directory, "pack"))) ?? []) {
      const id = /^pack-([0-9a-f]{64})\.idx$/.exec(name)?.[1];
      if (id && !this.#packs.has(id)) this.#packs.set(id, new PackFile(this.#stemOf(id)));
    }
  }

  packIds(): string[] {
    return [...this.#packs.keys()];
  }

  /** Those of the packs `ids` that are here. */
  packs(ids: Iterable<string>): PackFile[] {
    return [...ids].flatMap((id) => this.#packs.get(id) ?? []);
  }

  /** Shares the two files where the file system can. Nobody may write to them again. */
  async addPack(id: string, path: string, indexPath: string): Promise<void> {
    if (this.#packs.has(id)) return;
    const pack = new PackFile(this.#stemOf(id));
    mkdirSync(join(this.#directory, "pack"), { recursive: true });
    // Git sees a pack once its index is there.
    await linkOrCopy(path, pack.path);
    await linkOrCopy(indexPath, pack.indexPath);
    this.#packs.set(id, pack);
  }

  has(id: string): boolean {
    return this.#known.has(id) || !!this.#packed(id) || existsSync(this.#pathOf(id));
  }

  /** Throws unless the object is here and is a `type`. */
  sizeOf(id: string, type?: ObjectType): number {
    const header = this.headerOf(id);
    if (type && header.type !== type) throw damaged(`${id} is not a ${type}`);
    return header.size;
  }

  /** Throws unless the object is here. */
  headerOf(id: string): Header {
    const known = this.#known.get(id);
    if (known) return known;
    const packed = this.#packed(id);
    const header = packed ? packed.pack.header(packed.offset) : this.#looseHeaderOf(id);
    this.#known.set(id, header);
    return header;
  }

  /**
   * Prepares for `headerOf` to be asked about all of `ids`. For many, git at `location` answers in a
   * fraction of the time.
   */
  async expect(ids: Iterable<string>, location: GitLocation, pace: Pace): Promise<void> {
    const input = [...ids].filter((id) => !this.#known.has(id));
    if (input.length < 1000 || this.#packs.size === 0) return;
    const args = ["cat-file", "--buffer", "--batch-check"];
    // If git fails, `headerOf` finds out why.
    const asked = git(location, args, { input, signal: pace.signal }).catch(
      ignoring("runtime_failed"),
    );
    for (const [, id = "", size] of (await asked)?.matchAll(/^(\w+) blob (\d+)$/gm) ?? [])
      this.#known.set(id, { type: "blob", size: Number(size) });
  }

  async read(id: string): Promise<{ type: ObjectType; body: Buffer }> {
    const { type, size } = this.headerOf(id);
    const packed = this.#packed(id);
    if (packed) {
      const most = type === "blob" ? checkpointLimits.fileBytes : this.#maxRecordBytes;
      return { type, body: await packed.pack.read(packed.offset, most) };
    }
    // With room for all of it in one chunk, zlib has nothing to join.
    const options = { chunkSize: size + 64 };
    const whole =
      size < largeBytes
        ? inflateSync(readFileSync(this.#pathOf(id)), options)
        : await promisify(inflate)(await readFile(this.#pathOf(id)), options);
    return { type, body: whole.subarray(whole.length - size) };
  }

  async body(id: string, type: ObjectType): Promise<Buffer> {
    this.sizeOf(id, type);
    return (await this.read(id)).body;
  }

  /** A blob in chunks. Only one that is packed as a delta is held in memory whole. */
  async *stream(id: string): AsyncGenerator<Buffer> {
    const size = this.sizeOf(id, "blob");
    const packed = this.#packed(id);
    const chunks = packed ? packed.pack.stream(packed.offset) : inflateFile(this.#pathOf(id));
    if (!chunks || size < largeBytes) return yield* slicesOf(await this.body(id, "blob"));
    let at = packed ? 0 : -headerBytes({ type: "blob", size }).length;
    for await (const chunk of chunks) {
      if (at + chunk.length > size) throw damaged("an object has the wrong size");
      yield chunk.subarray(Math.max(0, -at));
      at += chunk.length;
    }
    if (at < size) throw damaged("an object has the wrong size");
  }

  async write(type: ObjectType, body: Buffer): Promise<string> {
    const id = await objectId(type, body);
    const header = { type, size: body.length };
    if (!this.has(id)) {
      await this.#put(async (path) => {
        const parts = [headerBytes(header), ...slicesOf(body)];
        if (body.length >= largeBytes) await deflateTo(path, parts);
        else writeFileSync(path, deflateSync(Buffer.concat(parts), { level: 1 }));
        return id;
      });
    }
    this.#known.set(id, header);
    return id;
  }

  /** As `write`, for a blob whose `chunks` come to exactly `size` bytes. */
  writeBlob(size: number, chunks: AsyncIterable<Buffer>): Promise<string> {
    const header = headerBytes({ type: "blob", size });
    const hash = createHash("sha1").update(header);
    async function* parts() {
      yield header;
      for await (const chunk of chunks) {
        hash.update(chunk);
        yield chunk;
      }
    }
    return this.#put((path) => deflateTo(path, parts()).then(() => hash.digest("hex")));
  }

  /** Each becomes a loose object there. */
  async copyTo(other: Objects, ids: Iterable<string>, pace: Pace): Promise<void> {
    for (const id of ids) {
      if (pace.due) await pace.rest();
      const { type, size } = this.headerOf(id);
      if (!this.#packed(id))
        await other.#put(async (path) => {
          if (size < largeBytes) copyFileSync(this.#pathOf(id), path);
          else await copyFile(this.#pathOf(id), path);
          return id;
        });
      else if (type === "blob" && size >= largeBytes) await other.writeBlob(size, this.stream(id));
      else await other.write(type, await this.body(id, type));
    }
  }

  /** `fill` writes a loose object's file, and returns its id. */
  async #put(fill: (path: string) => Promise<string>): Promise<string> {
    if (this.#shards.size === 0) mkdirSync(this.#directory, { recursive: true });
    // `git gc` clears away files of this name that a kill has left.
    const temporary = `${this.#directory}/tmp_obj_${randomUUID()}`;
    const id = await fill(temporary).catch((error: unknown) => {
      rmSync(temporary, { force: true });
      throw error;
    });
    const shard = id.slice(0, 2);
    if (!this.#shards.has(shard)) mkdirSync(join(this.#directory, shard), { recursive: true });
    this.#shards.add(shard);
    renameSync(temporary, this.#pathOf(id));
    return id;
  }

  #pathOf(id: string): string {
    return `${this.#directory}/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  #stemOf(pack: string): string {
    return join(this.#directory, "pack", `pack-${pack}`);
  }

  #packed(id: string): { pack: PackFile; offset: number } | undefined {
    for (const pack of this.#packs.values()) {
      const offset = pack.offsetOf(id);
      if (offset !== undefined) return { pack, offset };
    }
    return undefined;
  }

  #looseHeaderOf(id: string): Header {
    const file = unless(isGone, () => openSync(this.#pathOf(id), "r"));
    if (file === undefined) throw damaged(`object ${id} is missing`);
    using _ = { [Symbol.dispose]: () => closeSync(file) };
    // Enough for the longest code table of a deflate block, and the header after it.
    const start = Buffer.alloc(512);
    const length = readSync(file, start);
    const text = inflateSync(start.subarray(0, length), { finishFlush: constants.Z_SYNC_FLUSH });
    const [, type, size] = /^(\w+) (\d+)/.exec(text.toString("latin1", 0, 32)) ?? [];
    if (!type) throw damaged(`${this.#pathOf(id)} is corrupt, so its repository must be deleted`);
    return { type: type as ObjectType, size: Number(size) };
  }
}

function deflateTo(path: string, parts: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<void> {
  const deflate = createDeflate({ level: 1, chunkSize: largeBytes });
  return pipeline(parts, deflate, createWriteStream(path));
}
