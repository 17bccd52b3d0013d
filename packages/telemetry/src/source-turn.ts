import type { Clock, EventOf, Logger, StreamEvent } from "@farhand/core";
import type { Context, Span } from "@opentelemetry/api";
import type { Instruments } from "./instruments.ts";
import { clip, errorTypeOf, OpenSpans, tracer } from "./spans.ts";
import { traceIdOf } from "./traceparent.ts";

/** How a chat stands, as of its last commit. */
export interface ChatFacts {
  agent: string;
  worker: string | null;
  turn: unknown;
  queue: readonly unknown[];
}

export interface ChatContext {
  chatId: string;
  facts: () => ChatFacts;
  meters: Instruments;
  clock: Clock;
  logger: Logger;
}

/** Approvals and questions have spans of their own, which name their calls. */
const plainWaits = new Set(["worker", "copy", "secret", "retry", "store", "background"]);

/** One turn as its source sees it: a span, those under it, and its share of the metrics and the log. */
export class SourceTurn {
  readonly span: Span;
  readonly spans: OpenSpans;
  readonly #id: string;
  readonly #chat: ChatContext;
  readonly #calls = new Map<string, { name: string; kind: string }>();
  readonly #approvals = new Map<string, string>();
  /** These are unknown for what happened under an earlier owner of the chat. */
  #queuedAt?: number;
  #startedAt?: number;
  #hasOutput = false;
  #wait?: string;

  constructor(id: string, parent: Context, chat: ChatContext) {
    this.#id = id;
    this.#chat = chat;
    const agent = clip(chat.facts().agent);
    const attributes = {
      "gen_ai.conversation.id": chat.chatId,
      "gen_ai.agent.name": agent,
      "farhand.turn.id": id,
    };
    this.span = tracer().startSpan(`turn ${agent}`, { attributes }, parent);
    this.spans = new OpenSpans(this.span);
  }

  log(level: keyof Logger, message: string, fields?: Record<string, unknown>): void {
    const { chatId, facts, logger } = this.#chat;
    const worker = facts().worker ?? undefined;
    logger[level](message, {
      chatId,
      turnId: this.#id,
      worker,
      ...fields,
      traceId: traceIdOf(this.span),
    });
  }

  observe(event: StreamEvent): void {
    const { meters, clock, facts } = this.#chat;
    switch (event.type) {
      case "turn.queued":
        this.#queuedAt ??= event.at;
        return this.spans.start("queue", "queue");
      case "turn.started":
        this.#startedAt = event.at;
        this.#waitFor(undefined);
        this.spans.end("queue");
        if (this.#queuedAt !== undefined)
          meters.queueWait.record(secondsFrom(this.#queuedAt, event.at));
        return this.log("info", "A turn started.");
      case "message.delta":
      case "message.completed":
        return this.#output(clock);
      case "tool.started":
        this.#output(clock);
        this.#calls.set(event.callId, { name: event.name, kind: event.kind });
        return event.kind === "source" ? this.spans.startCall(event) : undefined;
      case "tool.ended":
        return this.#endCall(event);
      case "approval.requested": {
        const { requestId, callId, kind } = event;
        if (callId !== undefined) this.#approvals.set(callId, requestId);
        const attributes = { "farhand.approval.kind": clip(kind), "gen_ai.tool.call.id": callId };
        return this.spans.start(`approval ${requestId}`, "approval", attributes, callId);
      }
      case "approval.answered":
        return this.spans.end(`approval ${event.requestId}`, {
          "farhand.approval.approved": event.approved,
        });
      case "usage.reported": {
        const model = meters.modelName(event.model);
        for (const type of ["input", "output"] as const) {
          const attributes = { "gen_ai.token.type": type, "gen_ai.response.model": model };
          meters.tokens.add(event.usage[`${type}Tokens`] ?? 0, attributes);
        }
        return;
      }
      case "turn.waiting":
        return this.#waitFor(plainWaits.has(event.reason) ? event.reason : undefined);
      case "turn.resumed":
        return this.#waitFor(undefined);
      case "turn.steered":
        return void this.span.addEvent("steered");
      case "turn.suspended": {
        const planned = event.planned === true;
        const attributes = { "farhand.suspension.planned": planned };
        meters.suspensions.add(1, attributes);
        this.spans.start("suspended", "suspended", attributes);
        return this.log(planned ? "info" : "warn", "A turn left its worker.", {
          planned,
          reason: event.reason,
        });
      }
      case "turn.continued":
        this.#waitFor(undefined);
        this.spans.end("suspended", { "farhand.worker": facts().worker ?? undefined });
        return this.log("info", "A turn went on in a new session.");
      case "turn.ended":
        return this.#end(event);
      default:
    }
  }

  /** Ends the spans of a turn that this source will not see end. */
  leave(): void {
    this.spans.endTurn({ "farhand.unfinished": true });
  }

  #output(clock: Clock): void {
    if (this.#hasOutput || this.#startedAt === undefined) return;
    this.#hasOutput = true;
    this.#chat.meters.firstToken.record(secondsFrom(this.#startedAt, clock.now()));
    this.span.addEvent("first_token");
  }

  #endCall(event: EventOf<"tool.ended">): void {
    const { callId, status } = event;
    const { meters } = this.#chat;
    const call = this.#calls.get(callId);
    meters.toolCalls.add(1, {
      ...(call && {
        "gen_ai.tool.name": meters.toolName(call.name),
        "farhand.tool.kind": call.kind,
      }),
      "farhand.tool.status": status,
    });
    this.spans.end(`approval ${this.#approvals.get(callId)}`);
    this.spans.endCall(event);
    this.#calls.delete(callId);
    this.#approvals.delete(callId);
  }

  #waitFor(reason: string | undefined): void {
    if (reason === this.#wait) return;
    this.#wait = reason;
    this.spans.end("wait");
    if (reason === undefined) return;
    this.spans.start("wait", `wait ${reason}`);
    const needsOperator = reason === "store" || reason === "secret";
    this.log(needsOperator ? "warn" : "debug", "A turn is waiting.", { reason });
  }

  #end(event: EventOf<"turn.ended">): void {
    const { meters, facts } = this.#chat;
    const { status, at } = event;
    const errorType = errorTypeOf(event);
    const outcome = {
      "farhand.turn.status": status,
      ...(errorType && { "error.type": errorType }),
    };
    const from = this.#startedAt;
    meters.turns.add(1, outcome);
    if (from !== undefined) meters.turnTime.record(secondsFrom(from, at), outcome);
    this.#waitFor(undefined);
    this.spans.endTurn({ ...outcome, "farhand.worker": facts().worker ?? undefined }, errorType);
    this.log(errorType ? "warn" : "info", "A turn ended.", {
      status,
      code: event.error?.code,
      durationMs: from === undefined ? undefined : at - from,
    });
  }
}

function secondsFrom(start: number, end: number): number {
  return Math.max(0, end - start) / 1000;
}
