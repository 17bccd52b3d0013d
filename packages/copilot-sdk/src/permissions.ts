import type { Refusal, Verdict } from "@farhand/backend";
import type { ApprovalMode } from "@farhand/core";
import { type ApprovalQuestion, nobodyToAsk } from "@farhand/core/backend";
import { describeCall, isHarmlessCommand, judgePath, type PathPolicy } from "@farhand/workdirs";
import type { PermissionRequest } from "@github/copilot-sdk";
import type { SdkSession } from "./sdk.ts";

type PermissionDecision = Parameters<
  SdkSession["rpc"]["permissions"]["handlePendingPermissionRequest"]
>[0]["result"];

/** What one of the runtime's requests needs. `mode` only saves work: a command is not parsed if all are approved. */
export async function judgePermission(
  request: PermissionRequest,
  mode: ApprovalMode,
  paths: PathPolicy,
): Promise<Verdict> {
  if (request.kind === "read" || request.kind === "write") {
    const given = request.kind === "read" ? request.path : request.fileName;
    const { free, denial } = await judgePath(request.kind, given, paths);
    if (free || denial) return { denial };
  }
  const mayBeHarmless = request.kind === "shell" && mode !== "all";
  if (mayBeHarmless && (await isHarmlessCommand(request.fullCommandText, paths))) return {};
  return { question: describePermission(request) };
}

/** The gate's decision in the runtime's words. A rejection with no feedback ends its turn. */
export function decisionFor(refusal: Refusal | undefined): PermissionDecision {
  if (!refusal) return { kind: "approve-once" };
  const { result, answer } = refusal;
  if (result.output === nobodyToAsk) return { kind: "user-not-available" };
  return { kind: "reject", feedback: answer ? answer.feedback : result.output };
}

/** What the person who is asked gets to see. */
export function describePermission(request: PermissionRequest): ApprovalQuestion {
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
