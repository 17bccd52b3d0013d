import { resolve } from "node:path";
import type { ApprovalRequest, Json } from "@farhand/core";
import { argumentOf } from "@farhand/core/chat";
import { filesOfPatch, judgePath, marked, type PathPolicy, withHome } from "@farhand/workdirs";
import type { ToolCallFields } from "./wire.ts";

type Access = "read" | "search" | "write";

const accessOfKind: Record<string, Access | undefined> = {
  read: "read",
  search: "search",
  edit: "write",
  delete: "write",
  move: "write",
};

/** Asking about a patch's move, Copilot names only where the file goes. This adds where it was. */
export function withMovedFiles(
  question: ToolCallFields,
  patch: Json | undefined,
  cwd: string,
): ToolCallFields {
  const moved = filesOfPatch(patch)
    .filter((_, at, all) => all[at + 1]?.action === "Move to")
    .map(({ path }) => ({ path: resolve(cwd, path) }));
  return { ...question, locations: [...moved, ...(question.locations ?? [])] };
}

function pathsOf({ locations = [], content = [], rawInput }: ToolCallFields): string[] {
  const named = ["path", "fileName", "file_path"].map((field) => argumentOf(rawInput, field));
  const paths = [...locations, ...content].map(({ path }) => path);
  return [...new Set([...paths, ...named])].filter((path) => path !== undefined);
}

/**
 * What the roots say of a call that an agent asks about. They do not confine a command, and none is
 * free here, since nothing is known of the shell that would run it.
 */
export async function judgeQuestion(call: ToolCallFields, policy: PathPolicy) {
  const access = accessOfKind[call.kind ?? ""];
  const verdicts = access
    ? await Promise.all(pathsOf(call).map((path) => judgePath(access, withHome(path), policy)))
    : [];
  return {
    free: verdicts.length > 0 && verdicts.every(({ free }) => free),
    denial: verdicts.find(({ denial }) => denial)?.denial,
  };
}

/** What the person who is asked gets to see. */
export function describeQuestion(
  call: ToolCallFields,
): Pick<ApprovalRequest, "kind" | "subject" | "detail"> {
  const { kind = "other", rawInput, content = [] } = call;
  const title = call.name ?? call.title ?? kind;
  const input = JSON.stringify(rawInput);
  const access = accessOfKind[kind];
  const paths = pathsOf(call).join(", ");
  const command = kind === "execute" ? argumentOf(rawInput, "command") : undefined;
  const url = kind === "fetch" ? argumentOf(rawInput, "url") : undefined;
  if (command !== undefined) return { kind: "shell", subject: command };
  if (url !== undefined) return { kind: "url", subject: url };
  // A title may be the model's own words, and an "always" must not rest on those alone.
  if (!access || !paths) return { kind: "tool", subject: `${title} ${input ?? ""}`.trim() };
  if (access !== "write") return { kind: "read", subject: paths };
  const diffs = content
    .filter(({ newText }) => newText !== undefined)
    .map(({ oldText, newText }) => marked("-", oldText) + marked("+", newText));
  return {
    kind: access,
    subject: paths,
    detail: argumentOf(rawInput, "diff") ?? (diffs.join("") || input),
  };
}
