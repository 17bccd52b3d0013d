import { callFacts, callOutcome, callResult, type Json, type ToolNode } from "@farhand/core";
import { argumentOf } from "@farhand/core/chat";
import { type Hunk, hunksOf } from "./hunks.ts";

/** A transcript's node, or a `tool.started` event with what has been heard of the call since. */
export type Call = Pick<ToolNode, "name" | "kind" | "input" | "worker"> &
  Partial<Omit<ToolNode, "type">>;

export type CallView = ReturnType<typeof viewOfCall>;

/** All that a front end shows of a tool call. Its texts are a model's or a tool's, and not yet safe to draw. */
export function viewOfCall(call: Call, cwd: string | null = null) {
  const { name, worker, input, approvals = [], background = false } = call;
  const facts = callFacts(call);
  const { action } = facts;
  const result = call.result && callResult(call, call.result);
  const subject = action === "run" ? facts.subject : relativeTo(cwd, facts.subject);
  const [line] = [(input as { view_range?: unknown } | null)?.view_range].flat();
  const needsApproval = approvals.some(({ answer }) => !answer);
  return {
    name,
    /** Null for the source. */
    worker,
    action,
    input,
    /** What the call is about, or empty. A path within `cwd` is given without it. */
    subject,
    /** The subject, or else the whole input. */
    gist: subject || JSON.stringify(input).replace(/^\{\}$/, ""),
    command: action === "run" ? argumentOf(input, "command") : undefined,
    /** The file that the call names, and the first line that it reads. */
    path: argumentOf(input, "path"),
    line: typeof line === "number" && line === line >>> 0 ? line : undefined,
    /** What it writes, by its input; and the diff that the user was asked to approve. */
    edits: action === "create" || action === "edit" ? editsOf(input) : [],
    askedDiff: approvals.findLast(({ kind }) => kind === "write")?.detail,
    background,
    outcome: callOutcome({ action, background, result }),
    waitsFor: result
      ? undefined
      : needsApproval
        ? "approval"
        : action === "ask"
          ? "a reply"
          : undefined,
    /** Undefined while the call runs. */
    result,
    succeeded: result?.status === "succeeded",
    /** Its result, or what it has printed so far. */
    output: result?.output ?? call.liveOutput ?? "",
  } as const;
}

function editsOf(input: Json): Hunk[] {
  if (typeof input === "string") return hunksOf(input);
  const [path, oldText] = [argumentOf(input, "path"), argumentOf(input, "old_str")];
  const newText = argumentOf(input, "file_text") ?? argumentOf(input, "new_str");
  if (path === undefined || (oldText ?? newText) === undefined) return [];
  return [{ path, oldText, newText: newText ?? "" }];
}

function relativeTo(cwd: string | null, path: string): string {
  const isInside = cwd && path.startsWith(cwd) && /[/\\]/.test(path.charAt(cwd.length));
  return isInside ? path.slice(cwd.length + 1) : path;
}
