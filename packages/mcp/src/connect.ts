import {
  type Clock,
  FarhandError,
  type Logger,
  type McpEntry,
  silentLogger,
  systemClock,
  type Tool,
  type ToolContext,
} from "@farhand/core";
import { limitResult, toolSpecSchema } from "@farhand/core/chat";
import { didYouMean, type Environment, parseOrThrow } from "@farhand/core/support";
import type { Tool as ListedTool } from "@modelcontextprotocol/client";
import { inputFault } from "./input-fault.ts";
import { type McpPolicy, permittedConnection } from "./policy.ts";
import type { SupervisedServer } from "./supervised-server.ts";
import { type Offered, toolNamer } from "./tool-names.ts";

export interface McpOptions {
  policy?: McpPolicy;
  /** Where stdio servers start. */
  cwd?: string;
  /** A stdio server's whole environment, but for its connection's `env`. Nothing is inherited. */
  env: Environment;
  /** Gives up connecting. It has no effect once `connectMcp` has returned. */
  signal: AbortSignal;
  logger?: Logger;
  clock?: Clock;
}

export interface McpTools extends AsyncDisposable {
  tools: Tool<ToolContext>[];
  /** Interrupts open calls, and resolves when every server has ended. Never throws. */
  close(): Promise<void>;
}

interface Offer extends Offered {
  entry: McpEntry;
  listed: ListedTool;
  server: SupervisedServer;
}

/**
 * Connects to every entry's server, whatever its `runsOn`. Nothing starts unless the policy allows
 * all of them, and if one fails the others are closed before this throws.
 */
export async function connectMcp(
  entries: readonly McpEntry[],
  options: McpOptions,
): Promise<McpTools> {
  const { policy = {}, cwd, env, signal, logger = silentLogger, clock = systemClock } = options;
  const servers: SupervisedServer[] = [];
  const close = async () => {
    await Promise.all(servers.map((server) => server.close()));
  };
  if (entries.length === 0) return { tools: [], close, [Symbol.asyncDispose]: close };

  for (const [name, same] of Map.groupBy(entries, ({ serverName }) => serverName)) {
    if (same.length > 1)
      throw new FarhandError("invalid_input", `Two MCP servers are named ${name}. Rename one.`);
  }
  const permitted = entries.map((entry) => ({
    entry,
    connection: permittedConnection(entry, policy, env),
  }));
  // Loading the MCP library takes long enough to notice at every start of the command line.
  const { SupervisedServer } = await import("./supervised-server.ts");
  const failed = new AbortController();
  const starting = AbortSignal.any([signal, failed.signal]);
  try {
    const lists = permitted.map(async ({ entry, connection }): Promise<Offer[]> => {
      const { serverName } = entry;
      const server = new SupervisedServer({ serverName, connection, cwd, env, clock, logger });
      servers.push(server);
      const tools = allowed(entry, await server.start(starting));
      return tools.map((listed) => ({ serverName, name: listed.name, entry, listed, server }));
    });
    const offers = (await Promise.all(lists)).flat();
    const nameOf = toolNamer(offers);
    const tools = offers.map((offer) => toTool(nameOf(offer), offer));
    return { tools, close, [Symbol.asyncDispose]: close };
  } catch (error) {
    failed.abort();
    await close();
    throw error;
  }
}

function allowed({ serverName, allowedTools }: McpEntry, listed: ListedTool[]): ListedTool[] {
  const byName = new Map(listed.map((tool) => [tool.name, tool]));
  const missing = allowedTools?.filter((name) => !byName.has(name)) ?? [];
  if (missing.length > 0) {
    const has = [...byName.keys()].join(", ").slice(0, 2000) || "none";
    throw new FarhandError(
      "invalid_input",
      `The MCP server ${serverName} has no tool ${missing.join(" or ")}, which allowedTools names. It has: ${has}.${didYouMean(missing[0], [...byName.keys()])}`,
    );
  }
  return [...byName.values()].filter(({ name }) => allowedTools?.includes(name) ?? true);
}

function toTool(name: string, { entry, listed, server }: Offer): Tool<ToolContext> {
  const { $schema: _, ...inputSchema } = listed.inputSchema;
  const spec = {
    name,
    description: listed.description ?? listed.title ?? listed.name,
    // Some models refuse an object schema that has no `properties`.
    inputSchema: { ...inputSchema, properties: inputSchema.properties ?? {} },
  };
  return {
    ...parseOrThrow(toolSpecSchema, spec, `The MCP tool ${name}`, "protocol"),
    needsApproval: needsApproval(entry, listed.name),
    faultIn: (input) => inputFault(listed, input),
    call: async (input, { signal }) => limitResult(name, await server.call(listed, input, signal)),
  };
}

/** A server's own hints, such as `readOnlyHint`, count for nothing here. */
function needsApproval(entry: McpEntry, name: string): boolean {
  if (entry.approvalMode === "specify") return !entry.neverRequireApprovalTools?.includes(name);
  return entry.approvalMode !== "never";
}
