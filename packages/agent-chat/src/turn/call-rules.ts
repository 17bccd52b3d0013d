import { callFacts } from "@farhand/core";
import type { ClientEvent, EventBody } from "@farhand/core/chat";
import type { ToolPlace } from "@farhand/topology";
import type { Call } from "./progress.ts";

/** How much of a chat client's account of a call goes into the log. */

type Reported<T> = Extract<ClientEvent, { type: T }>;

/** A worker must not pass a tool of the source's off as a read, or as being about something else. */
export function admitStart(event: Reported<"tool.started">, place: ToolPlace): EventBody[] {
  const started = { ...event, ...place };
  return [place.kind === "builtin" ? started : { ...started, ...callFacts(started) }];
}

export function admitBackground(event: Reported<"tool.backgrounded">, call?: Call): EventBody[] {
  return call?.started.kind === "builtin" && !call.result ? [event] : [];
}

export function admitEnd(event: Reported<"tool.ended">, call?: Call): EventBody[] {
  if (!call || call.result) return [];
  const { exitCode, cause, ...plain } = event;
  // The source alone says what came of its own tools.
  if (call.started.kind === "source")
    return call.requested || event.status === "succeeded" ? [] : [plain];
  if (exitCode) return [{ ...plain, status: "failed", exitCode }];
  return [event.status === "interrupted" ? { ...plain, cause } : { ...plain, exitCode }];
}
