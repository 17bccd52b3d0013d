import { createHash } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Clock, FunctionTool, Json, ToolResult } from "@farhand/core";
import {
  functionToolsFor,
  instructionsOf,
  type OpenRequest,
  type OwnerLimits,
} from "@farhand/core/backend";
import type { ClientEvent, ToolSpec } from "@farhand/core/chat";
import { allowedEnvironment } from "@farhand/core/support";
import { connectMcp, type McpPolicy } from "@farhand/mcp";
import { type PathPolicy, pathPolicyOf, resolveWorkdir, type Workdir } from "@farhand/workdirs";
import { compileTrust, mcpServersOf, narrowTrust, type TrustCheck } from "@farhand/topology";
import type { AgentProcess, Launch } from "./agent-process.ts";
import { AgentSession } from "./agent-session.ts";
import { type AcpAgents, findAgent } from "./agents.ts";
import { BetweenTurns } from "./between-turns.ts";
import type { Entry, Journal } from "./journal.ts";
import type { KeptSessions } from "./kept-sessions.ts";
import { launchFor, type LaunchOptions, needOfGuard } from "./launch.ts";
import type { AcpLimits } from "./limits.ts";
import type { ProcessPool } from "./process-pool.ts";
import { refuseRepositoryCommands } from "./repository-commands.ts";

const modelNotes = ["plan.md", "files", "research", "checkpoints"];

/** What all chats of one client share. */
export interface Surroundings extends LaunchOptions, OwnerLimits {
  agents: AcpAgents;
  mcp?: McpPolicy;
  /** The directory of a chat that names none, where there are no roots. */
  scratch: string;
  pool: ProcessPool;
  kept: KeptSessions;
  limits: AcpLimits;
  clock: Clock;
}

export interface ChatHooks {
  write: (entry: Entry) => void;
  emit: (event: ClientEvent) => void;
  callTool: (name: string, input: Json, signal: AbortSignal) => Promise<ToolResult>;
}

/** A chat with all that its turns need on this machine. Its agent's session may come and go. */
export class AttachedChat implements AsyncDisposable {
  /** The tools behind the bridge. */
  readonly tools = new Map<string, ToolSpec | FunctionTool>();
  readonly launch: Launch;
  readonly denialOf: TrustCheck;
  /** Whether the agent must not run unless each of its calls can be held back. */
  readonly guarded: boolean;
  readonly journal: Journal;
  readonly #request: OpenRequest;
  readonly #around: Surroundings;
  readonly #hooks: ChatHooks;
  readonly #workdir: Workdir;
  readonly #resources = new AsyncDisposableStack();
  #current?: { session: AgentSession; resources: AsyncDisposableStack; blank: boolean };

  private constructor(
    request: OpenRequest,
    around: Surroundings,
    hooks: ChatHooks,
    found: Pick<AttachedChat, "launch" | "denialOf" | "guarded" | "journal"> & { workdir: Workdir },
  ) {
    this.#request = request;
    this.#around = around;
    this.#hooks = hooks;
    this.#workdir = found.workdir;
    this.launch = found.launch;
    this.denialOf = found.denialOf;
    this.guarded = found.guarded;
    this.journal = found.journal;
  }

