import { type Clock, FarhandError, limits, systemClock } from "@farhand/core";
import { abortable, Wakeup, withTimeout } from "@farhand/core/support";

/** A body of up to this size takes none of the budget, so an approval or a stop never waits behind uploads. */
const smallBytes = 64 * 1024;
/** How long a sender may be silent. One that has vanished would otherwise keep its share for ever. */
const silenceMs = 60_000;
/** A sender that keeps others waiting counts as silent until it has sent this much. */
const progressBytes = 1024 * 1024;

/** Reads one request's body. What it has read counts until it is disposed of. */
export interface Share extends Disposable {
  /** Throws `limit_exceeded` past `limits.requestBytes`. */
  text(): Promise<string>;
  /** For a reader that keeps one line at a time: only the unfinished one counts. */
  lines(): AsyncIterable<Uint8Array>;
  /** For a reader that keeps none of them. A sender that falls silent is still given up. */
  bytes(): AsyncIterable<Uint8Array>;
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

  /** With `small`, a text that would take any of the budget is refused. */
  share(request: Request, { small = false } = {}): Share {
    return {
      text: () => this.#text(request, small),
      lines: () => this.#lines(request),
      bytes: () => this.#chunks(request, { timed: true }),
      [Symbol.dispose]: () => this.#release(request),
    };
  }

  async #text(request: Request, small: boolean): Promise<string> {
    checkLength(Number(request.headers.get("content-length")), small);
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of this.#chunks(request)) {
      checkLength((bytes += chunk.length), small);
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
  async *#chunks(request: Request, { timed = false } = {}): AsyncGenerator<Uint8Array> {
    const reader = request.body?.getReader();
    let [slowMs, bytes] = [0, 0];
    while (reader) {
      const askedAt = this.#clock.now();
      let read = reader.read().catch(asCutShort);
      if (timed || this.#held.has(request)) read = this.#within(silenceMs - slowMs, read);
      const { done, value } = await read;
      if (done) return;
      bytes += value.length;
      const keepsWaiting = this.#isOver && this.#held.size > 1 && this.#oldest === request;
      if (keepsWaiting && bytes < progressBytes) slowMs += this.#clock.now() - askedAt;
      else slowMs = bytes = 0;
      yield value;
    }
  }

  #within<T>(ms: number, read: Promise<T>): Promise<T> {
    const message = `Little or none of the request's body came in ${silenceMs / 1000} s. Send it again.`;
    const reason = () => new FarhandError("limit_exceeded", message);
    return withTimeout(this.#clock, Math.max(ms, 0), (late) => abortable(read, late), { reason });
  }

  async #hold(request: Request, bytes: number): Promise<void> {
    if (bytes <= smallBytes) return;
    this.#total += bytes - (this.#held.get(request) ?? 0);
    this.#held.set(request, bytes);
    while (this.#isOver && this.#oldest !== request)
      await this.#freed.wait(request.signal).catch(cutShort);
  }

  get #isOver(): boolean {
    return this.#total > limits.heldRequestBytes;
  }

  get #oldest(): Request | undefined {
    return this.#held.keys().next().value;
  }

  #release(request: Request): void {
    this.#total -= this.#held.get(request) ?? 0;
    if (this.#held.delete(request)) this.#freed.wake();
  }
}

/** An upload that its sender gives up is no fault of the source, and must not be logged as one. */
function asCutShort(cause: NodeJS.ErrnoException): never {
  if (cause.code !== "ECONNRESET") throw cause;
  return cutShort(cause);
}

function cutShort(cause: unknown): never {
  throw new FarhandError("invalid_input", "The request's body was cut short.", { cause });
}

function checkLength(bytes: number, small: boolean): void {
  const [limit, name] = small ? [smallBytes, "64 KiB"] : [limits.requestBytes, "48 MiB"];
  if (bytes > limit)
    throw new FarhandError("limit_exceeded", `The request's body is over ${name}.`);
}
