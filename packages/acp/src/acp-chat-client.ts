import { resolve } from "node:path";
import {
  Backend,
  type BackendOptions,
  type Chat,
  sweepMarks,
  type TurnRunner,
} from "@farhand/backend";
import { FarhandError, parseAgentDefinition } from "@farhand/core";
import type { Capability, ModelInfo, ModelQuery } from "@farhand/core/backend";
import { onAbort } from "@farhand/core/support";
import { AcpTurn } from "./acp-turn.ts";
import { AgentSession } from "./agent-session.ts";
import { type AcpAgents, copilotAgent, findAgent, parseAcpAgents } from "./agents.ts";
import { AttachedChat, type Surroundings } from "./attached-chat.ts";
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

/** If `directory` is deleted, chats are retold to their agents. */
export interface AcpOptions extends Omit<BackendOptions, "idleMs" | "maxLoadedChats"> {
  /** The agents that a definition may name. Default: the `copilot` on the PATH. */
  agents?: AcpAgents;
  limits?: Partial<AcpLimits>;
}

const capabilities: Capability[] = ["resume", "images", "files"];

/** Runs chats, or single completions, on a pool of Agent Client Protocol agents. */
export class AcpChatClient extends Backend {
  readonly #around: Surroundings;
  readonly #completionMs: number;
  readonly #swept: Promise<void>;
  /** The chats that `stream` has open, by key, each with why its agent stopped. */
  readonly #completions = new Map<string, { stopReason?: string }>();
  readonly #forgetting = new Set<Promise<void>>();

  constructor(options: AcpOptions) {
    const within = (name: string) => resolve(options.directory, "acp", name);
    const copilotHome = within("copilot");
    const kept = new KeptSessions(within("chats"), copilotHome);
    // It is the pool that frees memory, by ending idle processes.
    super(
      { name: "acp", capabilities, caches: kept, scratch: within("scratch") },
      { ...options, idleMs: Infinity },
    );
    const { clock, logger } = this;
    const limits = { ...defaultLimits, ...options.limits };
    this.#around = {
      ...options,
      agents: parseAcpAgents(options.agents ?? { copilot: copilotAgent }),
      pool: new ProcessPool({ directory: within("processes"), limits, clock, logger }),
      loopback: new Loopback(),
      copilotHome,
      kept,
      limits,
    };
    this.#completionMs = options.limits?.promptMs ?? completionMs;
    this.#swept = sweepMarks(within("processes"), logger);
  }

  /** The live processes, with their memory as it was last measured. */
  get processes(): ProcessPool["processes"] {
    return this.#around.pool.processes;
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
    const { open, prompt } = chatFor(request, this.#around.limits.historyLength);
    const ending = {};
    this.#completions.set(open.key, ending);
    const session = this.open(open);
    const stopWatching = signal && onAbort(signal, () => void session.close());
    try {
      session.send(prompt);
      for await (const part of partsOf(session, ending)) {
        yield part;
        if (part.type === "finish") return;
      }
      signal?.throwIfAborted();
      throw new FarhandError("closed", "The chat client was closed.");
    } finally {
      stopWatching?.();
      this.#completions.delete(open.key);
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
  override async close(): Promise<void> {
    const { pool, loopback } = this.#around;
    await Promise.all([
      super.close(),
      pool[Symbol.asyncDispose](),
      this.#swept,
      ...this.#forgetting,
    ]);
    await loopback[Symbol.asyncDispose]();
  }

  protected async load(chat: Chat, signal: AbortSignal): Promise<TurnRunner> {
    const completion = this.#completions.get(chat.request.key);
    const limits = { ...this.#around.limits, ...(completion && { promptMs: this.#completionMs }) };
    const attached = await AttachedChat.open(chat, { ...this.#around, limits }, signal);
    return async (turn) => {
      const { status, error, stopReason } = await new AcpTurn(attached, turn).run();
      if (completion) completion.stopReason = stopReason;
      turn.end(status, error && { ...error, message: attached.launch.redact(error.message) });
    };
  }
}
