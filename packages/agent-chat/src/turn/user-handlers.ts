import type { ApprovalAnswer, ApprovalRequest, Question } from "@farhand/core";

export interface AskContext {
  chatId: string;
  turnId: string;
  /** Aborts when the answer is no longer needed. */
  signal: AbortSignal;
}

type Handler<Asked, Answer> = (asked: Asked, context: AskContext) => Answer | Promise<Answer>;

export type ApprovalHandler = Handler<ApprovalRequest, boolean | ApprovalAnswer>;
export type QuestionHandler = Handler<Question, string>;

/** The program's ways to ask its user. */
export interface UserHandlers {
  /** If it throws, the call is denied. */
  onApproval?: ApprovalHandler | undefined;
  /** If it throws, the model is told that the user is not available. */
  onQuestion?: QuestionHandler | undefined;
}

/** Puts each open item to a handler once, and withdraws it if it is settled some other way. */
export class Asking<Asked, Answer> {
  readonly #asked = new Map<string, AbortController>();
  readonly #ids: Omit<AskContext, "signal">;
  readonly #settle: (id: string, answer: Answer | undefined) => void;

  /** `settle` gets undefined if the handler threw. */
  constructor(
    ids: Omit<AskContext, "signal">,
    settle: (id: string, answer: Answer | undefined) => void,
  ) {
    this.#ids = ids;
    this.#settle = settle;
  }

  update(open: ReadonlyMap<string, Asked>, handler?: Handler<Asked, Answer>): void {
    for (const [id, asked] of this.#asked) {
      if (!open.has(id) && this.#asked.delete(id)) asked.abort();
    }
    for (const [id, item] of open) {
      if (!handler || this.#asked.has(id)) continue;
      const asked = new AbortController();
      this.#asked.set(id, asked);
      void Promise.try(handler, item, { ...this.#ids, signal: asked.signal })
        .catch(() => undefined)
        .then((answer) => asked.signal.aborted || this.#settle(id, answer));
    }
  }
}
