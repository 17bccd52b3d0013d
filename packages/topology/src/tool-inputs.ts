import type { ToolSpec } from "@farhand/core/chat";
import { isObject, type Schema } from "./trust-parts.ts";

/** What is known of a tool's input. */
export interface ToolInput {
  /** `apply_patch` alone takes a string. */
  type: "object" | "string";
  fields: readonly string[];
  /** Whether it has no other field, so that any other name is a mistake, and not only a near miss. */
  complete: boolean;
  /** The same, for each field that is itself a set of fields. */
  nested?: ReadonlyMap<string, ToolInput>;
}
export type ToolInputs = ReadonlyMap<string, ToolInput>;

// `timeout` is that of the `copilot-api` back end.
const shell = "command description shellId mode detach initial_wait timeout";
// The runtime also takes `path`, though it offers the model only `paths`.
const grep = "pattern paths path output_mode glob type -i -A -B -C -n head_limit multiline";

/** A test compares these with what the runtime and the toolsets offer. */
const complete = {
  bash: shell,
  read_bash: "shellId delay",
  stop_bash: "shellId",
  powershell: shell,
  read_powershell: "shellId delay",
  stop_powershell: "shellId",
  view: "path view_range forceReadLargeFiles",
  create: "path file_text",
  edit: "path old_str new_str",
  grep,
  rg: grep,
  glob: "pattern paths path",
  skill: "skill",
  sql: "description query",
  task: "description prompt agent_type name model reasoning_effort context_tier mode",
  read_agent: "agent_id wait timeout since_turn",
  write_agent: "agent_id agent_ids scope message",
  list_agents: "include_completed scope",
  run_dynamic_workflow: "name args limits resumeFromRunId",
  dynamic_workflows_manage: "operation name runId beforeSeq meta run",
  ask_user: "question choices allow_freeform",
  get_current_session: "include_profile include_definition",
  agent_session_create: "definition worker copy initial_message",
  agent_session_changes: "session_id paths",
  agent_session_list: "status",
  agent_session_get: "session_id",
  agent_session_send: "session_id text immediacy",
  agent_session_stop: "session_id dispose",
  agent_session_read_events: "session_id after_timestamp event_types search limit",
  agent_session_wait: "session_id timeout_seconds wait_for_idle",
  agent_session_on_complete: "session_id message",
  agent_session_acquire: "session_id",
  workspaces_entity_get: "get-entity properties",
  workspaces_entity_update: "update-metadata changes",
  tab_list: "workspace_entity_id",
  workspace_close: "workspace_entity_id",
  tab_close: "tab_id",
  open_tab: "target entity_id url chat_id title focus",
  entity_invoke_shortcut: "entity_id shortcut",
};

/** The runtime does not offer these offline, so their fields cannot be compared with its own. */
const partial = {
  web_fetch: "url",
  web_search: "query",
  write_bash: "shellId input delay",
  write_powershell: "shellId input delay",
  str_replace_editor: "command path view_range file_text old_str new_str",
};

function entriesOf(table: Record<string, string>, complete: boolean): [string, ToolInput][] {
  return Object.entries(table).map(([name, fields]) => [
    name,
    { type: "object", fields: fields.split(" "), complete },
  ]);
}

/** The inputs of the back ends' tools and of the source's toolsets. */
export const builtinInputs: ToolInputs = new Map([
  ...entriesOf(complete, true),
  ...entriesOf(partial, false),
  ["apply_patch", { type: "string", fields: [], complete: true }],
]);

/** A user's tool. A source knows only the name of a worker's. */
export type AddedTool = Pick<ToolSpec, "name"> & Partial<Pick<ToolSpec, "inputSchema">>;

/** The keywords by which a schema can take fields that are not under its `properties`. */
const widening = "additionalProperties patternProperties allOf anyOf oneOf if $ref".split(" ");

function inputOf(schema: Schema): ToolInput {
  const listed = Object.entries(isObject(schema.properties) ? schema.properties : {});
  const nested = listed.flatMap(([name, field]) =>
    isObject(field) && field.type === "object" ? [[name, inputOf(field)] as const] : [],
  );
  return {
    type: "object",
    fields: listed.map(([name]) => name),
    complete: listed.length > 0 && !widening.some((keyword) => schema[keyword]),
    nested: new Map(nested),
  };
}

/** The built-in tools' inputs, and those of a chat's own tools. */
export function inputsWith(tools: readonly AddedTool[]): ToolInputs {
  const own = tools.map(({ name, inputSchema = {} }) => [name, inputOf(inputSchema)] as const);
  return new Map([...builtinInputs, ...own]);
}
