import {
  callOutcome,
  type SessionNode,
  type Todo,
  type ToolNode,
  type TranscriptNode,
  type Usage,
} from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import { advice } from "../command-line.ts";
import { excerpt, inert } from "./output.ts";

/** A call on one line: the tool, where it runs, and what it is about. */
export function describeCall(
  call: Pick<ToolNode, "name" | "worker" | "input" | "subject">,
): string {
  const gist = excerpt(gistOf(call));
  return `${excerpt(call.name)} on ${describePlace(call.worker)}${gist && `: ${gist}`}`;
}

/** The call's subject, or else all of its input. */
export function gistOf({ subject, input }: Pick<ToolNode, "input" | "subject">): string {
  return subject || JSON.stringify(input).replace(/^\{\}$/, "");
}

/** How a call stands, and the start of its output. */
export function describeOutcome(call: Pick<ToolNode, "action" | "background" | "result">): string {
  const output = excerpt(call.result?.output ?? "");
  return `${callOutcome(call).text}${output && `: ${output}`}`;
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
    case "tool":
      return `tool ${describeCall(node)}\n${describeOutcome(node)}`;
    case "notice":
      return `${node.level}: ${advice(node.text)}`;
    case "unknown":
      return `event ${excerpt(node.kind)}`;
    case "turn-end":
      return `turn ${node.status}${node.model ? ` by ${node.model}` : ""}${describeUsage(node.usage)}${node.error ? `: ${advice(node.error.message)}` : ""}`;
  }
}
