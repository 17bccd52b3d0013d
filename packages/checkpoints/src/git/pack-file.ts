import { closeSync, createReadStream, fstatSync, openSync, readSync } from "node:fs";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import { constants, createInflate, inflate, inflateSync } from "node:zlib";
import { damaged, overLimit } from "../errors.ts";
import { largeBytes, sizeText } from "../limits.ts";
import { applyDelta, resultSizeOf } from "./delta.ts";

export type ObjectType = "commit" | "tree" | "blob" | "tag";

/** The kinds of entry in gitformat-pack(5). */
export const wholeTypes: Record<number, ObjectType> = {
  1: "commit",
  2: "tree",
  3: "blob",
  4: "tag",
};
const offsetDelta = 6;
export const idDelta = 7;

const indexHeader = "\xfftOc\0\0\0\x02";
const idsStart = indexHeader.length + 256 * 4;
/** The longest that git makes. */
const maxChain = 4095;
const basesBytes = 8 * 1024 * 1024;

interface PackEntry {
  offset: number;
  /** Where its compressed data starts. */
  start: number;
  /** Of that data, which for a delta is not the object. */
  size: number;
}

/** The most that `size` bytes come to when they are deflated. */
export function deflatedBound(size: number): number {
  return Math.ceil(size * 1.15) + 128;
}

/** Inflates the start of `input` to exactly `size` bytes, and says how much of it that took. */
export async function inflateExactly(input: Buffer, size: number) {
  // With room for all of it in one chunk, zlib has nothing to join.
  const options = { info: true, maxOutputLength: size + 1, chunkSize: size + 64 };
  let result: unknown;
  try {
    result =
      size < largeBytes ? inflateSync(input, options) : await promisify(inflate)(input, options);
  } catch (error) {
    throw damaged("an object is corrupt or cut short", error);
  }
  const { buffer, engine } = result as { buffer: Buffer; engine: { bytesWritten: number } };
  if (buffer.length !== size) throw damaged("an object has the wrong size");
  return { data: buffer, used: engine.bytesWritten };
}

/** Reads parts of a file. It is closed whenever the event loop turns, so nobody has to close it. */
class Parts {
  readonly #path: string;
  #file: number | undefined;
  #size = 0;

  constructor(path: string) {
    this.#path = path;
  }

  /** Fewer than `length` bytes at the end of the file. */
  upTo(position: number, length: number): Buffer {
    const file = this.#file ?? this.#open();
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, this.#size - position)));
    return bytes.length > 0 ? bytes.subarray(0, readSync(file, bytes, { position })) : bytes;
  }

  exactly(position: number, length: number): Buffer {
    const bytes = this.upTo(position, length);
    if (bytes.length !== length) throw damaged("a pack's index is malformed");
    return bytes;
  }

  #open(): number {
    const file = (this.#file = openSync(this.#path, "r"));
    setImmediate(() => {
      this.#file = undefined;
      closeSync(file);
    });
    this.#size = fstatSync(file).size;
    return file;
  }
}

/** A git pack with its index, read in place. Every size is checked before memory is taken for it. */
export class PackFile {
  readonly path: string;
  readonly indexPath: string;
  readonly #pack: Parts;
  readonly #index: Parts;
  #fanout?: Buffer;
  /** The index's ids and offsets, by the first byte of the id. */
  readonly #shards: ({ ids: Buffer; offsets: Buffer } | undefined)[] = [];
  /** Objects that deltas were recently applied to, by offset. */
  readonly #bases = new Map<number, Buffer>();
  #basesBytes = 0;

  /** `stem` is the path of both files, without `.pack` and `.idx`. */
  constructor(stem: string) {
    this.path = `${stem}.pack`;
    this.indexPath = `${stem}.idx`;
    this.#pack = new Parts(this.path);
    this.#index = new Parts(this.indexPath);
  }

  has(id: string): boolean {
    return this.offsetOf(id) !== undefined;
  }

  *ids(): Generator<string> {
    const ids = this.#index.exactly(idsStart, this.#countUpTo(255) * 20);
    for (let at = 0; at < ids.length; at += 20) yield ids.toString("hex", at, at + 20);
  }

