import { type Clock, FarhandError } from "@farhand/core";
import { Wakeup } from "@farhand/core/support";
import type { ToSource } from "../wire.ts";

/** Until a grant says how long leases last. */
const firstRetryMs = 1000;

/**
 * A worker's right to start tools for a chat that may fail over. It runs from the moment that it
 * was asked for, by this machine's clock, so neither a slow link nor another clock can stretch it.
 */
export class ToolLease {
  readonly #send: (message: ToSource) => void;
  readonly #clock: Clock;
  readonly #changed = new Wakeup();
  #held = { from: 0, ms: 0 };
  #cancel?: () => void;
  #ended = false;
  #refusing = false;

  constructor(send: (message: ToSource) => void, clock: Clock) {
    this.#send = send;
    this.#clock = clock;
  }

  /** Asks now, and again and again until `stopRenewing`. */
  renew(): void {
    this.#cancel?.();
    if (this.#ended) return;
    this.#send({ type: "lease.wanted", at: this.#clock.now() });
    this.#cancel = this.#clock.after(this.#held.ms / 4 || firstRetryMs, () => this.renew());
  }

  stopRenewing(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }

  granted(from: number, ms: number): void {
    const first = this.#held.ms === 0;
    this.#held = { from, ms };
    this.#changed.wake();
    if (first && this.#cancel && ms / 4 < firstRetryMs) this.renew();
  }

  get valid(): boolean {
    const age = this.#clock.now() - this.#held.from;
    return !this.#ended && age >= 0 && age < this.#held.ms;
  }

  /** Resolves while the lease is valid. Rejects after `refuse`. */
  async wait(): Promise<void> {
    while (!this.valid) {
      if (this.#refusing) throw new FarhandError("fenced", "The chat has left this worker.");
      await this.#changed.wait();
    }
  }

  /** No tool starts from now on. Those that wait go on waiting. */
  end(): void {
    this.#ended = true;
    this.stopRenewing();
  }

  refuse(): void {
    this.#refusing = true;
    this.#changed.wake();
  }
}
