import { isAscii } from "node:buffer";
import {
  constants,
  deflateRawSync,
  inflateRawSync,
  type ZlibOptions,
  zstdCompressSync,
  zstdDecompressSync,
} from "node:zlib";
import { FarhandError, limits } from "@farhand/core";
import type { Frame } from "./frames.ts";

const historyBytes = 32 * 1024;
/** Below this, a message is sent as it is. */
const tinyBytes = 32;
/** Above this, Zstandard: compression blocks the event loop, and it is several times as fast. */
const bigBytes = 64 * 1024;
/** After a big message that hardly shrank, as of a git pack, this many bytes of big ones go untried. */
const untriedBytes = 4 * 1024 * 1024;
const smallBytes = 512;
const smallChunkBytes = 1024;

/**
 * Compresses one direction of one channel. Each message is deflated alone, with the 32 KiB before
 * it as the dictionary: nearly the ratio of one long stream, but an idle channel holds those bytes
 * and no zlib context. Both ends must see the same messages in the same order.
 */
export class Compression {
  /** Its first `#length` bytes are the latest. It grows to twice the history, and then slides. */
  #buffer = Buffer.alloc(0);
  #length = 0;
  #untried = 0;

  pack(message: Uint8Array): Frame {
    const packed = message.length >= tinyBytes && this.#compress(message);
    this.#remember(message);
    return packed && packed.payload.length < message.length
      ? packed
      : { kind: "plain", payload: message };
  }

  /** Throws `protocol` for damaged data, and for data that inflates past the message limit. */
  unpack({ kind, payload }: Frame): Uint8Array {
    const message = kind === "plain" ? payload : this.#expand(kind, payload);
    this.#remember(message);
    return message;
  }

  #compress(message: Uint8Array): Frame | undefined {
    if (message.length <= bigBytes)
      return { kind: "deflated", payload: deflateRawSync(message, this.#optionsFor(message)) };
    if ((this.#untried -= message.length) >= 0 && !isProbablyText(message)) return undefined;
    const payload = packBig(message);
    this.#untried = payload.length > 0.95 * message.length ? untriedBytes : 0;
    return { kind: "zstd", payload };
  }

  #expand(kind: Frame["kind"], payload: Uint8Array): Uint8Array {
    try {
      if (kind === "zstd") return unpackBig(payload);
      return inflateRawSync(payload, {
        dictionary: this.#latest(historyBytes),
        chunkSize: Math.max(smallChunkBytes, payload.length * 4),
        maxOutputLength: limits.messageBytes,
      });
    } catch (cause) {
      throw new FarhandError(
        "protocol",
        `A compressed message is damaged, or inflates past ${limits.messageBytes} bytes.`,
        { cause },
      );
    }
  }

  #remember(message: Uint8Array): void {
    const fresh = message.subarray(-historyBytes);
    if (this.#length + fresh.length > this.#buffer.length) {
      const kept = this.#latest(historyBytes - fresh.length);
      const size = 2 * (kept.length + fresh.length);
      if (size > this.#buffer.length) this.#buffer = Buffer.allocUnsafeSlow(size);
      this.#length = kept.copy(this.#buffer);
    }
    this.#buffer.set(fresh, this.#length);
    this.#length += fresh.length;
  }

  #latest(bytes: number): Buffer {
    return this.#buffer.subarray(Math.max(0, this.#length - bytes), this.#length);
  }

  /** Setting zlib up costs far more than deflating a few words, so a small message gets a small zlib. */
  #optionsFor({ length }: Uint8Array): ZlibOptions {
    if (length <= smallBytes)
      return {
        dictionary: this.#latest(1024),
        windowBits: 11,
        memLevel: 3,
        chunkSize: smallChunkBytes,
      };
    return { dictionary: this.#latest(historyBytes) };
  }
}

/** Whether a sample from its middle is all ASCII, which compressed data never is. */
function isProbablyText(message: Uint8Array): boolean {
  const middle = message.length >> 1;
  return isAscii(message.subarray(middle, middle + 32));
}

/** The length comes first, because Node does not report Zstandard data that is cut short. */
function packBig(message: Uint8Array): Uint8Array {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(message.length);
  const params = { [constants.ZSTD_c_compressionLevel]: 1 };
  return Buffer.concat([
    length,
    zstdCompressSync(message, { params, chunkSize: message.length >> 2 }),
  ]);
}

function unpackBig(payload: Uint8Array): Uint8Array {
  const length = Buffer.from(payload.subarray(0, 4)).readUInt32BE();
  if (length > limits.messageBytes) throw new RangeError("Too long.");
  const message = zstdDecompressSync(payload.subarray(4), {
    chunkSize: length + smallChunkBytes,
    maxOutputLength: length,
  });
  if (message.length !== length) throw new RangeError("Cut short.");
  return message;
}
