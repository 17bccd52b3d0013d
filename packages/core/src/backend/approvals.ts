import type { ApprovalAnswer, ApprovalRequest, ToolResult } from "../chat/chat-event.ts";

// What a source and a back end must say alike, as each asks about its own tools.

export type ApprovalQuestion = Pick<ApprovalRequest, "kind" | "subject" | "detail">;

export const nobodyToAsk = "This call needs approval, and there was nobody to ask.";

/** What a call comes to that the user has refused. A bare no stops the turn. */
export function rejection({ feedback }: ApprovalAnswer): ToolResult {
  const output = `The user rejected this tool call. ${feedback ?? ""}`.trim();
  return { status: "denied", output, endsTurn: !feedback };
}
