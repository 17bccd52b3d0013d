import { messageOf } from "@farhand/core";
import { databaseDown } from "./failure.ts";

const baseMs = 5000;
/** 4 MiB a second. A server that is slower than this counts as unavailable. */
const bytesPerMs = 4194;

/** Bounds one call. The driver has no such limit, and retries a transaction for two minutes. */
export class Deadline implements Disposable {
  /** The last failure that was retried, which says more than a timeout does. */
  lastFailure: unknown;
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  readonly #startedAt = performance.now();
  #timer: NodeJS.Timeout | undefined;

  constructor() {
    this.allow(0);
  }

  get elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }

  /** Sets the deadline for a call that moves `bytes` in all. */
  allow(bytes: number): void {
    clearTimeout(this.#timer);
    this.signal.throwIfAborted();
    const leftMs = baseMs + bytes / bytesPerMs - this.elapsedMs;
    this.#timer = setTimeout(() => this.#expire(), Math.max(0, leftMs));
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
  }

  #expire(): void {
    const cause = this.lastFailure;
    const reason = cause ? messageOf(cause) : `no answer in ${Math.round(this.elapsedMs / 1000)} s`;
    this.#controller.abort(databaseDown(reason, cause));
  }
}
