import { traceparentPattern } from "@farhand/core/chat";
import { type Context, context, ROOT_CONTEXT, type Span, trace } from "@opentelemetry/api";

/** It is stored and crosses the link, so its form does not depend on the program's propagator. */
export function traceparentOf(span: Span | undefined): string | undefined {
  const ids = span?.spanContext();
  if (!ids || !trace.isSpanContextValid(ids)) return undefined;
  return `00-${ids.traceId}-${ids.spanId}-${ids.traceFlags.toString(16).padStart(2, "0")}`;
}

export function traceIdOf(span: Span): string | undefined {
  return traceparentOf(span)?.slice(3, 35);
}

/** The parent that `traceparent` names, or none if it is not valid. */
export function contextOf(traceparent = ""): Context {
  const [, traceId, spanId, flags = ""] = traceparentPattern.exec(traceparent) ?? [];
  if (!traceId || !spanId) return ROOT_CONTEXT;
  const traceFlags = Number.parseInt(flags, 16);
  return trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId, traceFlags, isRemote: true });
}

export function activeTraceparent(): string | undefined {
  return traceparentOf(trace.getActiveSpan());
}

export const activeContext = (): Context => context.active();

/** For work that outlives its caller, and must not stay in that caller's trace. */
export function untraced<T>(work: () => T): T {
  return context.with(ROOT_CONTEXT, work);
}

/** Runs `work` in a caller's trace, unless the program's own instrumentation has begun a span. */
export function withTraceparent<T>(traceparent: string | null, work: () => T): T {
  if (traceparent === null || trace.getActiveSpan()) return work();
  return context.with(contextOf(traceparent), work);
}
