import { builtinFacts } from "./call-facts.ts";
import type { CallAction, CallResult, EventOf } from "./chat-event.ts";

/** How a call stands, in words for a person or a model. */
export interface CallOutcome {
  /** `unsure`: it was denied or stopped, or nobody knows how it went. */
  tone: "running" | "good" | "bad" | "unsure";
  /** Such as "succeeded", or "failed with exit code 3". */
  text: string;
}

const causes = {
  stopped: "stopped",
  detached: "detached, outcome not known",
  unreported: "outcome not known",
};

export function callOutcome(call: {
  action?: CallAction;
  background?: boolean;
  result?: Omit<CallResult, "output">;
}): CallOutcome {
  if (!call.result)
    return { tone: "running", text: call.background ? "running in the background" : "running" };
  const { status, exitCode, cause } = call.result;
  if (exitCode) return { tone: "bad", text: `failed with exit code ${exitCode}` };
  if (status === "failed") return { tone: "bad", text: status };
  if (status !== "succeeded") return { tone: "unsure", text: cause ? causes[cause] : status };
  // Some ACP agents call any command that ran a success.
  return call.action === "run" && exitCode === undefined
    ? { tone: "unsure", text: "ended, exit code not known" }
    : { tone: "good", text: status };
}

/** The result of a command that ran to its end. */
export function exitResult(exitCode: number, output: string): CallResult {
  return { status: exitCode === 0 ? "succeeded" : "failed", output, exitCode };
}

/** What came of a call, whichever release recorded it. */
export function callResult(
  started: Pick<EventOf<"tool.started">, "name" | "input" | "kind" | "action">,
  { status, output, exitCode, cause }: CallResult,
): CallResult {
  const result = { status, output, ...(exitCode !== undefined && { exitCode }) };
  const isOlder = started.action === undefined && started.kind === "builtin";
  if (isOlder && status === "succeeded" && exitCode === undefined)
    return builtinFacts(started).action === "run" ? olderCommandResult(output) : result;
  return cause ? { ...result, cause } : result;
}

/**
 * The first release recorded every command that started as a success. All that tells more is the
 * note that the back end put after the command's own output.
 */
function olderCommandResult(output: string): CallResult {
  const tail = output.slice(-1000);
  const exit = /<(?:shellId: [^<]+ completed with exit|it exited with) code (-?\d{1,10})>$/.exec(
    tail,
  );
  if (exit) return exitResult(Number(exit[1]), output.slice(0, -exit[0].length));
  if (/<it was ended by SIG\w+>$/.test(tail)) return { status: "failed", output };
  return /<command (?:started in|with shellId:) .*>$/.test(tail)
    ? { status: "interrupted", output, cause: "unreported" }
    : { status: "succeeded", output };
}
