import type { Clock } from "../src/support/clock.ts";

/** Time that moves only when a test moves it. */
export class ManualClock implements Clock {
  readonly timers = new Set<{ at: number; callback: () => void }>();
  #now = 0;

  now(): number {
    return this.#now;
  }

  after(ms: number, callback: () => void): () => void {
    const timer = { at: this.#now + ms, callback };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  advance(ms: number): void {
    this.#now += ms;
    for (const timer of this.timers) {
      if (timer.at <= this.#now && this.timers.delete(timer)) timer.callback();
    }
  }
}
