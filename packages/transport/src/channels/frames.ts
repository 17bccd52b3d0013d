import { FarhandError, limits } from "@farhand/core";

/** A kind's position is its number on the wire. */
const frameKinds = ["plain", "deflated", "end", "error", "zstd"] as const;
const headerBytes = 5;

export interface Frame {
  kind: (typeof frameKinds)[number];
  payload: Uint8Array;
}

/** One byte of kind, four of big-endian length, then a copy of the payload. */
export function encodeFrame({ kind, payload }: Frame): Buffer {
  const bytes = Buffer.allocUnsafe(headerBytes + payload.length);
  bytes.writeUInt8(frameKinds.indexOf(kind), 0);
  bytes.writeUInt32BE(payload.length, 1);
  bytes.set(payload, headerBytes);
  return bytes;
}

/** Finds frames in a stream of chunks, in time and space linear in the bytes received. */
export class FrameParser {
  /** Undefined while a header is being read. */
  #kind: Frame["kind"] | undefined;
  #wanted = headerBytes;
  #part = Buffer.alloc(0);
  #filled = 0;

  /** Throws `protocol` at the first bad header, after yielding the frames before it. */
  *push(chunk: Uint8Array): Generator<Frame> {
    for (let offset = 0; ;) {
      const piece = chunk.subarray(offset, offset + this.#wanted - this.#filled);
      offset += piece.length;
      this.#append(piece);
      if (this.#filled < this.#wanted) return;

      const [kind, part] = [this.#kind, this.#part];
      this.#part = Buffer.alloc(0);
      this.#filled = 0;
      if (kind) {
        this.#kind = undefined;
        this.#wanted = headerBytes;
        yield { kind, payload: part };
      } else {
        this.#readHeader(part);
      }
    }
  }

  /** Grows in steps, so a header alone cannot make us reserve the length that it claims. */
  #append(piece: Uint8Array): void {
    const filled = this.#filled + piece.length;
    if (filled > this.#part.length) {
      const grown = Buffer.allocUnsafe(Math.min(this.#wanted, 8 * filled));
      this.#part.copy(grown, 0, 0, this.#filled);
      this.#part = grown;
    }
    this.#part.set(piece, this.#filled);
    this.#filled = filled;
  }

  #readHeader(header: Buffer): void {
    const kind = frameKinds[header.readUInt8(0)];
    const length = header.readUInt32BE(1);
    if (!kind) {
      throw new FarhandError("protocol", `A frame is of unknown kind ${header.readUInt8(0)}.`);
    }
    if (length > limits.messageBytes) {
      throw new FarhandError(
        "protocol",
        `A frame claims ${length} bytes; the limit is ${limits.messageBytes}.`,
      );
    }
    this.#kind = kind;
    this.#wanted = length;
  }
}
