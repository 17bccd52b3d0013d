import { FarhandError } from "@farhand/core";
import { abortable } from "@farhand/core/support";

/** Reads a stream of chunks by length or by delimiter. */
export class ByteReader implements AsyncDisposable {
  /** How many bytes have been taken. */
  position = 0;
  readonly #chunks: AsyncIterator<Uint8Array>;
  readonly #signal: AbortSignal | undefined;
  #held: Buffer = Buffer.alloc(0);
  #ended = false;

  constructor(chunks: AsyncIterable<Uint8Array>, signal?: AbortSignal) {
    this.#chunks = chunks[Symbol.asyncIterator]();
    this.#signal = signal;
  }

  /** The next bytes, without taking them: at least `length`, unless the stream ends first. */
  async peek(length: number): Promise<Buffer> {
    if (this.#held.length >= length || this.#ended) return this.#held;
    // Chunks are copied as they come, since the producer may fill its buffer again.
    let room = this.#held;
    let filled = room.length;
    while (filled < length && !this.#ended) {
      const step = await abortable(this.#chunks.next(), this.#signal);
      if (step.done) this.#ended = true;
      else {
        const needed = filled + step.value.length;
        if (needed > room.length) {
          const larger = Buffer.allocUnsafe(Math.max(needed, Math.ceil(length * 1.1)));
          room.copy(larger, 0, 0, filled);
          room = larger;
        }
        room.set(step.value, filled);
        filled = needed;
      }
    }
    this.#held = room.subarray(0, filled);
    return this.#held;
  }

  async atEnd(): Promise<boolean> {
    return (await this.peek(1)).length === 0;
  }

  async take(length: number): Promise<Buffer> {
    const held = await this.peek(length);
    if (held.length < length) {
      throw new FarhandError("protocol", "The checkpoint data ends early. Send all of it again.");
    }
    this.#held = held.subarray(length);
    this.position += length;
    return held.subarray(0, length);
  }

  /** Takes the bytes up to and with `delimiter`, and returns those before it, one character each. */
  async until(delimiter: string): Promise<string> {
    let at = this.#held.indexOf(delimiter);
    while (at < 0 && !this.#ended)
      at = (await this.peek(this.#held.length * 2 + 1)).indexOf(delimiter);
    const taken = await this.take((at < 0 ? this.#held.length : at) + delimiter.length);
    return taken.toString("latin1", 0, at);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const closed = Promise.resolve(this.#chunks.return?.()).catch(() => {});
    // After an abort the producer may still be stuck in the read that was given up.
    if (!this.#signal?.aborted) await closed;
  }
}
