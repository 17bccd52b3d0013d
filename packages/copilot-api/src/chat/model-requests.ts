import type { LanguageModelV4CallOptions as CallOptions } from "@ai-sdk/provider";
import type { Chat, Turn } from "@farhand/backend";
import { messageOf } from "@farhand/core";
import { backoffMs, sleep } from "@farhand/core/support";
import type { Account } from "../api/account.ts";
import { askModel } from "../api/ask-model.ts";
import type { CopilotModel } from "../api/catalogue.ts";
import { failureOf, isPassing } from "../api/failure.ts";
import { gather, type Gathered, type Passage } from "../api/gather.ts";

export interface RequestsOptions {
  account: (signal: AbortSignal) => Promise<Account>;
  retries: number;
}

const longestWaitMs = 5 * 60_000;

/** One turn's requests to its model, with their retries and their live text. */
export class ModelRequests {
  /** The latest answer's passages so far, by the id of their messages. */
  readonly shown = new Map<Passage, string>();
  readonly #chat: Chat;
  readonly #turn: Turn;
  readonly #options: RequestsOptions;
  readonly #interactionId = crypto.randomUUID();
  #initiator: "user" | "agent";

  constructor(chat: Chat, turn: Turn, options: RequestsOptions) {
    this.#chat = chat;
    this.#turn = turn;
    this.#options = options;
    this.#initiator = turn.prompt.automatic ? "agent" : "user";
  }

  model(): Promise<CopilotModel> {
    return this.#retrying(async (_, model) => model);
  }

  /** With `show`, the answer's text is streamed to the reader. */
  async ask(options: CallOptions, show: boolean): Promise<Gathered> {
    const { signal, emit } = this.#turn;
    const onSend = () => (this.#initiator = "agent");
    const onText = (passage: Passage, text: string) => {
      const messageId = this.shown.get(passage) ?? crypto.randomUUID();
      this.shown.set(passage, messageId);
      const { type: kind, text: before } = passage;
      emit({ type: "message.delta", messageId, kind, offset: before.length, text });
    };
    return this.#retrying(async (account, model) => {
      const asking = { account, model, initiator: this.#initiator, onSend };
      const { parts } = await askModel(
        { ...asking, interactionId: this.#interactionId },
        { ...options, abortSignal: signal },
      );
      const answer = await gather(parts, show ? onText : undefined);
      const { inputTokens: input, outputTokens: output } = answer.usage;
      const usage = {
        inputTokens: count(input.total),
        outputTokens: count(output.total),
        cacheReadTokens: count(input.cacheRead),
        cacheWriteTokens: count(input.cacheWrite),
        reasoningTokens: count(output.reasoning),
      };
      emit({ type: "usage.reported", model: answer.response?.modelId ?? model.id, usage });
      return answer;
    });
  }

  /** Reports the text that was shown as whole messages. */
  complete(partial?: true): void {
    for (const [{ type: kind, text }, messageId] of this.shown)
      this.#turn.emit({ type: "message.completed", messageId, kind, text, partial });
    this.shown.clear();
  }

  async #retrying<T>(work: (account: Account, model: CopilotModel) => Promise<T>): Promise<T> {
    const { definition, clock } = this.#chat;
    const { signal, emit } = this.#turn;
    const { retries } = this.#options;
    for (let attempt = 0; ; attempt++) {
      try {
        const account = await this.#options.account(signal);
        return await work(account, await account.catalogue.find(definition.model.id, signal));
      } catch (error) {
        const failure = failureOf(error);
        const waitMs = Math.max(failure?.retryAfterMs ?? 0, backoffMs(attempt, 1000, 30_000));
        if (!isPassing(failure) || attempt >= retries || waitMs > longestWaitMs) throw error;
        for (const messageId of this.shown.values()) emit({ type: "message.discarded", messageId });
        this.shown.clear();
        const detail = `Trying again in ${Math.ceil(waitMs / 1000)} s. ${messageOf(error)}`;
        emit({ type: "turn.waiting", reason: "retry", detail });
        await sleep(clock, waitMs, signal);
        emit({ type: "turn.resumed" });
      }
    }
  }
}

/** The source refuses a batch whose counts are not counts. */
function count(value: number | undefined): number | undefined {
  return value !== undefined && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}
