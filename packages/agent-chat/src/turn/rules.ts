import {
  type ApprovalAnswer,
  type ApprovalMode,
  type ErrorInfo,
  toErrorInfo,
  type TurnStatus,
} from "@farhand/core";
import { nobodyToAsk, rejection } from "@farhand/core/backend";
import {
  type ClientEvent,
  type EventBody,
  interruptedOutput,
  isFreer,
  isGranted,
  type LiveBody,
} from "@farhand/core/chat";
import { askUser, questionIn } from "./ask-user.ts";
import { admitBackground, admitEnd, admitStart } from "./call-rules.ts";
import { checkOutput } from "./structured-output.ts";
import type { ChatTools } from "../config/setup.ts";
import type { Call, TurnProgress } from "./progress.ts";

/**
 * What the source writes to the log, given how far a turn has come. A step and what follows from
 * it go into one commit, so a restart never finds the one without the other.
 */

export const sourceToolKind = "source-tool";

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
      return call ? [] : admitStart(event, tools.placeOf(event.name));
    case "tool.requested":
      if (!call || call.requested || call.result) return [];
      return [event, ...(turn.aborting ? [] : request(turn, tools, call))];
    case "tool.backgrounded":
      return admitBackground(event, call);
    case "tool.ended":
      return admitEnd(event, call);
    case "approval.requested": {
      const { requestId } = event;
      if (onSource || turn.approvals.has(requestId)) return [];
      if (turn.prompt.approve === "ask") return [event];
      return [
        event,
        { type: "approval.answered", requestId, approved: turn.prompt.approve === "all" },
      ];
    }
    case "steer.taken":
      return turn.steers.has(event.steerId) ? [event] : [];
    case "turn.ended":
      if (event.turnId !== turn.id) return [];
      return [
        ...(event.status === "completed" ? queueSteers(turn) : []),
        ...end(turn, event.status, event.error),
      ];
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
  const denial = tools.denialOf({ toolName: name, input });
  if (denial !== undefined)
    return [{ type: "tool.ended", callId, status: "denied", output: denial }];
  const fault = tool.faultIn?.(input);
  if (fault !== undefined) return [{ type: "tool.ended", callId, status: "failed", output: fault }];
  const asked = tool === askUser && turn.prompt.questions ? questionIn(callId, input) : undefined;
  if (asked) return [{ type: "question.asked", ...asked }];
  const question = { kind: "tool", subject: name, detail: JSON.stringify(input) };
  if (
    !tool.needsApproval ||
    turn.prompt.approve === "all" ||
    isGranted(turn.grants, { kind: sourceToolKind, subject: name })
  ) {
    return [{ type: "tool.dispatched", callId }];
  }
  if (turn.prompt.approve === "none") {
    return [{ type: "tool.ended", callId, status: "denied", output: nobodyToAsk }];
  }
  return [{ type: "approval.requested", requestId: crypto.randomUUID(), callId, ...question }];
}

export function answer(turn: TurnProgress, requestId: string, given: ApprovalAnswer): EventBody[] {
  const { request: asked, guards } = turn.approvals.get(requestId) ?? {};
  // A worker's question must not win a grant that would open one of the source's own tools.
  const kind = guards ? sourceToolKind : asked?.kind === sourceToolKind ? undefined : asked?.kind;
  const grant =
    given.approved && given.always && asked && kind ? { kind, subject: asked.subject } : undefined;
  const answered: EventBody = { type: "approval.answered", requestId, ...given, grant };
  const callId = guards?.started.callId;
  if (callId === undefined) return [answered];
  if (given.approved) return [answered, { type: "tool.dispatched", callId }];
  return [answered, { type: "tool.ended", callId, ...rejection(given) }];
}

/** Lowers what the turn approves. If that is nothing, what waits for approval is denied. */
export function tighten(turn: TurnProgress, approve: ApprovalMode): EventBody[] {
  if (turn.aborting || !isFreer(turn.prompt.approve, approve)) return [];
  const waiting = approve === "none" ? [...turn.unanswered.keys()] : [];
  const denial = {
    approved: false,
    feedback: "The user now denies every call that needs approval.",
  };
  return [
    { type: "turn.tightened", approve },
    ...waiting.flatMap((id) => answer(turn, id, denial)),
  ];
}

export function interrupt({ started: { callId } }: Call, output = interruptedOutput): EventBody {
  return { type: "tool.ended", callId, status: "interrupted", output };
}

export function closeCalls(turn: TurnProgress): EventBody[] {
  const unapproved = new Set([...turn.unanswered.values()].map(({ callId }) => callId));
  return [...turn.calls.values()]
    .filter((call) => !call.result)
    .map((call) =>
      unapproved.has(call.started.callId) && !call.dispatched
        ? interrupt(
            call,
            "The turn was stopped while this call waited for approval. It did not run.",
          )
        : interrupt(call),
    );
}

/** Gives every open call a result, and ends the turn. */
export function end(turn: TurnProgress, status: TurnStatus, error?: ErrorInfo): EventBody[] {
  const closings = closeCalls(turn);
  const ended = { type: "turn.ended", status, text: turn.lastText, error } as const;
  const { outputSchema } = turn.prompt;
  if (!outputSchema || status !== "completed") return [...closings, ended];
  try {
    return [...closings, { ...ended, output: checkOutput(outputSchema, turn.lastText) }];
  } catch (invalid) {
    return [...closings, { ...ended, status: "failed", error: toErrorInfo(invalid) }];
  }
}

/** What came too late to steer the turn runs next, as turns of its own, in the order it was sent. */
function queueSteers({ steers, prompt: { approve, questions } }: TurnProgress): EventBody[] {
  return [...steers].reverse().map(([turnId, steer]) => ({
    type: "turn.queued",
    turnId,
    ...steer,
    approve,
    questions,
    first: true,
  }));
}
