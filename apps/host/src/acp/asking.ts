import type { PermissionOption, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import type { ApprovalAnswer, EventOf } from "@farhand/core";
import { approvalTitle, questionAnswer } from "../terminal/answers.ts";
import { excerpt, visible } from "../terminal/output.ts";
import type { CallCards } from "./call-cards.ts";
import type { Editor } from "./editor.ts";
import { textBlock } from "./tool-content.ts";

/** `askPermission` and `askInForm` return undefined if the editor gives no answer. `withdrawn` takes the request back. */

const options: PermissionOption[] = [
  { optionId: "once", kind: "allow_once", name: "Allow" },
  { optionId: "always", kind: "allow_always", name: "Always allow this, in this chat" },
  { optionId: "reject", kind: "reject_once", name: "Reject" },
];
const answers = new Map<string, ApprovalAnswer>([
  ["once", { approved: true }],
  ["always", { approved: true, always: true }],
  ["reject", { approved: false }],
]);

const until = (withdrawn: AbortSignal) => ({
  cancellationSignal: withdrawn,
  stopWaitingOnCancel: true,
});

export async function askPermission(
  editor: Editor,
  calls: CallCards,
  request: EventOf<"approval.requested">,
  withdrawn: AbortSignal,
): Promise<ApprovalAnswer | undefined> {
  const { kind, subject, detail } = request;
  const view = calls.viewOf(request.callId);
  const diffs = view?.content ?? [];
  // A title is cut short, and all of what is approved must be on show.
  const content = [textBlock(visible(subject)), ...diffs];
  if (detail && diffs.length === 0)
    content.push(textBlock(visible(detail), kind === "write" ? "diff" : ""));
  const toolCall: ToolCallUpdate = {
    toolCallId: `approval-${request.requestId}`,
    title: `${approvalTitle(request)} ${excerpt(subject)}`,
    ...view,
    status: "pending",
    content,
  };
  const response = await editor.peer
    .request(
      "session/request_permission",
      { sessionId: editor.sessionId, toolCall, options },
      until(withdrawn),
    )
    .catch(() => undefined);
  const outcome = response?.outcome;
  const answer = outcome?.outcome === "selected" ? answers.get(outcome.optionId) : undefined;
  if (view) await calls.resume(request.callId);
  else {
    const status = answer?.approved ? "completed" : "failed";
    await editor.update({ sessionUpdate: "tool_call_update", ...toolCall, status });
  }
  return answer;
}

export async function askInForm(
  editor: Editor,
  calls: CallCards,
  asked: EventOf<"question.asked">,
  withdrawn: AbortSignal,
): Promise<string | undefined> {
  const { question, choices, allowFreeform } = asked;
  const hasChoices = choices.length > 0;
  const properties = {
    ...(hasChoices && { choice: { type: "string" as const, title: "Answer", enum: choices } }),
    ...(allowFreeform && {
      text: { type: "string" as const, title: hasChoices ? "Or your own answer" : "Answer" },
    }),
  };
  const fields = Object.keys(properties);
  const response = await editor.peer
    .request(
      "elicitation/create",
      {
        mode: "form",
        sessionId: editor.sessionId,
        toolCallId: calls.viewOf(asked.callId)?.toolCallId,
        message: question,
        requestedSchema: { type: "object", properties, required: fields.length > 1 ? [] : fields },
      },
      until(withdrawn),
    )
    .catch(() => undefined);
  if (response?.action !== "accept") return undefined;
  const { choice, text } = (response.content ?? {}) as Record<string, unknown>;
  if (allowFreeform && typeof text === "string" && text.trim()) return text;
  return typeof choice === "string" ? questionAnswer(asked, choice) : undefined;
}
