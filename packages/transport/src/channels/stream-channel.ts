import { constants, type Http2Stream } from "node:http2";
import { PassThrough } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { FarhandError, limits } from "@farhand/core";
import { Wakeup } from "@farhand/core/support";
import { z } from "zod";
import { bounds } from "../bounds.ts";
import type { Channel } from "./channel.ts";
import { Compression } from "./compression.ts";
import type { Context } from "../context.ts";
import { asLinkError } from "../failure.ts";
import { encodeFrame, type Frame, FrameParser } from "./frames.ts";
import { decodeJson, encodeJson } from "../json.ts";

/** Frames are handed on in slices, so that a slow delivery can be told from a stalled one. */
const sliceBytes = 64 * 1024;
/** What a queued frame costs beyond its payload. Without it, empty messages would be free. */
const frameOverheadBytes = 256;

const errorFrameSchema = z.object({
  code: z.enum(["protocol", "limit_exceeded", "unsupported"]).catch("protocol"),
  message: z.string().max(1024),
});

/**
 * A channel on one HTTP/2 stream. Node ends a stream in much the same way whether it was finished
 * or cut, so only an `end` frame counts as a graceful close.
 */
export class StreamChannel implements Channel {
  readonly #stream: Http2Stream;
  readonly #context: Context;
  readonly #over = new AbortController();
  readonly closed: AbortSignal = this.#over.signal;
  /** What the iterator throws once the inbox is empty. */
  #failure: FarhandError | undefined;
  #stopLingering: (() => void) | undefined;
  #workBytes = 0;

  readonly #outgoing = new Compression();
  readonly #outbox = new PassThrough({ writableHighWaterMark: bounds.outboxBytes });
  readonly #room = new Wakeup();

  readonly #incoming = new Compression();
  readonly #parser = new FrameParser();
  /** Still compressed, so that what waits here is no larger than what crossed the link. */
  readonly #inbox: Frame[] = [];
  #inboxBytes = 0;
  readonly #arrival = new Wakeup();

  constructor(stream: Http2Stream, context: Context) {
    this.#stream = stream;
    this.#context = context;
    this.#outbox.on("drain", () => this.#room.wake()).pipe(stream);
    const dropped = (cause?: unknown) => this.cut(asLinkError(cause, "The channel was cut"));
    stream.on("data", (chunk: Buffer) => this.#receive(chunk));
    stream.on("end", () => this.closed.aborted || dropped());
    stream.on("error", dropped);
    stream.on("close", dropped);
  }

  async send(message: Uint8Array): Promise<void> {
    if (this.closed.aborted) return;
    if (message.length > limits.messageBytes) {
      const text = `A message has ${message.length} bytes; the limit is ${limits.messageBytes}.`;
      return this.fail(new FarhandError("limit_exceeded", text));
    }
    const bytes = encodeFrame(this.#outgoing.pack(message));
    for (let offset = 0; offset < bytes.length; offset += sliceBytes) {
      this.#outbox.write(bytes.subarray(offset, offset + sliceBytes));
    }
    if (this.#outbox.writableNeedDrain && !this.closed.aborted) await this.#room.wait();
    await this.#yieldIfBusy(message);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Uint8Array, void> {
    try {
      for (;;) {
        const frame = this.#inbox.shift();
        if (frame) {
          const message = this.#take(frame);
          yield message;
          await this.#yieldIfBusy(message);
        } else if (this.#failure) throw this.#failure;
        else if (this.closed.aborted) return;
        else await this.#arrival.wait();
      }
    } finally {
      this.close();
    }
  }

  close(): void {
    this.#inbox.length = 0;
    this.#endWith({ kind: "end", payload: new Uint8Array() });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.close();
  }

  /** Ends the channel with an error that both sides see. */
  fail(error: FarhandError): void {
    const payload = encodeJson({ code: error.code, message: error.message });
    this.#endWith({ kind: "error", payload }, error);
  }

  /** Gives up the stream at once, with whatever it had yet to deliver. */
  cut(error: FarhandError): void {
    this.#stopLingering?.();
    this.#outbox.unpipe().destroy();
    this.#stream.close(constants.NGHTTP2_CANCEL);
    this.#settle(error);
  }

  #receive(chunk: Buffer): void {
    if (this.closed.aborted) return;
    try {
      for (const frame of this.#parser.push(chunk)) {
        if (frame.kind === "end") return this.#peerEnded();
        if (frame.kind === "error") {
          const { code, message } = decodeJson(errorFrameSchema, frame.payload, "An error frame");
          return this.#peerEnded(new FarhandError(code, message));
        }
        this.#inbox.push(frame);
        this.#inboxBytes += frame.payload.length + frameOverheadBytes;
        this.#arrival.wake();
      }
      if (this.#inboxBytes > bounds.inboxBytes) this.#stream.pause();
    } catch (error) {
      this.fail(asLinkError(error));
    }
  }

  #take(frame: Frame): Uint8Array {
    this.#inboxBytes -= frame.payload.length + frameOverheadBytes;
    if (this.#inboxBytes <= bounds.inboxBytes) this.#stream.resume();
    try {
      return this.#incoming.unpack(frame);
    } catch (error) {
      this.fail(asLinkError(error));
      throw error;
    }
  }

  /**
   * Gives the event loop a turn now and then. Messages that compress well hardly fill a buffer, so
   * flow control alone would let a tight loop over them starve other channels and the heartbeat.
   */
  async #yieldIfBusy(message: Uint8Array): Promise<void> {
    this.#workBytes += message.length + frameOverheadBytes;
    if (this.#workBytes < sliceBytes) return;
    this.#workBytes = 0;
    await setImmediate();
  }

  #endWith(last: Frame, failure?: FarhandError): void {
    if (this.closed.aborted) return;
    this.#outbox.end(encodeFrame(last));
    this.#drain(failure);
  }

  /** The peer reads nothing after its last frame, so what we have yet to send is dropped. */
  #peerEnded(failure?: FarhandError): void {
    this.#outbox.unpipe().destroy();
    this.#stream.end();
    this.#drain(failure);
  }

  /** Discards whatever else arrives, so that both halves of the stream can finish. */
  #drain(failure?: FarhandError): void {
    this.#stream.resume();
    this.#linger();
    this.#settle(failure);
  }

  #settle(failure?: FarhandError): void {
    if (this.closed.aborted) return;
    this.#failure = failure;
    this.#over.abort(failure ?? new FarhandError("closed", "The channel is closed."));
    this.#arrival.wake();
    this.#room.wake();
  }

  /**
   * Frees the stream if the peer takes nothing for `lingerMs`. A ping's answer comes after all that
   * was in flight, which tells a peer that does not read from a link that is only slow.
   */
  #linger(): void {
    const stream = this.#stream;
    const unsent = () => this.#outbox.writableLength + this.#outbox.readableLength;
    const before = unsent();
    const check = () => {
      if (stream.closed) return;
      if (unsent() !== before) this.#linger();
      // With no error code, the peer keeps what it has received for its reader.
      else if (stream.writableFinished) stream.close();
      else this.cut(asLinkError());
    };
    this.#stopLingering = this.#context.clock.after(this.#context.timings.lingerMs, () => {
      if (stream.session?.destroyed === false) stream.session.ping(check);
    });
  }
}

/** A channel that could not be opened. */
export function failedChannel(error: FarhandError): Channel {
  return {
    closed: AbortSignal.abort(error),
    send: () => Promise.resolve(),
    close() {},
    [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(error) }),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
