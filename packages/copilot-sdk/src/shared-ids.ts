import type { Clock } from "@farhand/core";
import { settlesWithin, Wakeup } from "@farhand/core/support";
import type { SessionEvent } from "@github/copilot-sdk";

export interface AskedCall {
  name: string;
  arguments?: unknown;
}

/** The calls of one answer that have one id. */
interface Group {
  calls: AskedCall[];
  hooked: number;
  ended: number;
}

/** An answer's event is a few milliseconds behind its hooks. */
const announcedWithinMs = 5000;
const unannounced =
  "This call did not run, because the Copilot runtime did not report it in time. Make it again.";

/**
 * Finds the calls of one answer that share an id. The runtime would run the first once for each of
 * them, and shows its hook only that first one, so they are known only from the answer's event.
 */
export class SharedIds {
  readonly #clock: Clock;
  /** Each agent's latest answer, by id. */
  readonly #answers = new Map<string | undefined, Map<string, Group>>();
  readonly #answered = new Wakeup();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  handle(event: SessionEvent): void {
    if (event.type === "assistant.message" && event.data.toolRequests?.length) {
      const byId = Map.groupBy(event.data.toolRequests, ({ toolCallId }) => toolCallId);
      const groups = byId
        .entries()
        .map(([id, calls]) => [id, { calls, hooked: 0, ended: 0 }] as const);
      this.#answers.set(event.agentId, new Map(groups));
      this.#answered.wake();
    } else if (event.type === "tool.execution_complete") {
      const group = this.#answers.get(event.agentId)?.get(event.data.toolCallId);
      if (group) group.ended++;
    }
  }

  /** A restarted runtime asks the hook again about the main agent's calls that were waiting. */
  expectAgain(isWaiting: (id: string) => boolean): void {
    for (const [id, group] of this.#answers.get(undefined) ?? [])
      if (isWaiting(id)) group.hooked = group.ended;
  }

  /**
   * All calls with the id of one that the hook is asked about. Call it once for each time it is.
   * Rejects if they cannot be known.
   */
  async callsWith(
    id: string,
    agentId: string | undefined,
    signal: AbortSignal,
  ): Promise<AskedCall[]> {
    for (;;) {
      signal.throwIfAborted();
      const group = this.#answers.get(agentId)?.get(id);
      // A group that is used up is from an earlier answer, whose id the model has used again.
      if (group && Math.max(group.hooked, group.ended) < group.calls.length) {
        group.hooked++;
        return group.calls;
      }
      const answered = this.#answered.wait(signal);
      if (!(await settlesWithin(answered, announcedWithinMs, this.#clock)))
        throw new Error(unannounced);
    }
  }
}
