import { FarhandError } from "@farhand/core";
import { stopRequested } from "./signals.ts";

/** Long enough for a `serve` to be restarted or replaced, and not for a script to hang. */
const sourceAwayMs = 60_000;

/** One for the process: `attach` watches turn after turn, and a signal may come between two. */
let terminated: Promise<unknown> | undefined;

/** When a command stops watching a turn that has not ended. */
export class Leaving implements Disposable {
  readonly #chatIds: string[];
  readonly #left = new AbortController();
  readonly signal = this.#left.signal;
  /** Set while the source is away. */
  #awayTimer?: NodeJS.Timeout;

  constructor(...chatIds: string[]) {
    this.#chatIds = chatIds;
  }

  /** From now on Ctrl-C calls `stopTurn`, or leaves if there is no source to tell. */
  handleSignals(stopTurn: () => void): void {
    const interrupt = () => (this.#awayTimer ? this.#giveUp() : stopTurn());
    process.once("SIGINT", interrupt);
    this.signal.addEventListener("abort", () => process.off("SIGINT", interrupt));
    // Leaving by the usual way out ends a turn that runs in this process, with its commands.
    terminated ??= stopRequested(["SIGTERM", "SIGHUP"]);
    void terminated.then(() =>
      this.#left.abort(new FarhandError("closed", `Left chat ${this.#chatIds.join(", ")}.`)),
    );
  }

  noteSource(isLost: boolean): void {
    clearTimeout(this.#awayTimer);
    this.#awayTimer = isLost ? setTimeout(() => this.#giveUp(), sourceAwayMs).unref() : undefined;
  }

  [Symbol.dispose](): void {
    this.#left.abort();
  }

  #giveUp(): void {
    const id = this.#chatIds.length === 1 ? this.#chatIds[0] : "ID";
    const message = `\`farhand serve\` has gone. A turn on a worker goes on; \`farhand attach ${id}\` picks it up.`;
    this.#left.abort(new FarhandError("link_down", message));
  }
}
