import { type Clock, type Logger, messageOf } from "@farhand/core";
import { sleep } from "@farhand/core/support";

/** Work that a source repeats until it closes. A failure is logged, and the next round tries again. */
export class Upkeep {
  readonly #options;
  readonly #loops: Promise<void>[] = [];

  constructor(options: { clock: Clock; logger: Logger; periodMs: number; closed: AbortSignal }) {
    this.#options = options;
  }

  /** `what` completes "Could not …". The first round starts at once. */
  repeat(what: string, work: () => Promise<void>, periodMs = this.#options.periodMs): void {
    const { clock, closed } = this.#options;
    const loop = async () => {
      while (!closed.aborted) {
        await work().catch((error: unknown) => this.warn(what, error));
        await sleep(clock, periodMs, closed).catch(() => {});
      }
    };
    this.#loops.push(loop());
  }

  warn(what: string, error: unknown): void {
    const { logger, closed } = this.#options;
    if (!closed.aborted) logger.warn(`Could not ${what}.`, { error: messageOf(error) });
  }

  /** Resolves once the source has closed and no round is under way. */
  async ended(): Promise<void> {
    await Promise.all(this.#loops);
  }
}
