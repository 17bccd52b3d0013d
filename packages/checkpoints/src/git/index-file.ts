import { closeSync, fstatSync, openSync, readFileSync, type Stats } from "node:fs";
import { isGone, unless } from "../disk/files.ts";

/** What git last saw of the tracked files, read from an index of gitformat-index(5). */
export class IndexFile {
  readonly #bytes: Buffer;
  readonly #writtenMs: number;
  /** Where the entry of each byte path starts. Paths in conflict are left out. */
  readonly #entries = new Map<string, number>();

  /** Undefined if there is none. Of a split index, it knows only a part. */
  static read(path: string): IndexFile | undefined {
    const file = unless(isGone, () => openSync(path, "r"));
    if (file === undefined) return undefined;
    using _ = { [Symbol.dispose]: () => closeSync(file) };
    return new IndexFile(readFileSync(file), fstatSync(file).mtimeMs);
  }

  private constructor(bytes: Buffer, writtenMs: number) {
    this.#bytes = bytes;
    this.#writtenMs = writtenMs;
    for (const [path, at] of entriesOf(bytes))
      if ((bytes.readUInt16BE(at + 60) & 0x3000) === 0) this.#entries.set(path, at);
  }

  /**
   * The id that git gave the file, if it has not been touched since. That is the id of its stored
   * form, which a filter or a conversion of line endings makes differ from its bytes.
   */
  idIfUntouched(path: string, stats: Stats): string | undefined {
    const at = this.#entries.get(path);
    if (at === undefined) return undefined;
    const isUntouched =
      // An edit in the same tick of the clock in which git looked would leave no trace.
      Math.max(stats.ctimeMs, stats.mtimeMs) < this.#writtenMs &&
      this.#isTime(at, stats.ctimeMs) &&
      this.#isTime(at + 8, stats.mtimeMs) &&
      this.#bytes.readUInt32BE(at + 20) === stats.ino % 2 ** 32 &&
      this.#bytes.readUInt32BE(at + 36) === stats.size % 2 ** 32;
    return isUntouched ? this.#bytes.toString("hex", at + 40, at + 60) : undefined;
  }

  /** To the microsecond, which is what a double holds. */
  #isTime(at: number, ms: number): boolean {
    const [seconds, nanoseconds] = [this.#bytes.readUInt32BE(at), this.#bytes.readUInt32BE(at + 4)];
    return Math.abs(seconds * 1000 + nanoseconds / 1e6 - ms) < 0.001;
  }
}

/** The byte path of each entry of an index, and where the entry starts. */
export function* entriesOf(bytes: Buffer): Generator<[path: string, at: number]> {
  const version = bytes.length < 12 ? 0 : bytes.readUInt32BE(4);
  if (version < 2 || version > 4) return;
  const text = bytes.toString("latin1");
  let path = "";
  for (let left = bytes.readUInt32BE(8), at = 12; left > 0 && at + 64 < bytes.length; left--) {
    const flags = bytes.readUInt16BE(at + 60);
    let start = at + (flags & 0x4000 ? 64 : 62);
    // Version 4 says how much of the path before to drop, and then what to add.
    let dropped = version === 4 ? -1 : path.length;
    for (let byte = version === 4 ? 128 : 0; byte >= 128;) {
      byte = bytes[start++] ?? 0;
      dropped = (dropped + 1) * 128 + (byte & 127);
    }
    const end = text.indexOf("\0", start);
    if (end < 0) return;
    path = path.slice(0, path.length - dropped) + text.slice(start, end);
    yield [path, at];
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
  }
}
