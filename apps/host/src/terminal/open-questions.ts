import { type EventOf, Serial, type StreamEvent } from "@farhand/core";
import { printError } from "./output.ts";

export type Asked = EventOf<"approval.requested" | "question.asked">;

/** Hands a chat's open approvals and questions on, one at a time, and withdraws those settled elsewhere. */
export class OpenQuestions implements Disposable {
  readonly #open = new Map<Asked, { settled: AbortController; put?: true }>();
  readonly #inTurn = new Serial();
  readonly #put: (asked: Asked, settled: AbortSignal) => Promise<void>;

  constructor(put: (asked: Asked, settled: AbortSignal) => Promise<void>) {
    this.#put = put;
  }

  follow(event: StreamEvent): void {
    if (event.type === "approval.requested" || event.type === "question.asked") {
      this.#open.set(event, { settled: new AbortController() });
    } else if (event.type === "approval.answered") {
      this.#settle((asked) => "requestId" in asked && asked.requestId === event.requestId);
    } else if (event.type === "tool.ended") {
      this.#settle(({ callId }) => callId === event.callId);
    } else if (event.type === "turn.aborting" || event.type === "turn.ended") {
      this.#settle(({ turnId }) => turnId === event.turnId);
    }
  }

  /** Call it only when up to date with the chat, since older events hold questions long answered. */
  ask(): void {
    for (const [asked, question] of this.#open) {
      if (question.put) continue;
      question.put = true;
      const { signal } = question.settled;
      this.#inTurn
        .run(() => (signal.aborted ? undefined : this.#put(asked, signal)))
        .catch(printError);
    }
  }

  [Symbol.dispose](): void {
    this.#settle(() => true);
  }

  #settle(matches: (asked: Asked) => boolean): void {
    for (const [asked, { settled }] of this.#open) {
      if (matches(asked) && this.#open.delete(asked)) settled.abort();
    }
  }
}
