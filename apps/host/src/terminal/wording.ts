import { type CallView, viewOfCall } from "@farhand/client";
import type {
  ChatDiff,
  SessionNode,
  Todo,
  TranscriptNode,
  TurnEndNode,
  Usage,
} from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import { advice } from "../command-line.ts";
import { excerpt, inert } from "./output.ts";

export const noWorkers = "No workers yet. Add one with `farhand pair NAME`.";
export const sourceAwayNotice =
  "Waiting for `farhand serve` to come back. A turn on a worker goes on.";

/** For a diff that was read from the chat's directory, and so may hold the user's own edits. */
export function describeLive({ live, files }: ChatDiff): string[] {
  return live && files.length > 0 ? ["This is the directory as it is now, not a checkpoint."] : [];
}

/** A call on one line: the tool, where it runs, and what it is about. */
export function describeCall({ name, worker, gist }: CallView): string {
  return `${excerpt(name)} on ${describePlace(worker)}${gist && `: ${excerpt(gist)}`}`;
}

/** How a call stands, and the start of its result. */
export function describeOutcome({ outcome, result }: CallView): string {
  const output = excerpt(result?.output ?? "");
  return `${outcome.text}${output && `: ${output}`}`;
}

/** For a turn that did not complete. */
export function describeEnding({ status, error }: Pick<TurnEndNode, "status" | "error">): string {
  const how = status === "failed" ? "failed" : `was ${status === "aborted" ? "stopped" : status}`;
  return `The turn ${how}. ${advice(error?.message ?? "")}`.trim();
}

function describeUsage({ inputTokens, outputTokens }: Usage): string {
  return inputTokens === undefined ? "" : ` (${inputTokens} tokens in, ${outputTokens ?? "?"} out)`;
}

export function describeTodo({ status, title }: Todo): string {
  return `[${excerpt(status)}] ${excerpt(title)}`;
}

export function* treeLines(session: SessionNode): Generator<string> {
  const id = session.sessionId ? ` ${excerpt(session.sessionId)}` : "";
  const cwd = session.cwd ? `, in ${excerpt(session.cwd, 500)}` : "";
  yield `session${id} on ${describePlace(session.worker)}${cwd}${describeUsage(session.usage)}`;
  yield* branches(session.children, "");
  if (session.plan) yield `\nPlan:\n${inert(session.plan).trimEnd()}`;
  if (session.todos?.length) yield `\nTodos:\n${session.todos.map(describeTodo).join("\n")}`;
}

function* branches(nodes: TranscriptNode[], indent: string): Generator<string> {
  for (const [index, node] of nodes.entries()) {
    const [fork, trunk] = index === nodes.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
    const [first, ...rest] = inert(labelOf(node)).trimEnd().split("\n");
    yield `${indent}${fork}${first}`;
    for (const line of rest) yield `${indent}${trunk}  ${line}`.trimEnd();
    if (node.type === "tool") yield* branches(node.children, indent + trunk);
  }
}

function labelOf(node: TranscriptNode): string {
  switch (node.type) {
    case "message": {
      const attached = node.attachments?.map(({ name }) => `\nattached: ${name}`).join("") ?? "";
      return `${node.role}${node.state === "complete" ? "" : " (cut off)"}: ${node.text}${attached}`;
    }
    case "tool": {
      const call = viewOfCall(node);
      return `tool ${describeCall(call)}\n${describeOutcome(call)}`;
    }
    case "notice":
      return `${node.level}: ${advice(node.text)}`;
    case "unknown":
      return `event ${excerpt(node.kind)}`;
    case "turn-end":
      return `turn ${node.status}${node.model ? ` by ${node.model}` : ""}${describeUsage(node.usage)}${node.error ? `: ${advice(node.error.message)}` : ""}`;
  }
}
