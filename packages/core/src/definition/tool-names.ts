import type { AgentDefinition } from "./agent-definition.ts";
import { toolNameSchema } from "./definition-fields.ts";
import { misspellingOf } from "../support/near-miss.ts";

/** The tools of the back ends, for any model and system, and those of the source's toolsets. */
export const knownToolNames: readonly string[] = `
  bash read_bash write_bash stop_bash list_bash
  powershell read_powershell write_powershell stop_powershell list_powershell
  view create edit apply_patch str_replace_editor grep rg glob web_fetch web_search
  task task_complete read_agent write_agent list_agents skill sql ask_user report_intent
  exit_plan_mode send_inbox context_board run_dynamic_workflow dynamic_workflows_manage
  get_current_session agent_session_create agent_session_list agent_session_get agent_session_send
  agent_session_stop agent_session_read_events agent_session_wait agent_session_on_complete
  agent_session_acquire agent_session_changes workspaces_entity_get workspaces_entity_update
  workspaces_entity_generate_guid workspace_list workspace_close tab_list tab_close open_tab
  entity_invoke_shortcut`
  .trim()
  .split(/\s+/);

/** What Copilot CLI's permission rules and other agents call the tools that a user most wants to deny. */
const otherNames = new Map([
  ["shell", '"bash" and "powershell"'],
  ["sh", '"bash" and "powershell"'],
  ["read", '"view"'],
  ["write", '"create", "edit" and "apply_patch"'],
  ["url", '"web_fetch"'],
]);

/**
 * Why a limit that names this tool would limit nothing. Other unknown names pass, since users bring
 * tools of their own.
 */
export function toolNameFault(name: unknown): string | undefined {
  if (typeof name !== "string" || !toolNameSchema.safeParse(name).success)
    return "no tool can have this name. Names hold only letters, digits, '_' and '-', and an MCP tool's is SERVER-TOOL.";
  const meant = misspellingOf(name, knownToolNames);
  return meant && `no built-in tool has this name. Did you mean "${meant}"?`;
}

/**
 * A sentence to append, if this is another program's name for a built-in tool. A user's tool may have
 * such a name, so it is a mistake only in a chat that has none.
 */
export function builtinCalled(name: unknown): string | undefined {
  const meant = typeof name === "string" ? otherNames.get(name.toLowerCase()) : undefined;
  return meant && ` Did you mean ${meant}?`;
}

/** Whether one of a definition's entries brings a tool of this name, or may. */
export function bringsTool({ tools }: AgentDefinition, name: string): boolean {
  return tools.some((entry) =>
    entry.kind === "mcp"
      ? name.startsWith(`${entry.serverName}-`)
      : entry.kind === "function" && entry.name === name,
  );
}

/** The names in a definition's `available-tools` and `excluded-tools`. */
export function listedTools({ tools }: AgentDefinition): { name: string; path: PropertyKey[] }[] {
  return tools.flatMap((entry, index) =>
    entry.kind === "github-cli-builtin-tools"
      ? (["available-tools", "excluded-tools"] as const).flatMap((list) =>
          (entry[list] ?? []).map((name, at) => ({ name, path: ["tools", index, list, at] })),
        )
      : [],
  );
}
