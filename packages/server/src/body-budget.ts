import { abortable, type Clock, FarhandError, limits, systemClock, Wakeup } from "@farhand/core";

/** No more than a socket buffers anyway. An approval or a stop never waits behind uploads. */
const smallBytes = 64 * 1024;
/** A sender that vanished closes no connection, and would keep its share for ever. */
const silenceMs = 60_000;

/** Reads one request's body. What it has read counts until it is disposed of. */
export interface Share extends Disposable {
  /** Throws `limit_exceeded` past `limits.requestBytes`. */
  text(): Promise<string>;
  /** For a reader that keeps one line at a time: only the unfinished one counts. */
  lines(): AsyncIterable<Uint8Array>;
}

/**
 * Bounds the memory of all the requests in progress. Once their bodies pass the budget, only the
 * oldest is read on, so that one can always finish and make room.
 */
export class BodyBudget {
  /** The bytes of each large body, oldest first. */
  readonly #held = new Map<Request, number>();
  readonly #freed = new Wakeup();
  readonly #clock: Clock;
  #total = 0;

  constructor(clock = systemClock) {
    this.#clock = clock;
  }

  share(request: Request): Share {
    return {
      text: () => this.#text(request),
      lines: () => this.#lines(request),
      [Symbol.dispose]: () => this.#release(request),
    };
  }

  async #text(request: Request): Promise<string> {
    checkLength(Number(request.headers.get("content-length")));
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of this.#chunks(request)) {
      checkLength((bytes += chunk.length));
      chunks.push(chunk);
      await this.#hold(request, bytes);
    }
    return new TextDecoder().decode(Buffer.concat(chunks));
  }

  async *#lines(request: Request): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    for await (const chunk of this.#chunks(request)) {
      await this.#hold(request, (bytes += chunk.length));
      yield chunk;
      const end = chunk.lastIndexOf(0x0a);
      if (end < 0) continue;
      this.#release(request);
      bytes = chunk.length - end;
    }
  }

  /** It never cancels the body, which would close the connection before a refusal is sent. */
  async *#chunks(request: Request): AsyncGenerator<Uint8Array> {
    const reader = request.body?.getReader();
    while (reader) {
      const read = reader.read().catch(blameSender);
      const { done, value } = await (this.#held.has(request) ? this.#unlessSilent(read) : read);
      if (done) return;
      yield value;
    }
  }

  #unlessSilent<T>(read: Promise<T>): Promise<T> {
    const silent = new AbortController();
    const cancel = this.#clock.after(silenceMs, () => {
      const message = `No more of the request's body came for ${silenceMs / 1000} s. Send it again.`;
      silent.abort(new FarhandError("limit_exceeded", message));
    });
    return abortable(read, silent.signal).finally(cancel);
  }

  async #hold(request: Request, bytes: number): Promise<void> {
    if (bytes <= smallBytes) return;
    this.#total += bytes - (this.#held.get(request) ?? 0);
    this.#held.set(request, bytes);
    while (this.#total > limits.heldRequestBytes && this.#held.keys().next().value !== request)
      await this.#freed.wait(request.signal);
  }

  #release(request: Request): void {
    this.#total -= this.#held.get(request) ?? 0;
    if (this.#held.delete(request)) this.#freed.wake();
  }
}

/** An upload that its sender gives up is no fault of the source, and must not be logged as one. */
function blameSender(cause: NodeJS.ErrnoException): never {
  if (cause.code !== "ECONNRESET") throw cause;
  throw new FarhandError("invalid_input", "The request's body was cut short.", { cause });
}

function checkLength(bytes: number): void {
  if (bytes > limits.requestBytes)
    throw new FarhandError("limit_exceeded", "The request's body is over 48 MiB.");
}
