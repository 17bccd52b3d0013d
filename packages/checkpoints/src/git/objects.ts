import { createHash, randomUUID } from "node:crypto";
import {
  closeSync,
  copyFileSync,
  createWriteStream,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { constants, createDeflate, deflateSync, inflate, inflateSync } from "node:zlib";
import { isGone, unless } from "../disk/files.ts";
import { damaged } from "../errors.ts";
import { largeBytes } from "../limits.ts";
import type { Pace } from "../pace.ts";

export type ObjectType = "commit" | "tree" | "blob";

function headerOf(type: ObjectType, body: Buffer): Buffer {
  return Buffer.from(`${type} ${body.length}\0`);
}

export function* slicesOf(body: Buffer): Generator<Buffer> {
  for (let at = 0; at < body.length; at += largeBytes) yield body.subarray(at, at + largeBytes);
}

export async function objectId(type: ObjectType, body: Buffer): Promise<string> {
  const hash = createHash("sha1").update(headerOf(type, body));
  for (const slice of slicesOf(body)) {
    hash.update(slice);
    if (slice.length === largeBytes) await setImmediate();
  }
  return hash.digest("hex");
}

/** A directory of git's loose objects. Each appears whole or not at all, so there are no locks. */
export class Objects {
  readonly #directory: string;
  readonly #shards = new Set<string>();
  readonly #known = new Map<string, { type: string; size: number }>();

  constructor(directory: string) {
    this.#directory = directory;
  }

  has(id: string): boolean {
    return this.#known.has(id) || existsSync(this.#pathOf(id));
  }

  /** Throws unless the object is here and is a `type`. */
  sizeOf(id: string, type?: ObjectType): number {
    const header = this.#headerOf(id);
    if (type && header.type !== type) throw damaged(`${id} is not a ${type}`);
    return header.size;
  }

  async read(id: string): Promise<{ type: ObjectType; body: Buffer }> {
    const { type, size } = this.#headerOf(id);
    // With room for all of it in one chunk, zlib has nothing to join.
    const options = { chunkSize: size + 64 };
    const whole =
      size < largeBytes
        ? inflateSync(readFileSync(this.#pathOf(id)), options)
        : await promisify(inflate)(await readFile(this.#pathOf(id)), options);
    return { type: type as ObjectType, body: whole.subarray(whole.length - size) };
  }

  async body(id: string, type: ObjectType): Promise<Buffer> {
    this.sizeOf(id, type);
    return (await this.read(id)).body;
  }

  async write(type: ObjectType, body: Buffer): Promise<string> {
    const id = await objectId(type, body);
    if (!this.has(id)) {
      const parts = [headerOf(type, body), ...slicesOf(body)];
      await this.#put(id, async (path) => {
        if (body.length < largeBytes)
          writeFileSync(path, deflateSync(Buffer.concat(parts), { level: 1 }));
        else
          await pipeline(
            parts,
            createDeflate({ level: 1, chunkSize: largeBytes }),
            createWriteStream(path),
          );
      });
    }
    this.#known.set(id, { type, size: body.length });
    return id;
  }

  async copyTo(other: Objects, ids: Iterable<string>, pace: Pace): Promise<void> {
    for (const id of ids) {
      if (pace.due) await pace.rest();
      await other.#put(id, async (path) => {
        if (this.sizeOf(id) < largeBytes) copyFileSync(this.#pathOf(id), path);
        else await copyFile(this.#pathOf(id), path);
      });
    }
  }

  async #put(id: string, fill: (path: string) => Promise<void>): Promise<void> {
    const shard = join(this.#directory, id.slice(0, 2));
    if (!this.#shards.has(shard)) mkdirSync(shard, { recursive: true });
    this.#shards.add(shard);
    // `git gc` clears away files of this name that a kill has left.
    const temporary = `${shard}/tmp_obj_${randomUUID()}`;
    await fill(temporary);
    renameSync(temporary, this.#pathOf(id));
  }

  #pathOf(id: string): string {
    return `${this.#directory}/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  #headerOf(id: string): { type: string; size: number } {
    const known = this.#known.get(id);
    if (known) return known;
    const file = unless(isGone, () => openSync(this.#pathOf(id), "r"));
    if (file === undefined) throw damaged(`object ${id} is missing`);
    using _ = { [Symbol.dispose]: () => closeSync(file) };
    // Enough for the longest code table of a deflate block, and the header after it.
    const start = Buffer.alloc(512);
    const length = readSync(file, start);
    const text = inflateSync(start.subarray(0, length), { finishFlush: constants.Z_SYNC_FLUSH });
    const [, type, size] = /^(\w+) (\d+)/.exec(text.toString("latin1", 0, 32)) ?? [];
    if (!type) throw damaged(`${this.#pathOf(id)} is corrupt, so its repository must be deleted`);
    const header = { type, size: Number(size) };
    this.#known.set(id, header);
    return header;
  }
}
