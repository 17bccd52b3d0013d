import type { Clock } from "../support/clock.ts";

const beatMs = 16;
/** The timer runs one beat longer for each this many waiters, up to four beats. */
const waitersPerBeat = 20;

/**
 * One timer for all the chats that are streaming, so that their batches leave in one write. With
 * many of them it slows down, since the work of sending would otherwise delay them all by more.
 */
export class Beat {
  static readonly #byClock = new WeakMap<Clock, Beat>();
  readonly #clock: Clock;
  readonly #waiters = new Set<() => void>();
  #cancel = () => {};

  static of(clock: Clock): Beat {
    const beat = Beat.#byClock.get(clock) ?? new Beat(clock);
    Beat.#byClock.set(clock, beat);
    return beat;
  }

  private constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Calls back on the next beat. Returns the function that cancels that. */
  next(callback: () => void): () => void {
    if (this.#waiters.size === 0) this.#wait(1);
    this.#waiters.add(callback);
    return () => {
      if (this.#waiters.delete(callback) && this.#waiters.size === 0) this.#cancel();
    };
  }

  #wait(round: number): void {
    this.#cancel = this.#clock.after(beatMs, () => {
      if (round < 4 && this.#waiters.size > round * waitersPerBeat) return this.#wait(round + 1);
      const due = [...this.#waiters];
      this.#waiters.clear();
      for (const callback of due) callback();
    });
  }
}
