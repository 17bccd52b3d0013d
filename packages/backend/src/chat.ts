import { mkdir } from "node:fs/promises";
import {
  type AgentDefinition,
  type BatchQueue,
  type Clock,
  FarhandError,
  type FunctionTool,
  type Logger,
  type SignIn,
  type TrustPolicy,
} from "@farhand/core";
import type { OpenRequest } from "@farhand/core/backend";
import type { ClientEvent, ToolSpec } from "@farhand/core/chat";
import { allowedEnvironment, didYouMean, type Environment } from "@farhand/core/support";
import { connectMcp, type McpPolicy } from "@farhand/mcp";
import { compileTrustFor, mcpServersOf, narrowTrust, type TrustCheck } from "@farhand/topology";
import { type PathPolicy, pathPolicyOf, resolveWorkdir } from "@farhand/workdirs";
import type { ChatCaches } from "./chat-caches.ts";
import type { Turn } from "./turn.ts";

/** What the owner of this machine gives chats, and allows them. */
export interface OwnerSettings {
  /**
   * The directories that chats may work in and file tools may reach; the first is the default.
   * Without it, a chat may choose any directory, and its file tools reach only that one. If it is
   * empty, chats may work only in copies.
   */
  roots?: string[];
  /** The tools that an agent may ask for with `kind: function`. */
  tools?: FunctionTool[];
  /** Applies to every chat, on top of its own profile. */
  trust?: TrustPolicy;
  /** The MCP servers that an agent may name or start. By default it may start none. */
  mcp?: McpPolicy;
  /** Variables for a chat's processes, beyond the few that are inherited. */
  env?: Environment;
  /** The GitHub sign-in, for chats that bring none. */
  auth?: SignIn;
}

/** What all chats of one back end share. */
export interface Machine extends OwnerSettings {
  caches: ChatCaches;
  scratch?: string;
  clock: Clock;
  logger: Logger;
}

interface ChatSetup {
  request: OpenRequest;
  /** With its variables filled in, so it holds secrets. */
  definition: AgentDefinition;
  /** The chat's directory, and where else its file tools may go. */
  paths: PathPolicy;
  /** A path on this machine that is the chat's own. What is there may be gone by its next load. */
  cache: string;
  /** The whole environment for the chat's commands. */
  env: Environment;
  /** The chat's MCP and function tools, and its source's tools, which have no `call`. */
  tools: ReadonlyMap<string, ToolSpec | FunctionTool>;
  /** What both the chat's profile and the owner's allow. `ToolGate` applies it, through `denialOf`. */
  trust?: TrustPolicy;
  denialOf: TrustCheck;
  /** Disposed of when the chat is unloaded, or fails to load. */
  resources: AsyncDisposableStack;
  clock: Clock;
}

/** A chat while it is in memory on this machine. */
export interface Chat extends ChatSetup {
  /** Takes the changes of the session's files, in order with its events. */
  output: BatchQueue;
  /** Takes the model's key out of a text. That is done to the errors in all events. */
  redact: (text: string) => string;
  /** For an event that is not one turn's, such as `session.opened`. */
  emit: (event: ClientEvent) => void;
  /** Has the chat loaded afresh for its next turn. */
  unload: () => void;
}

/**
 * Runs one turn of a loaded chat, and settles soon after `turn.signal` aborts. Unless it has ended
 * the turn itself, the turn completes if it returns, and fails or is aborted if it throws.
 */
export type TurnRunner = (turn: Turn) => Promise<void>;

/** Finds a chat's directory and tools, and starts its MCP servers. Throws for what the owner does not allow. */
export async function setUpChat(
  request: OpenRequest,
  machine: Machine,
  resources: AsyncDisposableStack,
  signal: AbortSignal,
): Promise<ChatSetup> {
  const { setup } = request;
  const { definition } = setup;
  const { clock, logger } = machine;
  const functionTools = functionToolsFor(definition, machine.tools ?? []);
  const scratch = setup.cwd === null && !machine.roots ? machine.scratch : undefined;
  if (scratch) await mkdir(scratch, { recursive: true, mode: 0o700 });
  const { cache, spill } = machine.caches.pathsOf(request.key);
  const rules = { ...machine, copiesDirectory: request.copiesDirectory };
  const paths = pathPolicyOf(await resolveWorkdir(scratch ?? setup.cwd, rules), spill);
  await mkdir(spill, { recursive: true, mode: 0o700 });

  const env = { ...allowedEnvironment(process.env), ...machine.env };
  const mcp = await connectMcp(mcpServersOf(definition, "worker"), {
    policy: machine.mcp,
    cwd: paths.cwd,
    env: { ...env, COPILOT_GITHUB_TOKEN: undefined },
    signal,
    logger,
  });
  const all = [...resources.use(mcp).tools, ...functionTools, ...setup.sourceTools];
  const tools = new Map(all.map((tool) => [tool.name, tool]));
  const trust = narrowTrust(setup.trust, machine.trust);
  const denialOf = compileTrustFor(trust, all);
  return { request, definition, paths, cache, env, tools, trust, denialOf, resources, clock };
}

/** The worker's tools that the definition asks for. */
function functionToolsFor({ tools }: AgentDefinition, registered: FunctionTool[]): FunctionTool[] {
  return tools
    .filter((entry) => entry.kind === "function")
    .map(({ name }) => {
      const tool = registered.find((candidate) => candidate.name === name);
      if (tool) return tool;
      const known = registered.map((candidate) => candidate.name);
      const message = `The agent needs the function tool ${name}, which is not registered where the chat runs. Registered: ${known.join(", ") || "none"}.${didYouMean(name, known)}`;
      throw new FarhandError("not_found", message);
    });
}
