import { posix, win32 } from "node:path";
import type { ToolCall, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk/unstable";
import { type Call, type Hunk, viewOfCall } from "@farhand/client";
import type { CallAction } from "@farhand/core";
import { describeCall } from "../terminal/wording.ts";

/** How a call looks in an editor. */

const kinds: Record<CallAction, ToolKind> = {
  run: "execute",
  stop: "execute",
  check: "read",
  read: "read",
  search: "search",
  create: "edit",
  edit: "edit",
  fetch: "fetch",
  plan: "think",
  delegate: "think",
  ask: "other",
  other: "other",
};

export function cardOfCall(call: Call, cwd: string | null) {
  const view = viewOfCall(call);
  // An editor may approve a call by its kind alone, so only a built-in tool is given one.
  const kind = call.kind === "builtin" ? kinds[view.action] : "other";
  const diffs = diffBlocks(view.edits, cwd);
  const paths =
    kind !== "other" && view.path ? [pathIn(cwd, view.path)] : diffs.map(({ path }) => path);
  return {
    title: describeCall(view),
    name: call.name,
    kind,
    rawInput: call.input,
    locations: [...new Set(paths)].map((path) => ({ path, line: view.line })),
    content: diffs,
  } satisfies Partial<ToolCall>;
}

export function diffBlocks(hunks: readonly Hunk[], cwd: string | null) {
  return hunks.map((hunk) => ({ type: "diff" as const, ...hunk, path: pathIn(cwd, hunk.path) }));
}

/** The protocol wants absolute paths. These are the worker's, whose system may not be this one's. */
function pathIn(cwd: string | null, path: string): string {
  if (cwd === null) return path;
  return (cwd.startsWith("/") ? posix : win32).resolve(cwd, path);
}

export function markdownBlock(markdown: string): ToolCallContent {
  return { type: "content", content: { type: "text", text: markdown } };
}

/** Editors render content as Markdown, and output must stay text. */
export function textBlock(plain: string, language = ""): ToolCallContent {
  return markdownBlock(fenced(plain, language));
}

export function fenced(plain: string, language = ""): string {
  const longest = (plain.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${plain.replace(/\n$/, "")}\n${fence}`;
}
