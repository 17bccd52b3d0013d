import type { StreamEvent } from "@farhand/core";

export const phases = ["stream", "approval", "builtin", "source", "function"] as const;
/** A message, a question, or a call by its kind of tool. The only built-in in use is the shell. */
export type Phase = (typeof phases)[number];

/** A call that has lasted this long is a slow one, so a fault can land inside it. */
const settledMs = 100;

/** What a turn is in the middle of, as its reader sees it. */
export class Activity {
  readonly #calls = new Map<string, { kind: string; since: number; question?: string }>();
  #streaming = false;

  isIn(phase: Phase): boolean {
    if (phase === "stream") return this.#streaming;
    return [...this.#calls.values()].some(({ kind, since, question }) =>
      question ? phase === "approval" : phase === kind && performance.now() - since > settledMs,
    );
  }

  note(event: StreamEvent): void {
    this.#streaming = event.type === "message.delta";
    const since = performance.now();
    if (event.type === "tool.started") this.#calls.set(event.callId, { kind: event.kind, since });
    else if (event.type === "tool.ended") this.#calls.delete(event.callId);
    for (const [id, call] of this.#calls) {
      if (event.type === "approval.requested" && event.callId === id) {
        call.question = event.requestId;
      } else if (event.type === "approval.answered" && event.requestId === call.question) {
        this.#calls.set(id, { kind: call.kind, since });
      }
    }
  }
}
