import { join, resolve } from "node:path";
import {
  type ChatClient,
  type ChatSession,
  type Clock,
  FarhandError,
  type Logger,
  parseAgentDefinition,
  type SignIn,
  silentLogger,
  systemClock,
} from "@farhand/core";
import type {
  Capability,
  ClientInfo,
  HeldChat,
  ModelInfo,
  ModelQuery,
  OpenRequest,
  OwnerLimits,
} from "@farhand/core/backend";
import type { Environment } from "@farhand/core/support";
import { sweepMarks } from "@farhand/core/processes";
import type { McpPolicy } from "@farhand/mcp";
import { OpenSessions } from "@farhand/session-fs";
import { AcpChatSession } from "./acp-chat-session.ts";
import { AgentSession } from "./agent-session.ts";
import { type AcpAgents, copilotAgent, findAgent, parseAcpAgents } from "./agents.ts";
import type { Surroundings } from "./attached-chat.ts";
import {
  chatFor,
  type Completion,
  type CompletionPart,
  type CompletionRequest,
  partsOf,
} from "./completion.ts";
import { KeptSessions } from "./kept-sessions.ts";
import { launchFor } from "./launch.ts";
import { type AcpLimits, completionMs, defaultLimits } from "./limits.ts";
import { Loopback } from "./loopback.ts";
import { modelsOf } from "./model-choice.ts";
import { ProcessPool } from "./process-pool.ts";

export interface AcpOptions extends OwnerLimits {
  /** For scratch files and Copilot's sessions. If it is deleted, chats are retold to their agents. */
  directory: string;
  /** The agents that a definition may name. Default: the `copilot` on the PATH. */
  agents?: AcpAgents;
  /** The MCP servers that a definition may name or start. By default it may start none. */
  mcp?: McpPolicy;
  /** Variables for every agent, beyond the few that are inherited. */
  env?: Environment;
  /** Copilot's sign-in, for a chat that has no connection and brings none. */
  auth?: SignIn;
  limits?: Partial<AcpLimits>;
  clock?: Clock;
  logger?: Logger;
}

const capabilities: Capability[] = ["resume", "images", "files"];

/** Runs chats, or single completions, on a pool of Agent Client Protocol agents. */
export class AcpChatClient implements ChatClient, AsyncDisposable {
  readonly #boot = crypto.randomUUID();
  readonly #around: Surroundings;
  readonly #completionMs: number;
  readonly #sessions: OpenSessions<AcpChatSession>;
  readonly #swept: Promise<void>;
  readonly #forgetting = new Set<Promise<void>>();

  constructor(options: AcpOptions) {
    const { clock = systemClock, logger = silentLogger } = options;
    const limits = { ...defaultLimits, ...options.limits };
    const within = (name: string) => join(resolve(options.directory), "acp", name);
    const copilotHome = within("copilot");
    const kept = new KeptSessions(within("chats"), copilotHome);
    this.#around = {
      ...options,
      roots: options.roots?.map((root) => resolve(root)),
      agents: parseAcpAgents(options.agents ?? { copilot: copilotAgent }),
      scratch: within("scratch"),
      pool: new ProcessPool({ directory: within("processes"), limits, clock, logger }),
      loopback: new Loopback(),
      copilotHome,
      kept,
      limits,
      clock,
    };
    this.#completionMs = options.limits?.promptMs ?? completionMs;
    this.#sessions = new OpenSessions({ caches: kept, clock, logger });
    this.#swept = sweepMarks(within("processes"), logger);
  }

  get roots(): string[] | undefined {
    return this.#around.roots;
  }

  /** The live processes, with their memory as it was last measured. */
  get processes(): ProcessPool["processes"] {
    return this.#around.pool.processes;
  }

  async info(): Promise<ClientInfo> {
    return { boot: this.#boot, reattach: false, backends: { acp: capabilities } };
  }

  open(request: OpenRequest): ChatSession {
    return this.#open(request, this.#around);
  }

  held(): Promise<HeldChat[]> {
    return this.#sessions.held();
  }

  forget(key: string, placement: number): Promise<void> {
    return this.#sessions.forget(key, placement);
  }

  async models(
    { agent, github }: Partial<ModelQuery> = {},
    signal: AbortSignal = new AbortController().signal,
  ): Promise<ModelInfo[] | undefined> {
    const { agents, pool } = this.#around;
    const model = { provider: "acp", id: "auto", agent };
    const definition = parseAgentDefinition({ kind: "prompt", name: "models", model });
    const request = { setup: { definition, sourceTools: [], cwd: null, github } };
    const launch = await launchFor(findAgent(agents, agent), request, undefined, this.#around);
    try {
      using seat = await pool.seat({ launch, tenant: request }, signal);
      const { process } = seat;
      const session = await AgentSession.create(process, { cwd: process.home, mcpServers: [] });
      await session.close();
      return modelsOf(session.state);
    } finally {
      pool.leave(request);
    }
  }

  /** Answers a list of messages, in a session of its own. The last part is `finish`, or it throws. */
  async *stream(request: CompletionRequest): AsyncGenerator<CompletionPart> {
    const { signal } = request;
    signal?.throwIfAborted();
    const limits = { ...this.#around.limits, promptMs: this.#completionMs };
    const { open, prompt } = chatFor(request, limits.historyLength);
    const session = this.#open(open, { ...this.#around, limits });
    const close = () => void session.close();
    signal?.addEventListener("abort", close);
    try {
      session.send(prompt);
      for await (const part of partsOf(session)) {
        yield part;
        if (part.type === "finish") return;
      }
      signal?.throwIfAborted();
      throw new FarhandError("closed", "The chat client was closed.");
    } finally {
      signal?.removeEventListener("abort", close);
      // The caller need not wait for it.
      const forgetting = this.forget(open.key, 1).catch(() => {});
      this.#forgetting.add(forgetting);
      void forgetting.then(() => this.#forgetting.delete(forgetting));
    }
  }

  async complete(request: CompletionRequest): Promise<Completion> {
    for await (const part of this.stream(request))
      if (part.type === "finish") return part.completion;
    throw new FarhandError("internal", "The stream ended without a result.");
  }

  /** Stops every chat, every agent, and every command that they started. */
  async close(): Promise<void> {
    const { pool, loopback } = this.#around;
    await Promise.all([
      this.#sessions.close(),
      pool[Symbol.asyncDispose](),
      this.#swept,
      ...this.#forgetting,
    ]);
    await loopback[Symbol.asyncDispose]();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #open(request: OpenRequest, around: Surroundings): AcpChatSession {
    return this.#sessions.open(
      request.key,
      (place) => new AcpChatSession({ request, around, ...place }),
    );
  }
}
