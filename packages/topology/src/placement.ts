import { type AgentDefinition, type EventOf, FarhandError, type McpEntry } from "@farhand/core";
import { type ToolsetKind, toolsetKinds } from "@farhand/core/definition";

/** `local`: the chat client runs in the source's process. `remote-chat-client`: on a worker. */
export type Topology = "local" | "remote-chat-client";

export function topologyOf(worker: string | null): Topology {
  return worker === null ? "local" : "remote-chat-client";
}

export function sourceToolsetsOf(definition: AgentDefinition): ToolsetKind[] {
  return toolsetKinds.filter((kind) => definition.tools.some((entry) => entry.kind === kind));
}

export function mcpServersOf(definition: AgentDefinition, side: McpEntry["runsOn"]): McpEntry[] {
  return definition.tools
    .filter((entry) => entry.kind === "mcp")
    .filter(({ runsOn }) => runsOn === side);
}

export type ToolPlace = Pick<EventOf<"tool.started">, "kind" | "worker">;

/**
 * Decides where each tool of a chat runs. Source tools run on the source. Function tools, the
 * worker's MCP tools and every other name, which can only be built in, run beside the chat client.
 */
export function placeTools(
  definition: AgentDefinition,
  sourceTools: readonly string[],
  worker: string | null,
): (name: string) => ToolPlace {
  const places = new Map<string, ToolPlace>();
  const place = (name: string, where: ToolPlace) => {
    if (places.has(name)) {
      const message = `The chat has two tools named ${name}. Rename or remove one.`;
      throw new FarhandError("invalid_input", message);
    }
    places.set(name, where);
  };
  for (const name of sourceTools) place(name, { kind: "source", worker: null });
  for (const entry of definition.tools) {
    if (entry.kind === "function") place(entry.name, { kind: "function", worker });
  }
  const servers = mcpServersOf(definition, "worker");
  return (name) => {
    const fromServer = servers.some(({ serverName }) => name.startsWith(`${serverName}-`));
    return places.get(name) ?? { kind: fromServer ? "mcp" : "builtin", worker };
  };
}
