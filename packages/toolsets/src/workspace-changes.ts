import type { Clock } from "@farhand/core";
import { Wakeup } from "@farhand/core/support";
import { finishesWithin } from "./finishes-within.ts";

/** A store does not announce what other processes write, so a watcher also looks this often. */
const pollMs = 2000;

/** Tells watchers that the entities or the layout may have changed. */
export class WorkspaceChanges {
  readonly #clock: Clock;
  readonly #closed: AbortSignal;
  readonly #wakeup = new Wakeup();
  #count = 0;

  constructor(clock: Clock, closed: AbortSignal) {
    this.#clock = clock;
    this.#closed = closed;
  }

  announce(): void {
    this.#count++;
    this.#wakeup.wake();
  }

  /** The present value, then each that differs. A slow reader skips to the latest. */
  async *follow<T>(read: () => Promise<T>, signal?: AbortSignal): AsyncGenerator<T, void> {
    const stop = AbortSignal.any(signal ? [signal, this.#closed] : [this.#closed]);
    let last: string | undefined;
    try {
      while (!stop.aborted) {
        const count = this.#count;
        const value = await read();
        const text = JSON.stringify(value);
        if (text !== last) yield value;
        last = text;
        if (count === this.#count) {
          await finishesWithin(this.#clock, pollMs, stop, (until) => this.#wakeup.wait(until));
        }
      }
    } catch (error) {
      if (!stop.aborted) throw error;
    }
  }
}
