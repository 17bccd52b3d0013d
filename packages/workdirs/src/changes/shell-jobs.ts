import { callFacts, type EventOf } from "@farhand/core";
import { argumentOf } from "@farhand/core/chat";
import { forEachChild, parse, type SyntaxNode } from "unbash";

/**
 * Whether a command starts a job with `&` and does not `wait` for it. The job runs on after its
 * call has ended, and no back end reports on it.
 */
export function leavesJob(call: EventOf<"tool.started">): boolean {
  const command = argumentOf(call.input, "command") ?? "";
  if (callFacts(call).action !== "run" || call.name === "powershell" || !command.includes("&"))
    return false;
  let isLeft = false;
  const visit = (node: SyntaxNode) => {
    forEachChild(node, visit);
    if (node.type === "Statement" && node.background) isLeft = true;
    if (node.type === "Command" && node.name?.value === "wait" && node.args.length === 0)
      isLeft = false;
  };
  try {
    visit(parse(command));
    return isLeft;
  } catch {
    // It nests too deep to tell.
    return true;
  }
}
