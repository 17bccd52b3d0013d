import type { ClientEvent } from "@farhand/core/chat";

/** Applies `redact` to an event's error, if it reports one. */
export function redactEvent(event: ClientEvent, redact: (text: string) => string): ClientEvent {
  if (event.type === "notice") return { ...event, text: redact(event.text) };
  if (event.type === "turn.waiting") return { ...event, detail: redact(event.detail) };
  if (event.type === "turn.ended" && event.error) {
    return { ...event, error: { ...event.error, message: redact(event.error.message) } };
  }
  if (event.type === "subagent.ended" && event.error) {
    return { ...event, error: redact(event.error) };
  }
  if (event.type === "tool.ended" && event.status === "failed") {
    return { ...event, output: redact(event.output) };
  }
  return event;
}
