import type { EventOf, StreamEvent } from "./chat-event.ts";

/** An approval or a question: what a turn asks of the user. */
export type Ask = EventOf<"approval.requested" | "question.asked">;

/** The asks that still wait for an answer after `event`, oldest first. It is `open` itself if none came or went. */
export function openAsks(open: readonly Ask[], event: StreamEvent): readonly Ask[] {
  const without = (isClosed: (ask: Ask) => boolean) =>
    open.some(isClosed) ? open.filter((ask) => !isClosed(ask)) : open;
  switch (event.type) {
    case "approval.requested":
    case "question.asked":
      return [...open, event];
    case "approval.answered":
      return without((ask) => "requestId" in ask && ask.requestId === event.requestId);
    case "tool.ended":
      return without(({ callId }) => callId === event.callId);
    case "turn.aborting":
    case "turn.suspended":
    case "turn.ended":
      return without(({ turnId }) => turnId === event.turnId);
    default:
      return open;
  }
}
