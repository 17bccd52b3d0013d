import type { Clock, Logger, Usage } from "@farhand/core";
import type { SessionRequest } from "@farhand/core/backend";
import { addUsage, type ClientEvent } from "@farhand/core/chat";
import { type Attributes, type Span, SpanKind } from "@opentelemetry/api";
import { clip, errorTypeOf, OpenSpans, startChild, tracer, usageAttributes } from "./spans.ts";
import { contextOf, traceIdOf, traceparentOf } from "./traceparent.ts";

export interface Observers {
  clock: Clock;
  logger: Logger;
}

/** One turn where its back end runs: the agent's span, with its model requests and tool calls. */
export class AgentTurn {
  readonly #span: Span;
  readonly #spans: OpenSpans;
  readonly #observers: Observers;
  readonly #common: Attributes;
  readonly #ids: Record<string, string | undefined>;
  /** The names of the tools whose spans the source makes. */
  readonly #sourceTools: Set<string>;
  readonly #usage: Usage = {};
  readonly #startedAt: number;
  /** When each agent was last ready to ask its model. A sub-agent's key is the call that started it. */
  readonly #readyAt = new Map<string | undefined, number>();
  readonly #parents = new Map<string, string | undefined>();

  constructor(
    { chatId, setup: { definition, sourceTools } }: Pick<SessionRequest, "chatId" | "setup">,
    { turnId, traceparent }: { turnId: string; traceparent?: string },
    observers: Observers,
  ) {
    const agent = clip(definition.name);
    this.#observers = observers;
    this.#sourceTools = new Set(sourceTools.map(({ name }) => name));
    this.#common = {
      "gen_ai.conversation.id": chatId,
      "gen_ai.provider.name": definition.model.provider,
      "gen_ai.request.model": definition.model.id,
    };
    const attributes = {
      ...this.#common,
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.name": agent,
      "farhand.turn.id": turnId,
    };
    this.#span = tracer().startSpan(
      `invoke_agent ${agent}`,
      { attributes },
      contextOf(traceparent),
    );
    this.#spans = new OpenSpans(this.#span);
    this.#ids = { chatId, turnId, traceId: traceIdOf(this.#span) };
    this.#startedAt = observers.clock.now();
    observers.logger.info("A turn started.", this.#ids);
  }

  get traceparent(): string | undefined {
    return traceparentOf(this.#span);
  }

  observe(event: ClientEvent): void {
    if (event.type === "turn.ended") return this.#end(event);
    if (!this.#span.isRecording()) return;
    const now = this.#observers.clock.now();
    switch (event.type) {
      case "session.opened":
        this.#readyAt.set(undefined, now);
        startChild(this.#span, "open_session", {
          startTime: new Date(this.#startedAt),
          attributes: { "farhand.session.resumed": event.resumed },
        }).end();
        break;
      case "tool.started":
        this.#parents.set(event.callId, event.parentCallId);
        this.#readyAt.set(event.callId, now);
        if (!this.#sourceTools.has(event.name)) this.#spans.startCall(event);
        break;
      case "tool.backgrounded":
        this.answered(event.callId);
        break;
      case "tool.ended":
        this.answered(event.callId);
        this.#spans.endCall(event);
        break;
      case "usage.reported":
        this.#modelRequest(event, now);
        break;
      default:
    }
  }

  /** A call has its result, so whoever made it can ask the model again. */
  answered(callId: string): void {
    if (!this.#parents.has(callId)) return;
    this.#readyAt.set(this.#parents.get(callId), this.#observers.clock.now());
    this.#parents.delete(callId);
    this.#readyAt.delete(callId);
  }

  /** Ends the spans of a turn whose session has ended first, by a move, a drain or a failure. */
  leave(): void {
    this.#spans.endTurn({ ...usageAttributes(this.#usage), "farhand.unfinished": true });
    this.#observers.logger.info("A turn was stopped with its session.", this.#ids);
  }

  /** A back end reports a request only when it is over, so its start is inferred. */
  #modelRequest(
    { model, usage, parentCallId }: Extract<ClientEvent, { type: "usage.reported" }>,
    now: number,
  ): void {
    addUsage(this.#usage, usage);
    startChild(this.#spans.ofCall(parentCallId), `chat ${clip(model)}`, {
      kind: SpanKind.CLIENT,
      startTime: new Date(this.#readyAt.get(parentCallId) ?? this.#startedAt),
      attributes: {
        ...this.#common,
        ...usageAttributes(usage),
        "gen_ai.operation.name": "chat",
        "gen_ai.response.model": clip(model),
      },
    }).end();
    this.#readyAt.set(parentCallId, now);
  }

  #end(event: Extract<ClientEvent, { type: "turn.ended" }>): void {
    const { clock, logger } = this.#observers;
    const { status, error } = event;
    const errorType = errorTypeOf(event);
    const attributes = { ...usageAttributes(this.#usage), "farhand.turn.status": status };
    this.#spans.endTurn(attributes, errorType);
    const outcome = { status, code: error?.code, durationMs: clock.now() - this.#startedAt };
    logger[errorType ? "warn" : "info"]("A turn ended.", { ...this.#ids, ...outcome });
  }
}
