import { untraced } from "@farhand/telemetry";
import type { RunningTurn } from "../turn/running-turn.ts";
import { headingOf, type Phase, type PhaseEvent, transition } from "./phase.ts";

/** Starts the work of a phase. `left` aborts when the chat leaves that phase. */
type Activity = (phase: Phase, left: AbortSignal) => void;

/** Holds a chat's phase, and runs each phase's work for as long as the phase lasts. */
export class Lifecycle {
  readonly #begin: Activity;
  #phase: Phase = { name: "opening" };
  #left = new AbortController();

  constructor(begin: Activity) {
    this.#begin = begin;
  }

  get phase(): Phase {
    return this.#phase;
  }

  get heading(): ReturnType<typeof headingOf> {
    return headingOf(this.#phase);
  }

  /** The turn that a back end has. A suspended or queued one is only in the log. */
  get turn(): RunningTurn | undefined {
    return "turn" in this.#phase ? this.#phase.turn : undefined;
  }

  apply(event: PhaseEvent): void {
    const before = this.#phase;
    const phase = (this.#phase = transition(before, event));
    if (phase.name === before.name) return;
    this.#left.abort();
    const { signal } = (this.#left = new AbortController());
    untraced(() => this.#begin(phase, signal));
  }
}
