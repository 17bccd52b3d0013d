import { type AgentDefinition, type EventOf, FarhandError } from "@farhand/core";

/** `local`: the chat client runs in the source's process. `remote-chat-client`: on a worker. */
export type Topology = "local" | "remote-chat-client";

export function topologyOf(worker: string | null): Topology {
  return worker === null ? "local" : "remote-chat-client";
}

/** The kinds of tool entry that stand for a set of tools on the source. */
export type ToolsetKind = "current-session";

export function sourceToolsetsOf(definition: AgentDefinition): ToolsetKind[] {
  const kinds = definition.tools.flatMap(({ kind }) => (kind === "current-session" ? kind : []));
  return [...new Set(kinds)];
}

export type ToolPlace = Pick<EventOf<"tool.started">, "kind" | "worker">;

/**
 * Decides where each tool of a chat runs. Source tools run on the source. Function tools and
 * every other name, which can only be built in, run beside the chat client.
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
  return (name) => places.get(name) ?? { kind: "builtin", worker };
}
