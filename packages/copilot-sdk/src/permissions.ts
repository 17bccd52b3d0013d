import { type ApprovalAnswer, type ApprovalMode, type ApprovalRequest } from "@farhand/core";
import { describeCall, isHarmlessCommand, judgePath, type PathPolicy } from "@farhand/workdirs";
import type { PermissionRequest } from "@github/copilot-sdk";
import type { SdkSession } from "./sdk.ts";

export type PermissionDecision = Parameters<
  SdkSession["rpc"]["permissions"]["handlePendingPermissionRequest"]
>[0]["result"];

/** Decides a request on the spot, or returns undefined if a person must. */
export async function decidePermission(
  request: PermissionRequest,
  mode: ApprovalMode,
  reach: PathPolicy,
): Promise<PermissionDecision | undefined> {
  if (request.kind === "read" || request.kind === "write") {
    const given = request.kind === "read" ? request.path : request.fileName;
    const { free, denial } = await judgePath(request.kind, given, reach);
    if (free) return { kind: "approve-once" };
    if (denial) return { kind: "reject", feedback: denial };
  }
  if (mode === "all") return { kind: "approve-once" };
  if (request.kind === "shell" && (await isHarmlessCommand(request.fullCommandText, reach)))
    return { kind: "approve-once" };
  return mode === "ask" ? undefined : { kind: "user-not-available" };
}

export function decisionFor({ approved, feedback }: ApprovalAnswer): PermissionDecision {
  return approved ? { kind: "approve-once" } : { kind: "reject", feedback };
}

/** What the person who is asked gets to see. */
export function describePermission(
  request: PermissionRequest,
): Pick<ApprovalRequest, "kind" | "subject" | "detail"> {
  switch (request.kind) {
    case "shell":
      return { kind: "shell", subject: request.fullCommandText };
    case "hook":
      return describeCall(request.toolName, request.toolArgs, request.hookMessage ?? "");
    case "write":
      return { kind: "write", subject: request.fileName, detail: request.diff };
    case "read":
      return { kind: "read", subject: request.path };
    case "url":
      return { kind: "url", subject: request.url };
    case "mcp":
    case "custom-tool":
      return { kind: "tool", subject: request.toolName, detail: JSON.stringify(request.args) };
    default:
      return { kind: request.kind, subject: request.kind, detail: JSON.stringify(request) };
  }
}