  static async open(
    request: OpenRequest,
    journal: Journal,
    around: Surroundings,
    hooks: ChatHooks,
    signal: AbortSignal,
  ): Promise<AttachedChat> {
    const { definition, sourceTools, cwd: asked } = request.setup;
    const agent = findAgent(around.agents, definition.model.agent);
    const trust = narrowTrust(request.setup.trust, around.trust);
    const launch = await launchFor(agent, request, trust, around);
    const functionTools = functionToolsFor(definition, around.tools ?? []).values();
    const homeless = asked === null && !around.roots;
    if (homeless) await mkdir(around.scratch, { recursive: true, mode: 0o700 });
    const workdir = await resolveWorkdir(homeless ? around.scratch : asked, around);
    const { cwd } = workdir;
    const guarded = needOfGuard(request, trust) !== undefined;
    const found = { launch, denialOf: compileTrust(trust), guarded, journal, workdir };
    const chat = new AttachedChat(request, around, hooks, found);

    const env = { ...allowedEnvironment(process.env), ...around.env };
    const servers = mcpServersOf(definition, "worker");
    const mcp = chat.#resources.use(
      await connectMcp(servers, { policy: around.mcp, cwd, env, signal }),
    );
    for (const tool of [...sourceTools, ...functionTools, ...mcp.tools])
      chat.tools.set(tool.name, tool);
    return chat;
  }

  get cwd(): string {
    return this.#workdir.cwd;
  }

  /** Where the session's file tools may go. */
  reachOf({ process, id }: AgentSession): PathPolicy {
    const { spill } = this.#around.kept.pathsOf(this.#request.key);
    const { stateDirectory } = process.launch;
    // Copilot saves long output in the one, and tells the model to keep its notes in the others. The
    // rest of a session's directory is Copilot's own, and it would let the model edit that unasked.
    const own = stateDirectory
      ? [
          join(process.home, "tmp"),
          ...modelNotes.map((name) => join(stateDirectory, "session-state", id, name)),
        ]
      : [];
    return pathPolicyOf(this.#workdir, spill, own);
  }

  /** The chat's session in `process`: the one that it has, its last one loaded, or a new one. */
  async sessionIn(process: AgentProcess): Promise<AgentSession> {
    const { journal } = this;
    const current = this.#current;
    const usable = current?.blank || (journal.settled && journal.session);
    if (current?.session.process === process && usable) return current.session;
    await this.#detach();
    const { agent } = this.launch;
    const { key, setup } = this.#request;
    if (agent.isCopilot && !agent.repositoryHooks)
      await refuseRepositoryCommands(this.#workdir.cwd);

    await using resources = new AsyncDisposableStack();
    const place = { cwd: this.#workdir.cwd, mcpServers: await this.#bridge(process, resources) };
    const last =
      journal.settled && journal.session?.agent === agent.name ? journal.session.id : undefined;
    const lastReply = journal.messages.findLast(({ role }) => role === "assistant")?.text;
    const loaded =
      last !== undefined && (await this.#around.kept.of(key)).includes(last)
        ? await AgentSession.load(process, last, place, lastReply)
        : undefined;
    const session = loaded ?? (await AgentSession.create(process, place));
    resources.defer(() => session.close());
    resources.defer(() => void process.listeners.delete(session.id));
    const { id, connection } = setup.definition.model;
    await Promise.all([
      loaded ?? this.#around.kept.add(key, session.id),
      session.configure({ id: connection?.wireModel ?? id, ownEndpoint: connection !== undefined }),
    ]);
    this.#current = { session, resources: resources.move(), blank: !loaded };

    const resumed = journal.id !== undefined;
    const sessionId = journal.id ?? crypto.randomUUID();
    if (!resumed) this.#hooks.write({ type: "chat", id: sessionId });
    this.#hooks.emit({ type: "session.opened", sessionId, resumed, cwd: this.#workdir.cwd });
    return session;
  }

  /** What the session lacks, to go before its next prompt. It counts as told from then on. */
  introduce({ id }: AgentSession): { preface: string[]; notes: string[] } {
    const { journal } = this;
    for (const reply of journal.unshown) {
      const text = `After the last turn a detached command ended, and the agent woke the model, with its tools denied. It said: ${reply}`;
      this.#hooks.emit({ type: "notice", level: "info", text });
    }
    const blank = this.#current?.blank;
    const text = instructionsOf(this.#request.setup.definition);
    const instructions = text && createHash("sha256").update(text).digest("base64url");
    const changed = !blank && instructions !== journal.session?.instructions;
    const preface = [];
    // ACP has no system prompt.
    if (changed) preface.push("Your earlier system_instructions no longer apply.");
    if (text && (blank || changed))
      preface.push(`<system_instructions>\n${text}\n</system_instructions>`);
    if (blank && journal.messages.length > 0) {
      const retold = journal.retell();
      preface.push(retold.text);
      this.#hooks.emit({ type: "notice", level: "warning", text: retold.notice });
    }
    const notes = blank ? [] : journal.untold;
    if (blank || changed)
      this.#hooks.write({ type: "session", agent: this.launch.agent.name, id, instructions });
    if (this.#current) this.#current.blank = false;
    return { preface, notes };
  }

  /** Keeps what the model says while no turn runs, to be shown with the next one. */
  listenBetweenTurns({ process, id }: AgentSession): void {
    if (!this.launch.agent.isCopilot) return void process.listeners.delete(id);
    const keep = (text: string) => {
      const { settled, untold, unshown } = this.journal;
      // An unsettled session is not used again, so its history does not count.
      if (!settled) return;
      this.#hooks.write({ type: "message", role: "assistant", text });
      this.#hooks.write({ type: "settled", untold, unshown: [...unshown, text] });
    };
    process.listeners.set(id, new BetweenTurns(keep));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled([this.#detach(), this.#resources.disposeAsync()]);
    this.#around.pool.leave(this);
  }

  async #detach(): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    await current?.resources.disposeAsync();
  }

  async #bridge(process: AgentProcess, resources: AsyncDisposableStack) {
    if (this.tools.size === 0) return [];
    const { openBridge } = await import("./mcp-bridge.ts");
    const { loopback, clock } = this.#around;
    const http = process.abilities.mcpCapabilities?.http === true;
    const options = {
      loopback,
      clock,
      http,
      tools: [...this.tools.values()],
      call: this.#hooks.callTool,
    };
    return [resources.use(await openBridge(options)).server];
  }
}