  offsetOf(id: string): number | undefined {
    const lead = parseInt(id.slice(0, 8), 16);
    const { ids, offsets } = this.#shard(lead >>> 24);
    const count = ids.length / 20;
    let low = 0;
    for (let high = count; low < high;) {
      const middle = (low + high) >>> 1;
      if (ids.readUInt32BE(middle * 20) < lead) low = middle + 1;
      else high = middle;
    }
    for (; low < count && ids.readUInt32BE(low * 20) === lead; low++) {
      if (ids.toString("hex", low * 20, low * 20 + 20) !== id) continue;
      const offset = offsets.readUInt32BE(low * 4);
      if (offset < 2 ** 31) return offset;
      const position = idsStart + this.#countUpTo(255) * 28 + (offset - 2 ** 31) * 8;
      return Number(this.#index.exactly(position, 8).readBigUInt64BE());
    }
    return undefined;
  }

  header(offset: number): { type: ObjectType; size: number } {
    const { type, base, deltas } = this.#chain(offset);
    if (!deltas[0]) return { type, size: base.size };
    // Enough for the longest code table of a deflate block, and the two sizes after it.
    const start = this.#pack.upTo(deltas[0].start, 512);
    try {
      const options = { finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 1024 };
      return { type, size: resultSizeOf(inflateSync(start, options)) };
    } catch (error) {
      throw damaged("an object is corrupt or cut short", error);
    }
  }

  /** Throws if the object, or one that it is made from, is larger than `maxBytes`. */
  async read(offset: number, maxBytes: number): Promise<Buffer> {
    const allow = (size: number) => {
      if (size <= maxBytes) return;
      throw overLimit(
        `A packed object of ${sizeText(size)} is over the limit of ${sizeText(maxBytes)} for reading one whole. If it is sound, raise the limit.`,
      );
    };
    const dataOf = async ({ start, size }: PackEntry) => {
      allow(size);
      return (await inflateExactly(this.#pack.upTo(start, deflatedBound(size)), size)).data;
    };
    const { base, deltas } = this.#chain(offset);
    const known = deltas.find((delta) => this.#bases.has(delta.offset)) ?? base;
    let body = this.#bases.get(known.offset) ?? (await dataOf(base));
    let at = known.offset;
    for (const delta of deltas
      .slice(0, known === base ? undefined : deltas.indexOf(known))
      .reverse()) {
      this.#remember(at, body);
      [at, body] = [delta.offset, applyDelta(body, await dataOf(delta), allow)];
    }
    return body;
  }

  /** The object in chunks. Undefined for a delta, which has to be read whole. */
  stream(offset: number): AsyncIterable<Buffer> | undefined {
    const { base, deltas } = this.#chain(offset);
    if (deltas.length > 0) return undefined;
    return inflateFile(this.path, base.start, base.start + deflatedBound(base.size));
  }

  #remember(offset: number, body: Buffer): void {
    if (body.length > largeBytes || this.#bases.has(offset)) return;
    if (this.#basesBytes > basesBytes) {
      this.#bases.clear();
      this.#basesBytes = 0;
    }
    this.#bases.set(offset, body);
    this.#basesBytes += body.length;
  }

  /** The whole object that the one at `offset` is made from, and the deltas, the last to apply first. */
  #chain(offset: number): { type: ObjectType; base: PackEntry; deltas: PackEntry[] } {
    const deltas: PackEntry[] = [];
    for (let next: number | undefined = offset; next !== undefined && next > 0;) {
      const bytes = this.#pack.upTo(next, 32);
      let at = 0;
      const more = () => (bytes[at++] ?? 0) >= 128;
      const last = () => (bytes[at - 1] ?? 0) & 127;
      const kind = ((bytes[0] ?? 0) >> 4) & 7;
      let goesOn = more();
      let size = last() & 15;
      for (let scale = 16; goesOn; scale *= 128) {
        goesOn = more();
        size += last() * scale;
      }
      const type = wholeTypes[kind];
      if (type) return { type, base: { offset: next, start: next + at, size }, deltas };
      let base: number | undefined;
      if (kind === offsetDelta) {
        let distance = -1;
        do {
          goesOn = more();
          distance = (distance + 1) * 128 + last();
        } while (goesOn);
        base = next - distance;
      } else if (kind === idDelta) base = this.offsetOf(bytes.toString("hex", at, (at += 20)));
      if (deltas.push({ offset: next, start: next + at, size }) > maxChain) break;
      next = base;
    }
    throw damaged("a pack holds a malformed object");
  }

  /** How many ids start with a byte of at most `first`. */
  #countUpTo(first: number): number {
    this.#fanout ??= this.#index.exactly(0, idsStart);
    if (this.#fanout.toString("latin1", 0, indexHeader.length) !== indexHeader)
      throw damaged("a pack's index is malformed");
    return first < 0 ? 0 : this.#fanout.readUInt32BE(indexHeader.length + first * 4);
  }

  #shard(first: number): { ids: Buffer; offsets: Buffer } {
    const known = this.#shards[first];
    if (known) return known;
    const start = this.#countUpTo(first - 1);
    const count = this.#countUpTo(first) - start;
    return (this.#shards[first] = {
      ids: this.#index.exactly(idsStart + start * 20, count * 20),
      offsets: this.#index.exactly(idsStart + this.#countUpTo(255) * 24 + start * 4, count * 4),
    });
  }
}

/** What the deflated data at `start` in a file expands to. It reads no further than `end`. */
export async function* inflateFile(
  path: string,
  start = 0,
  end = Infinity,
): AsyncGenerator<Buffer> {
  const input = createReadStream(path, { start, end, highWaterMark: largeBytes });
  try {
    yield* pipeline(input, createInflate({ chunkSize: largeBytes }), () => {});
  } catch (error) {
    throw damaged("an object is corrupt or cut short", error);
  } finally {
    input.destroy();
  }
}
