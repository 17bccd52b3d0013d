import { reportLimits, type TurnStatus } from "@farhand/core";
import type { Cursor, ReportedCall, TurnReport } from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";
import { shorten } from "@farhand/core/support";

interface TrailCall extends ReportedCall {
  /** The last batch that had news of it. */
  n: number;
  /** Whether it has asked its source for an approval or a result, and been given neither. */
  waiting?: boolean;
}

/** The calls of one turn that its source may not have, in short, for a source that has left the turn. */
export class TurnTrail {
  readonly turnId: string;
  readonly #calls = new Map<string, TrailCall>();
  /** The last batch of each call that made way for later ones. */
  #omitted: number[] = [];
  #status?: TurnStatus;
  /** The batch that ended the turn. */
  endedAt = Infinity;
  /**
   * Set once a later source has taken the turn up. That one may have a copy of the store, so what it
   * acknowledges may still be missing from the first.
   */
  takenOver = false;

  constructor(turnId: string) {
    this.turnId = turnId;
  }

  follow(events: readonly ClientEvent[], n: number): void {
    for (const event of events) {
      const call = "callId" in event ? this.#calls.get(event.callId ?? "") : undefined;
      if (event.type === "tool.started") this.#start(event, n);
      else if (event.type === "turn.ended") [this.#status, this.endedAt] = [event.status, n];
      else if (call && event.type === "tool.ended") {
        const output = shorten(event.output, reportLimits.outputLength);
        const { status, exitCode, cause } = event;
        Object.assign(call, { n, result: { status, exitCode, cause, output } });
      } else if (call && (event.type === "tool.requested" || event.type === "approval.requested"))
        call.waiting = true;
    }
  }

  /** Drops the calls whose end the source has committed. */
  trim(acked: number): void {
    if (this.takenOver) return;
    for (const [id, { n, result }] of this.#calls) if (result && n <= acked) this.#calls.delete(id);
    this.#omitted = this.#omitted.filter((n) => n > acked);
  }

  reportAfter({ placement, n: committed }: Cursor): TurnReport {
    // A call that the source has not seen cannot have been approved, so one that waits has not run.
    const calls = [...this.#calls.values()]
      .filter(({ n, result, waiting }) => n > committed && (result ?? !waiting))
      .map(({ name, subject, result }) => ({ name, subject, result }));
    const omitted = this.#omitted.filter((n) => n > committed).length;
    return { placement, calls, omitted, status: this.#status };
  }

  #start(started: Extract<ClientEvent, { type: "tool.started" }>, n: number): void {
    const { callId, name, input } = started;
    const subject = started.subject || JSON.stringify(input);
    const short = (text: string) => shorten(text, reportLimits.subjectLength);
    this.#calls.set(callId, { name: short(name), subject: short(subject), n });
    for (const [id, oldest] of this.#calls) {
      if (this.#calls.size <= reportLimits.calls) break;
      this.#calls.delete(id);
      this.#omitted.push(oldest.n);
    }
  }
}
