import type { Clock } from "@farhand/core";

/** All that happened in a run, a line each, and the operations and states that it reached. */
export class Trace {
  readonly lines: string[] = [];
  readonly reached = new Set<string>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  add(text: string): void {
    this.lines.push(`${String(this.#clock.now()).padStart(6)} ${text}`);
  }

  /** For an operation, or a state that the simulation should be known to reach. */
  reach(kind: string, detail = ""): void {
    this.reached.add(kind);
    this.add(`* ${kind} ${detail}`);
  }
}
