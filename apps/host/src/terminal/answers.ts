import type { FarhandClient } from "@farhand/client";
import type { ApprovalAnswer, ApprovalRequest, Question } from "@farhand/core";
import type { Ask } from "@farhand/core/chat";
import { setupKind } from "@farhand/core/workdirs";

/** How asks are worded and typed answers are read, the same in `run` and in `chat`. */

export function approvalTitle({ kind }: ApprovalRequest): string {
  if (kind === setupKind) return "Approve this project's set-up?";
  return `Approve this ${kind === "shell" ? "command" : kind}?`;
}

export function childTitle(id: string): string {
  return `Child chat ${id} asks:`;
}

export function hintFor(ask: Ask): string {
  if ("requestId" in ask) return "y, n, a (always, in this chat), or what to do instead";
  if (ask.choices.length === 0) return "Answer";
  return ask.allowFreeform ? "A number, or your own answer" : "A number";
}

/** A function that sends the answer which `line` gives. Undefined if the line is no clear answer. */
export function answerIn(line: string, ask: Ask, client: FarhandClient) {
  if (ask.type === "approval.requested") {
    const answer = approvalAnswer(line);
    return answer && (() => client.answer(ask.chatId, ask.requestId, answer));
  }
  const reply = questionAnswer(ask, line);
  return reply === undefined ? undefined : () => client.reply(ask.chatId, ask.callId, reply);
}

export function approvalAnswer(line: string): ApprovalAnswer | undefined {
  if (/^y(es)?$/i.test(line)) return { approved: true };
  if (/^a(lways)?$/i.test(line)) return { approved: true, always: true };
  // "yes, but…" is neither an approval nor clearly a denial.
  if (/^y(es)?\W/i.test(line)) return undefined;
  return { approved: false, feedback: /^(no?)?$/i.test(line) ? undefined : line };
}

export function questionAnswer(
  { choices, allowFreeform }: Question,
  line: string,
): string | undefined {
  const chosen =
    choices.find((choice) => choice.toLowerCase() === line.toLowerCase()) ??
    choices[Number(line) - 1];
  return chosen ?? (allowFreeform && line ? line : undefined);
}
