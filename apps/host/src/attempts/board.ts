import { Serial } from "@farhand/core/support";
import { say } from "../terminal/output.ts";
import { Progress } from "../terminal/progress.ts";

type Line = Parameters<typeof say>;

/** The most lines that wait for the user's answer. `farhand show` has the earlier ones. */
const mostHeld = 200;

/** Standard error, as several turns share it. While one of them asks something, the others' lines wait. */
export class Board implements Disposable {
  readonly #progress = new Progress();
  readonly #asks = new Serial();
  readonly #total: number;
  readonly #isQuiet: boolean;
  #ended = 0;
  /** Set while the user is being asked. */
  #held?: { lines: Line[]; dropped: number };

  /** A `quiet` one only asks. */
  constructor(total: number, { quiet = false }) {
    this.#total = total;
    this.#isQuiet = quiet;
    this.#showProgress();
  }

  say(...line: Line): void {
    if (this.#isQuiet) return;
    const held = this.#held;
    if (!held) {
      this.#progress.hide();
      say(...line);
      this.#showProgress();
    } else if (held.lines.push(line) > mostHeld) {
      held.lines.shift();
      held.dropped++;
    }
  }

  /** How far the copies have come, or undefined once a turn runs. */
  wait(detail: string | undefined): void {
    if (!this.#isQuiet) this.#progress.report(detail);
  }

  ended(): void {
    this.#ended++;
    this.#showProgress();
  }

  /** Gives `ask` the terminal to itself, once the asks before it are over. */
  alone(ask: () => Promise<void>): Promise<void> {
    return this.#asks.run(async () => {
      const held = (this.#held = { lines: [] as Line[], dropped: 0 });
      this.#progress.hide();
      try {
        await ask();
      } finally {
        this.#held = undefined;
        if (held.dropped > 0) this.say(`(${held.dropped} lines are left out)`);
        for (const line of held.lines) this.say(...line);
        this.#showProgress();
      }
    });
  }

  /** Resolves once the last ask is over, and the lines that waited for it are written. */
  settled(): Promise<void> {
    return this.#asks.run(() => {});
  }

  [Symbol.dispose](): void {
    this.#progress[Symbol.dispose]();
  }

  #showProgress(): void {
    if (this.#held || (this.#isQuiet && process.stdout.isTTY)) return;
    this.#progress.show(`${this.#ended} of ${this.#total} attempts have ended`);
  }
}
