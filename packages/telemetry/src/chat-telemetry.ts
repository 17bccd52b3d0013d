import { type Clock, type Logger, type StreamEvent, toErrorInfo } from "@farhand/core";
import { type Context, context, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { instruments } from "./instruments.ts";
import { type ChatFacts, SourceTurn, type ChatContext } from "./source-turn.ts";
import { endSpan } from "./spans.ts";
import { contextOf, traceparentOf } from "./traceparent.ts";

/** The spans, metrics and log lines of one open chat on its source, made from its events. */
export class ChatTelemetry {
  readonly #chat: ChatContext;
  readonly #turns = new Map<string, SourceTurn>();
  /** What this chat has added to the levels that all chats share. */
  #share = { openChats: 0, activeTurns: 0, queueDepth: 0 };

  constructor(
    chatId: string,
    facts: () => ChatFacts,
    { clock, logger }: { clock: Clock; logger: Logger },
  ) {
    this.#chat = { chatId, facts, clock, logger, meters: instruments() };
    this.#measure();
  }

  /**
   * Begins a turn's span under its `caller`'s. `store` keeps its `traceparent` with the prompt,
   * which is how a later owner of the chat finds the trace.
   */
  async accept(
    turnId: string,
    caller: Context,
    store: (traceparent?: string) => Promise<void>,
  ): Promise<void> {
    const turn = this.#begin(turnId, caller);
    try {
      await store(traceparentOf(turn.span));
    } catch (error) {
      const { code } = toErrorInfo(error);
      this.#turns.delete(turnId);
      this.#chat.meters.refusals.add(1, { "error.type": code });
      turn.log("warn", "A prompt was refused.", { code });
      endSpan(turn.span, {}, code);
      throw error;
    }
  }

  /** The parent for a chat client's spans. `stored` is the `traceparent` of the turn's prompt. */
  handOver(turnId: string, stored: string | undefined): string | undefined {
    let turn = this.#turns.get(turnId);
    if (!turn) {
      turn = this.#begin(turnId, contextOf(stored));
      turn.span.setAttribute("farhand.turn.taken_up", true);
      turn.log("info", "A turn was taken up.");
    }
    return traceparentOf(turn.span);
  }

  /** Runs a source tool in its span, so that its own spans and its child chats' turns fall under it. */
  inCall<T>(turnId: string, callId: string, work: () => T): T {
    const span = this.#turns.get(turnId)?.spans.ofCall(callId);
    return context.with(span ? trace.setSpan(ROOT_CONTEXT, span) : ROOT_CONTEXT, work);
  }

  /** Takes each event that the chat's readers get, once it is committed. */
  observe(event: StreamEvent): void {
    const { type, turnId = "" } = event;
    if (type === "chat.placed") {
      const fields = { chatId: event.chatId, worker: event.worker ?? undefined };
      this.#chat.logger.info("A chat was placed.", fields);
    }
    if (type !== "turn.queued" && type !== "turn.started" && type !== "turn.ended")
      return this.#turns.get(turnId)?.observe(event);
    const stored = type === "turn.ended" ? undefined : event.traceparent;
    (this.#turns.get(turnId) ?? this.#begin(turnId, contextOf(stored))).observe(event);
    if (type === "turn.ended") this.#turns.delete(turnId);
    this.#measure();
  }

  close(): void {
    for (const turn of this.#turns.values()) turn.leave();
    this.#turns.clear();
    this.#measure({ openChats: 0, activeTurns: 0, queueDepth: 0 });
  }

  #begin(turnId: string, parent: Context): SourceTurn {
    const turn = new SourceTurn(turnId, parent, this.#chat);
    this.#turns.set(turnId, turn);
    return turn;
  }

  #measure(share = shareOf(this.#chat.facts())): void {
    for (const level of ["openChats", "activeTurns", "queueDepth"] as const)
      this.#chat.meters[level].add(share[level] - this.#share[level]);
    this.#share = share;
  }
}

function shareOf({ turn, queue }: ChatFacts) {
  return { openChats: 1, activeTurns: turn ? 1 : 0, queueDepth: queue.length };
}
