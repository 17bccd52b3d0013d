import type { CallResult, EventOf, Usage } from "@farhand/core";
import {
  type Attributes,
  ROOT_CONTEXT,
  type Span,
  type SpanOptions,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";

export const tracer = () => trace.getTracer("farhand");

/** A worker or a model can start any number of calls, and choose their names. */
const most = { openSpans: 1000, nameLength: 128 };

export const clip = (name: string) => name.slice(0, most.nameLength);

export function startChild(parent: Span, name: string, options: SpanOptions = {}): Span {
  return tracer().startSpan(name, options, trace.setSpan(ROOT_CONTEXT, parent));
}

/** `errorType` is a code. A message could quote a prompt or a tool. */
export function endSpan(span: Span, attributes: Attributes = {}, errorType?: string): void {
  span.setAttributes(attributes);
  if (errorType !== undefined)
    span.setAttribute("error.type", errorType).setStatus({ code: SpanStatusCode.ERROR });
  span.end();
}

type Ending = Pick<EventOf<"turn.ended">, "status" | "error">;

/** An abort is the user's wish, and so no error. */
export function errorTypeOf({ status, error }: Ending): string | undefined {
  return status === "failed" || status === "interrupted" ? (error?.code ?? status) : undefined;
}

export function usageAttributes(usage: Usage): Attributes {
  return {
    "gen_ai.usage.input_tokens": usage.inputTokens,
    "gen_ai.usage.output_tokens": usage.outputTokens,
    "gen_ai.usage.cache_read.input_tokens": usage.cacheReadTokens,
    "gen_ai.usage.cache_write.input_tokens": usage.cacheWriteTokens,
    "gen_ai.usage.reasoning.output_tokens": usage.reasoningTokens,
  };
}

/** The spans under a turn that have yet to end, each by a key. */
export class OpenSpans {
  readonly #turn: Span;
  readonly #spans = new Map<string, Span>();

  constructor(turn: Span) {
    this.#turn = turn;
  }

  /** The span of a tool call, or else the turn's. */
  ofCall(callId: string | undefined): Span {
    return this.#spans.get(`call ${callId}`) ?? this.#turn;
  }

  start(key: string, name: string, attributes: Attributes = {}, parentCallId?: string): void {
    if (!this.#turn.isRecording() || this.#spans.has(key)) return;
    if (this.#spans.size < most.openSpans)
      this.#spans.set(key, startChild(this.ofCall(parentCallId), name, { attributes }));
  }

  end(key: string, attributes?: Attributes, errorType?: string): void {
    const span = this.#spans.get(key);
    this.#spans.delete(key);
    if (span) endSpan(span, attributes, errorType);
  }

  startCall(call: { callId: string; name: string; parentCallId?: string }): void {
    const attributes = {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": clip(call.name),
      "gen_ai.tool.call.id": call.callId,
    };
    const name = `execute_tool ${clip(call.name)}`;
    this.start(`call ${call.callId}`, name, attributes, call.parentCallId);
  }

  endCall({ callId, status, exitCode, cause }: CallResult & { callId: string }): void {
    // A command that was stopped or detached on purpose is no error.
    const isMeant = cause === "stopped" || cause === "detached";
    const failed = status === "failed" || (status === "interrupted" && !isMeant);
    const attributes = {
      "farhand.tool.status": status,
      "farhand.tool.cause": cause,
      "process.exit.code": exitCode,
    };
    this.end(`call ${callId}`, attributes, failed ? status : undefined);
  }

  /** Ends the turn's own span, and before it whatever is still open. */
  endTurn(attributes: Attributes, errorType?: string): void {
    for (const key of this.#spans.keys()) this.end(key, { "farhand.unfinished": true });
    endSpan(this.#turn, attributes, errorType);
  }
}
