import { posix, win32 } from "node:path";
import type { ToolCall, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk/unstable";
import { type CallAction, callFacts, type EventOf, type Json } from "@farhand/core";
import { z } from "zod";
import { describeCall } from "../terminal/tree.ts";
import { hunksOf } from "./hunks.ts";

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

const text = z.string().optional().catch(undefined);
const fileInputSchema = z
  .object({
    path: text,
    file_text: text,
    old_str: text,
    new_str: text,
    view_range: z.tuple([z.uint32()], z.unknown()).optional().catch(undefined),
  })
  .catch({});

export function viewOfCall(call: EventOf<"tool.started">, cwd: string | null) {
  const { path, view_range: range } = fileInputSchema.parse(call.input);
  const facts = callFacts(call);
  // Editors let calls through by their kind, so only a built-in tool earns one.
  const kind = call.kind === "builtin" ? kinds[facts.action] : "other";
  const diffs = kind === "edit" ? diffsOfInput(call.input, cwd) : [];
  const paths = kind !== "other" && path ? [pathIn(cwd, path)] : diffs.map((diff) => diff.path);
  return {
    title: describeCall({ ...call, ...facts }),
    name: call.name,
    kind,
    rawInput: call.input,
    locations: [...new Set(paths)].map((found) => ({ path: found, line: range?.[0] })),
    content: diffs,
  } satisfies Partial<ToolCall>;
}

function diffsOfInput(input: Json, cwd: string | null) {
  if (typeof input === "string") return diffsOfPatch(input, cwd);
  const { path, file_text: whole, old_str: oldText, new_str: part } = fileInputSchema.parse(input);
  if (path === undefined || (whole ?? oldText ?? part) === undefined) return [];
  return [
    { type: "diff" as const, path: pathIn(cwd, path), oldText, newText: whole ?? part ?? "" },
  ];
}

export function diffsOfPatch(patch: string, cwd: string | null, path?: string) {
  return hunksOf(patch, path).map((hunk) => ({
    type: "diff" as const,
    ...hunk,
    path: pathIn(cwd, hunk.path),
  }));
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
