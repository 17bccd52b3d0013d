import {
  type AgentDefinition,
  FarhandError,
  type McpEntry,
  type Tool,
  type TrustPolicy,
} from "@farhand/core";
import type { SessionRequest } from "@farhand/core/backend";
import {
  builtinToolsOf,
  fillVariables,
  hasWithheld,
  parseAcceptedDefinition,
  restoreSecrets,
  type ToolsetKind,
} from "@farhand/core/definition";
import type { McpPolicy } from "@farhand/mcp";
import {
  compileTrust,
  placeTools,
  sourceToolsetsOf,
  type ToolPlace,
  type TrustCheck,
  type TrustLookup,
} from "@farhand/topology";
import { askUser, offersAskUser } from "../turn/ask-user.ts";

/** What a source knows of a chat and never stores. */
export interface ChatSecrets {
  /** The definition as it was given, with any key that was written in it. */
  definition?: AgentDefinition;
  variables?: Record<string, string>;
}

export interface SetupSources {
  /** The tools behind each kind of entry in a definition's `tools`. */
  toolsets?: Partial<Record<ToolsetKind, readonly Tool[]>>;
  /** Tools for every chat. */
  tools?: readonly Tool[];
  /** Finds the trust profiles that definitions name. */
  trustProfiles?: TrustLookup;
  /** The MCP servers that run on the source. By default a definition may start any. */
  mcp?: McpPolicy;
  /** Where `${NAME}` is looked up. Default: this process's environment. */
  env?: Record<string, string | undefined>;
  /** Reads an agent again from its `origin`, for a key that was written in it and so not stored. */
  reloadAgent?: (origin: string) => Promise<AgentDefinition>;
  /** The MCP servers that a prompt's `loan` stands for, while their lender is there. */
  lentServers?: (loan: string) => Promise<McpEntry[] | undefined>;
}

export interface ChatTools {
  onSource: Map<string, Tool>;
  placeOf: (name: string) => ToolPlace;
  denialOf: TrustCheck;
}

export function toolsFor(
  definition: AgentDefinition,
  worker: string | null,
  own: readonly Tool[],
  { toolsets, tools = [] }: SetupSources,
  trust?: TrustPolicy,
): ChatTools {
  const fromToolsets = sourceToolsetsOf(definition).flatMap((kind) => {
    const toolset = toolsets?.[kind];
    if (!toolset) throw new FarhandError("unsupported", `This source has no ${kind} tools.`);
    return toolset;
  });
  const excluded = builtinToolsOf(definition)?.["excluded-tools"] ?? [];
  const all = [...fromToolsets, ...tools, ...own].filter(({ name }) => !excluded.includes(name));
  if (offersAskUser(definition) && !all.some(({ name }) => name === askUser.name))
    all.push(askUser);
  return {
    denialOf: compileTrust(trust),
    onSource: new Map(all.map((tool) => [tool.name, tool])),
    placeOf: placeTools(
      definition,
      all.map(({ name }) => name),
      worker,
    ),
  };
}

export function specsOf({ onSource }: ChatTools): SessionRequest["setup"]["sourceTools"] {
  return [...onSource.values()].map(({ name, description, inputSchema, terminal }) => ({
    name,
    description,
    inputSchema,
    terminal,
  }));
}

/** A stored definition with its secrets put back, ready for the chat client. */
export async function resolveDefinition(
  { definition: stored, origin }: { definition: AgentDefinition; origin?: string },
  secrets: ChatSecrets,
  { env = process.env, reloadAgent }: SetupSources,
): Promise<AgentDefinition> {
  let definition = secrets.definition ?? stored;
  if (hasWithheld(definition)) {
    const original = origin ? await reloadAgent?.(origin).catch(() => undefined) : undefined;
    if (original) definition = restoreSecrets(stored, original);
    if (hasWithheld(definition)) {
      const lost = origin ? `, and ${origin} no longer has it` : "";
      const message = `This chat's agent had a key or header written out in full, which is never stored${lost}. Pass the agent again, or write it as \${NAME}.`;
      throw new FarhandError("secret_missing", message);
    }
  }
  const filled = fillVariables(definition, (name, field) => {
    const value = secrets.variables?.[name] ?? env[name];
    if (typeof value === "string") return value;
    const message = `The agent's ${field} refers to \${${name}}, which is not set on the source. Export it, and try again.`;
    throw new FarhandError("secret_missing", message);
  });
  return parseAcceptedDefinition(filled, "The agent, with its variables filled in,");
}
