import type { Clock } from "@farhand/core";

interface Timer {
  at: number;
  callback: () => void;
}

const longestRunMs = 10 * 60_000;

/** The manual clock. Time passes only in `run`, which jumps from one timer to the next. */
export class Timeline implements Clock {
  /** The next one to fire is last. Those of one instant fire in the order that they were set. */
  readonly #timers: Timer[] = [];
  #now = 0;
  #deadline = longestRunMs;

  now(): number {
    return this.#now;
  }

  /** Lets a long time pass at once. Call it only when no source is running. */
  skip(ms: number): void {
    for (const timer of this.#timers) timer.at += ms;
    this.#now += ms;
    this.#deadline += ms;
  }

  after(ms: number, callback: () => void): () => void {
    const timer = { at: this.#now + Math.ceil(ms), callback };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return () => {
      const index = this.#timers.indexOf(timer);
      if (index !== -1) this.#timers.splice(index, 1);
    };
  }

  /** Fires these in order, ahead of every timer. */
  next(callbacks: (() => void)[]): void {
    for (const callback of callbacks.toReversed()) this.#timers.push({ at: this.#now, callback });
  }

  /**
   * Fires timers until `work` settles, and lets all that each one sets off come to rest before the
   * next. It never yields to Node's event loop, so nothing outside can change the order.
   */
  async run<T>(work: Promise<T>): Promise<T> {
    let isSettled = false;
    const settle = () => (isSettled = true);
    work.then(settle, settle);
    while (true) {
      // A tick that is queued from a microtask runs once no microtask is left.
      await Promise.resolve();
      await new Promise((resolve) => process.nextTick(resolve));
      if (isSettled) return work;
      const timer = this.#timers.pop();
      if (!timer || timer.at > this.#deadline) throw new Error("Stuck: the run does not end.");
      this.#now = timer.at;
      timer.callback();
    }
  }
}

/**
 * The clock of one source or worker. Its timers, messages and the store's answers all reach it
 * through `after`, so holding or dropping those is all that it takes to freeze or kill it.
 */
export class Process implements Clock {
  readonly name: string;
  readonly #timeline: Timeline;
  readonly #killed = Promise.withResolvers<undefined>();
  /** What fell due while it was frozen. */
  readonly #held: (() => void)[] = [];
  state: "running" | "frozen" | "dead" = "running";

  constructor(name: string, timeline: Timeline) {
    this.name = name;
    this.#timeline = timeline;
  }

  get killed(): Promise<undefined> {
    return this.#killed.promise;
  }

  now(): number {
    return this.#timeline.now();
  }

  after(ms: number, callback: () => void): () => void {
    let isCancelled = false;
    const fire = () => {
      if (this.state === "frozen") this.#held.push(fire);
      else if (this.state === "running" && !isCancelled) callback();
    };
    const cancel = this.#timeline.after(ms, fire);
    return () => {
      isCancelled = true;
      cancel();
    };
  }

  freeze(): void {
    if (this.state === "running") this.state = "frozen";
  }

  thaw(): void {
    if (this.state !== "frozen") return;
    this.state = "running";
    this.#timeline.next(this.#held.splice(0));
  }

  kill(): void {
    this.state = "dead";
    this.#killed.resolve(undefined);
  }
}
