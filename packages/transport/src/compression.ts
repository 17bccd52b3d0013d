import { constants, deflateRawSync, inflateRawSync, type ZlibOptions } from "node:zlib";
import { FarhandError, limits } from "@farhand/core";
import type { Frame } from "./frames.ts";

const historyBytes = 32 * 1024;
/** Below this, a message is sent as it is. */
const tinyBytes = 32;
/** Above this, speed counts for more than size, because compression blocks the event loop. */
const bigBytes = 64 * 1024;
const smallBytes = 512;
const smallChunkBytes = 1024;
const sampleBytes = 8 * 1024;

/**
 * Compresses one direction of one channel. Each message is deflated alone, with the 32 KiB before
 * it as the dictionary: nearly the ratio of one long stream, but an idle channel holds those bytes
 * and no zlib context. Both ends must see the same messages in the same order.
 */
export class Compression {
  /** Its first `#length` bytes are the latest. It grows to twice the history, and then slides. */
  #buffer = Buffer.alloc(0);
  #length = 0;

  pack(message: Uint8Array): Frame {
    const deflated = worthDeflating(message)
      ? deflateRawSync(message, this.#optionsFor(message))
      : message;
    this.#remember(message);
    return deflated.length < message.length
      ? { kind: "deflated", payload: deflated }
      : { kind: "plain", payload: message };
  }

  /** Throws `protocol` for damaged data, and for data that inflates past the message limit. */
  unpack({ kind, payload }: Frame): Uint8Array {
    const message = kind === "deflated" ? this.#inflate(payload) : payload;
    this.#remember(message);
    return message;
  }

  #inflate(payload: Uint8Array): Uint8Array {
    try {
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
    const dictionary = this.#latest(historyBytes);
    return length > bigBytes
      ? { dictionary, level: constants.Z_BEST_SPEED, chunkSize: length >> 2 }
      : { dictionary };
  }
}

/** A big message is judged by a sample, so that an archive or an image costs next to nothing. */
function worthDeflating(message: Uint8Array): boolean {
  if (message.length <= bigBytes) return message.length >= tinyBytes;
  const middle = message.length >> 1;
  const sample = message.subarray(middle, middle + sampleBytes);
  return deflateRawSync(sample, { level: constants.Z_BEST_SPEED }).length < sampleBytes * 0.95;
}
