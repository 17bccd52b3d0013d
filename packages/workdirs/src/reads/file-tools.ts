import { homedir } from "node:os";
import type { Json } from "@farhand/core";
import type { ApprovalQuestion } from "@farhand/core/backend";

/** What a call of one of Copilot's file tools does. `copilot-api` gives its own the same names. */
export interface FileCall {
  action: "list" | "read" | "search" | "edit" | "create";
  paths: string[];
}

const actions = new Map<string, FileCall["action"]>([
  ["glob", "list"],
  ["view", "read"],
  ["grep", "search"],
  ["rg", "search"],
  ["edit", "edit"],
  ["str_replace", "edit"],
  ["insert", "edit"],
  ["create", "create"],
]);

export function fieldsOfInput(input: unknown): Record<string, Json | undefined> {
  return typeof input === "object" && input !== null ? (input as Record<string, Json>) : {};
}

/** Undefined for any other tool. */
export function fileCallOf(name: string, input: unknown): FileCall | undefined {
  if (name === "apply_patch")
    return { action: "edit", paths: filesOfPatch(input).map(({ path }) => withHome(path)) };
  const { path, paths, command } = fieldsOfInput(input);
  const action = actions.get(
    name === "str_replace_editor" && typeof command === "string" ? command : name,
  );
  if (!action) return undefined;
  const given = [path, paths].flat().filter((one) => typeof one === "string");
  const isUnnamed = given.length === 0 && (action === "search" || action === "list");
  return { action, paths: isUnnamed ? ["."] : given.map(withHome) };
}

export const withHome = (path: string): string => path.replace(/^~(?=$|[/\\])/, homedir());

function patchOf(input: unknown): string {
  const patch = typeof input === "string" ? input : fieldsOfInput(input).input;
  return typeof patch === "string" ? patch : "";
}

/** The files that an `apply_patch` input names, in order. */
export function filesOfPatch(input: unknown): { action: string; path: string }[] {
  return patchOf(input)
    .split("\n")
    .flatMap((line) => {
      const [, action, path] = /^\*\*\* (\w+ File|Move to):(.+)$/s.exec(line.trim()) ?? [];
      return action && path ? { action, path: path.trim() } : [];
    });
}

/** What the person who is asked about a call gets to see. `paths` names the files that make it ask. */
export function describeCall(name: string, input: unknown, paths: string): ApprovalQuestion {
  const command = shellCommandOf(name, input);
  if (command !== undefined) return { kind: "shell", subject: command };
  const whole = `${name} ${JSON.stringify(input)}`;
  const action = fileCallOf(name, input)?.action;
  if (!action || !paths) return { kind: "tool", subject: whole };
  if (action !== "edit") return { kind: "read", subject: paths };
  const { old_str: before, new_str: after } = fieldsOfInput(input);
  const diff = typeof before === "string" && marked("-", before) + marked("+", after);
  return { kind: "write", subject: paths, detail: patchOf(input) || diff || whole };
}

/** Text as the lines of a diff. */
export function marked(sign: string, text: Json | undefined): string {
  return typeof text === "string" && text
    ? `${text.replace(/\n$/, "").replace(/^/gm, sign)}\n`
    : "";
}

export function shellCommandOf(toolName: string, input: unknown): string | undefined {
  const { command } = (input ?? {}) as { command?: unknown };
  return ["bash", "powershell"].includes(toolName) && typeof command === "string"
    ? command
    : undefined;
}
