import type { Clock } from "@farhand/core";

export interface TimerOptions {
  clock: Clock;
  silenceMs: number;
  promptMs: number;
  /** Asked after a silence. True if there is a reason for it, and the turn may go on. */
  isStillWorking: () => Promise<boolean>;
  /** Completes "The agent …". */
  onTimeout: (what: string) => void;
}

/** A turn's two time-outs: for a silence, and for the whole. Neither runs while Farhand keeps the agent waiting. */
export class TurnTimer implements Disposable {
  readonly #options: TimerOptions;
  #heardAt = 0;
  #deadline = 0;
  #pausedAt = 0;
  #holds = 0;
  #stopped = false;
  #cancel = () => {};

  constructor(options: TimerOptions) {
    this.#options = options;
    this.heard();
    this.#deadline = this.#heardAt + options.promptMs;
    this.#arm();
  }

  heard(): void {
    this.#heardAt = this.#options.clock.now();
  }

  async pausedFor<T>(work: Promise<T>): Promise<T> {
    if (this.#holds++ === 0) this.#pausedAt = this.#options.clock.now();
    this.#cancel();
    try {
      return await work;
    } finally {
      if (--this.#holds === 0) {
        this.heard();
        this.#deadline += this.#heardAt - this.#pausedAt;
        this.#arm();
      }
    }
  }

  [Symbol.dispose](): void {
    this.#stopped = true;
    this.#cancel();
  }

  #arm(): void {
    const { clock, silenceMs } = this.#options;
    this.#cancel();
    if (this.#stopped || this.#holds > 0) return;
    const due = Math.min(this.#deadline, this.#heardAt + silenceMs);
    this.#cancel = clock.after(due - clock.now(), () => void this.#check());
  }

  async #check(): Promise<void> {
    const { clock, silenceMs, promptMs, isStillWorking, onTimeout } = this.#options;
    if (clock.now() >= this.#deadline)
      return onTimeout(`took over ${promptMs / 1000} s for one prompt`);
    const silent = () =>
      !this.#stopped && this.#holds === 0 && clock.now() - this.#heardAt >= silenceMs;
    if (silent() && (await isStillWorking())) this.heard();
    if (silent()) onTimeout(`was silent for ${silenceMs / 1000} s`);
    else this.#arm();
  }
}
