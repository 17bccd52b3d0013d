import type { CallResult, Json, ToolResult } from "@farhand/core";
import type { ShellReport } from "@farhand/core/backend";
import { argumentOf, interruptedOutput } from "@farhand/core/chat";
/** @ts-ignore The SDK is an optional peer. A comment of this form stays in the declarations. */
import type { ToolExecutionCompleteData } from "@github/copilot-sdk";

/** What the model was given for a call. */
export function resultOf({ success, result, error }: ToolExecutionCompleteData): ToolResult {
  const output = result?.content ?? error?.message ?? "";
  if (success) return { status: "succeeded", output };
  if (error?.code === "denied" || error?.code === "rejected") return { status: "denied", output };
  // A worker's own tool can tell the runtime only that it failed.
  const cutOff = error?.code === "interrupted" || output.includes(interruptedOutput);
  return { status: cutOff ? "interrupted" : "failed", output };
}

export function shellReportOf({ result }: ToolExecutionCompleteData): ShellReport {
  const exit = result?.contents?.find((part) => part.type === "shell_exit");
  return exit ?? { shellId: argumentOf(result?.structuredContent as Json, "shellId") };
}

export function agentResultOf(ended: { error?: string; cancelled?: boolean }): CallResult {
  if (ended.error !== undefined) return { status: "failed", output: "" };
  return ended.cancelled
    ? { status: "interrupted", output: "", cause: "stopped" }
    : { status: "succeeded", output: "" };
}
