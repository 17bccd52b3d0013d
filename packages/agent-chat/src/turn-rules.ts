import {
  type ApprovalAnswer,
  type ClientEvent,
  type ErrorInfo,
  type EventBody,
  interruptedOutput,
  type LiveBody,
  type TurnStatus,
} from "@farhand/core";
import type { ChatTools } from "./chat-setup.ts";
import type { Call, TurnProgress } from "./turn-progress.ts";

/**
 * What the source writes to the log, given how far a turn has come. A step and what follows from
 * it go into one commit, so a restart never finds the one without the other.
 */

const nobodyToAsk = "This call needs approval, and there was nobody to ask.";

/** The log's version of what a chat client reports. The client may be on a worker, so it is checked. */
export function admit(
  turn: TurnProgress,
  tools: ChatTools,
  event: Exclude<ClientEvent, LiveBody>,
): EventBody[] {
  const call = "callId" in event ? turn.calls.get(event.callId ?? "") : undefined;
  const onSource = call?.started.kind === "source";
  switch (event.type) {
    case "tool.started":
      return call ? [] : [{ ...event, ...tools.placeOf(event.name) }];
    case "tool.requested":
      if (!call || call.requested || call.result) return [];
      return [event, ...(turn.aborting ? [] : request(turn, tools, call))];
    case "tool.ended":
      // The source alone says what came of its own tools.
      if (!call || call.result) return [];
      return onSource && (call.requested || event.status === "succeeded") ? [] : [event];
    case "approval.requested": {
      const { requestId } = event;
      if (onSource || turn.approvals.has(requestId)) return [];
      if (turn.approve === "ask") return [event];
      return [event, { type: "approval.answered", requestId, approved: turn.approve === "all" }];
    }
    case "turn.ended":
      return event.turnId === turn.id ? end(turn, event.status, event.error) : [];
    default:
      return [event];
  }
}

function request(turn: TurnProgress, tools: ChatTools, call: Call): EventBody[] {
  const { callId, name, input, kind } = call.started;
  const tool = kind === "source" ? tools.onSource.get(name) : undefined;
  if (!tool) {
    const output = `This chat has no tool named ${name} on its source.`;
    return [{ type: "tool.ended", callId, status: "failed", output }];
  }
  if (!tool.needsApproval || turn.approve === "all") return [{ type: "tool.dispatched", callId }];
  if (turn.approve === "none") {
    return [{ type: "tool.ended", callId, status: "denied", output: nobodyToAsk }];
  }
  const question = { kind: "tool", subject: name, detail: JSON.stringify(input) };
  return [{ type: "approval.requested", requestId: crypto.randomUUID(), callId, ...question }];
}

export function answer(turn: TurnProgress, requestId: string, given: ApprovalAnswer): EventBody[] {
  const answered: EventBody = { type: "approval.answered", requestId, ...given };
  const callId = turn.approvals.get(requestId)?.guards?.started.callId;
  if (callId === undefined) return [answered];
  if (given.approved) return [answered, { type: "tool.dispatched", callId }];
  const output = `The user denied this call. ${given.feedback ?? ""}`.trim();
  return [answered, { type: "tool.ended", callId, status: "denied", output }];
}

export function interrupt({ started: { callId } }: Call, output = interruptedOutput): EventBody {
  return { type: "tool.ended", callId, status: "interrupted", output };
}

/** Gives every open call a result, and ends the turn. */
export function end(turn: TurnProgress, status: TurnStatus, error?: ErrorInfo): EventBody[] {
  const unapproved = new Set([...turn.unanswered.values()].map(({ callId }) => callId));
  const closings = [...turn.calls.values()]
    .filter((call) => !call.result)
    .map((call) =>
      unapproved.has(call.started.callId) && !call.dispatched
        ? interrupt(call, "The turn ended while this call waited for approval. It did not run.")
        : interrupt(call),
    );
  return [...closings, { type: "turn.ended", status, text: turn.lastText, error }];
}
