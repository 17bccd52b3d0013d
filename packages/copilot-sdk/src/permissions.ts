import { isAbsolute, sep } from "node:path";
import type { ApprovalAnswer, ApprovalMode, ApprovalRequest } from "@farhand/core";
import { isInsideRoots } from "@farhand/session-fs";
import type { PermissionRequest } from "@github/copilot-sdk";
import type { SdkSession } from "./sdk.ts";

export type PermissionDecision = Parameters<
  SdkSession["rpc"]["permissions"]["handlePendingPermissionRequest"]
>[0]["result"];

/** Where a chat's file tools may go. */
export interface Reach {
  cwd: string;
  /** Where large outputs are saved for the model to read. */
  spill: string;
  roots: string[];
}

/** Decides a request on the spot, or returns undefined if a person must. */
export async function decidePermission(
  request: PermissionRequest,
  mode: ApprovalMode,
  { cwd, spill, roots }: Reach,
): Promise<PermissionDecision | undefined> {
  if (request.kind === "read" || request.kind === "write") {
    const given = request.kind === "read" ? request.path : request.fileName;
    // Not `resolve`, which would cancel a `..` that follows a symlink.
    const path = isAbsolute(given) ? given : cwd + sep + given;
    // The shell reads these without asking, so a question would protect nothing.
    if (request.kind === "read" && (await isInsideRoots(path, [cwd, spill]))) {
      return { kind: "approve-once" };
    }
    // grep and glob go to the disk directly, past the file provider that guards the other tools.
    if (!(await isInsideRoots(path, roots))) {
      return { kind: "reject", feedback: `${path} is outside the directories open to this chat.` };
    }
  }
  if (mode === "ask") return undefined;
  return { kind: mode === "all" ? "approve-once" : "user-not-available" };
}

export function shellCommandOf(toolName: string, input: unknown): string | undefined {
  const { command } = (input ?? {}) as { command?: unknown };
  return ["bash", "powershell"].includes(toolName) && typeof command === "string"
    ? command
    : undefined;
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
      return {
        kind: "shell",
        subject: shellCommandOf(request.toolName, request.toolArgs) ?? request.toolName,
      };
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
