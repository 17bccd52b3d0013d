import type { CallAction, EventOf } from "./chat-event.ts";
import { subjectLength } from "../support/limits.ts";
import type { Json } from "../support/json.ts";
import { shorten } from "../support/text.ts";

/** What sort of call it is, and what it is about. */
export interface CallFacts {
  action: CallAction;
  /** Empty if the input has nothing that says so. */
  subject: string;
}

type Named = Pick<EventOf<"tool.started">, "name" | "input">;

/** By tool: its action, and the argument that is its subject. */
type Table = Record<string, [CallAction, string]>;

/** The tools of the Copilot runtime. Farhand's own built-in tools have the same names and arguments. */
const builtins: Table = {
  bash: ["run", "command"],
  powershell: ["run", "command"],
  read_bash: ["check", "shellId"],
  read_powershell: ["check", "shellId"],
  list_bash: ["check", ""],
  list_powershell: ["check", ""],
  read_agent: ["check", "agent_id"],
  list_agents: ["check", ""],
  stop_bash: ["stop", "shellId"],
  stop_powershell: ["stop", "shellId"],
  view: ["read", "path"],
  create: ["create", "path"],
  edit: ["edit", "path"],
  apply_patch: ["edit", ""],
  str_replace_editor: ["edit", "path"],
  grep: ["search", "pattern"],
  rg: ["search", "pattern"],
  glob: ["search", "pattern"],
  web_fetch: ["fetch", "url"],
  web_search: ["fetch", "query"],
  sql: ["plan", "description"],
  update_todo: ["plan", ""],
  report_intent: ["plan", "intent"],
  task: ["delegate", "description"],
};

const sourceTools: Table = {
  ask_user: ["ask", "question"],
  agent_session_create: ["delegate", "initial_message"],
  open_tab: ["other", "title"],
  entity_invoke_shortcut: ["other", "shortcut"],
};

/** The facts of a call to one of Copilot's built-in tools. */
export function builtinFacts(call: Named): CallFacts {
  const { name, input } = call;
  if (name === "str_replace_editor" && argumentOf(input, "command") === "view")
    return lookUp(builtins, { name: "view", input });
  if (name !== "apply_patch" || typeof input !== "string") return lookUp(builtins, call);
  const files = input.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm);
  return factsOf("edit", Array.from(files, ([, path]) => path).join(", "));
}

/**
 * The facts of any call in a log. Only a built-in tool's are the back end's to state. They are
 * worked out from its name if the back end is of a release that stated none.
 */
export function callFacts(
  call: Named & Pick<EventOf<"tool.started">, "kind" | "action" | "subject">,
): CallFacts {
  if (call.kind !== "builtin") return lookUp(call.kind === "source" ? sourceTools : {}, call);
  return call.action ? { action: call.action, subject: call.subject ?? "" } : builtinFacts(call);
}

/** With the subject cut to what an event may hold. */
export function factsOf(action: CallAction, subject = ""): CallFacts {
  return { action, subject: shorten(subject, subjectLength) };
}

/** A text argument of a call. */
export function argumentOf(input: Json | undefined, name: string): string | undefined {
  const value = input && typeof input === "object" && !Array.isArray(input) && input[name];
  return typeof value === "string" ? value : undefined;
}

function lookUp(table: Table, { name, input }: Named): CallFacts {
  const known = Object.hasOwn(table, name) ? table[name] : undefined;
  if (known) return factsOf(known[0], argumentOf(input, known[1]));
  const usual = ["command", "pattern", "path", "description", "question"];
  return factsOf("other", usual.map((key) => argumentOf(input, key)).find(Boolean));
}
