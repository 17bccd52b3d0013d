import { createHash } from "node:crypto";
import { join } from "node:path";
import { type Chat, instructionsOf, redactEvent } from "@farhand/backend";
import { callOutcome, type Json, type ToolResult } from "@farhand/core";
import type { ClientEvent } from "@farhand/core/chat";
import type { PathPolicy } from "@farhand/workdirs";
import type { AgentProcess, Launch } from "./agent-process.ts";
import { AgentSession } from "./agent-session.ts";
import { type AcpAgents, findAgent } from "./agents.ts";
import { BetweenTurns } from "./between-turns.ts";
import type { LaunchOptions } from "./copilot-launch.ts";
import { type Entry, Journal, type Message } from "./journal.ts";
import type { KeptSessions } from "./kept-sessions.ts";
import { launchFor } from "./launch.ts";
import type { AcpLimits } from "./limits.ts";
import type { BridgeOptions } from "./mcp-bridge.ts";
import type { ProcessPool } from "./process-pool.ts";
import { refuseRepositoryCommands } from "./repository-commands.ts";

const modelNotes = ["plan.md", "files", "research", "checkpoints"];

/** What all chats of one client share. */
export interface Surroundings extends LaunchOptions {
  agents: AcpAgents;
  pool: ProcessPool;
  kept: KeptSessions;
  limits: AcpLimits;
}

/** A chat with its journal and the way to start its agent. The agent's session may come and go. */
export class AttachedChat implements AsyncDisposable {
  readonly chat: Chat;
  readonly around: Surroundings;
  readonly launch: Launch;
  readonly journal: Journal;
  /** Takes the agent's calls of the chat's tools. It is set while the agent has a turn. */
  onToolCall?: (name: string, input: Json, signal: AbortSignal) => Promise<ToolResult>;
  #current?: { session: AgentSession; resources: AsyncDisposableStack; blank: boolean };

  private constructor(chat: Chat, around: Surroundings, launch: Launch, journal: Journal) {
    this.chat = chat;
    this.around = around;
    this.launch = launch;
    this.journal = journal;
  }

  static async open(chat: Chat, around: Surroundings, signal: AbortSignal): Promise<AttachedChat> {
    const agent = findAgent(around.agents, chat.definition.model.agent);
    const launch = await launchFor(agent, chat.request, chat.trust, around);
    const journal = await Journal.read(chat.request, around.limits.historyLength, signal);
    return chat.resources.use(new AttachedChat(chat, around, launch, journal));
  }

  write(entry: Entry): void {
    void this.chat.output.pushFiles([this.journal.add(entry)]);
  }

  /** The journal's entry goes first, so that it is committed no later than its event. */
  readonly emit = (given: ClientEvent): void => {
    const event = redactEvent(given, this.launch.redact);
    const keep = (role: Message["role"], text: string) =>
      this.write({ type: "message", role, text });
    if (event.type === "message.completed" && event.kind === "text" && !event.parentCallId)
      keep("assistant", event.text);
    else if (event.type === "tool.started")
      keep("tool_call", `${event.callId}: ${event.name} ${JSON.stringify(event.input)}`);
    else if (event.type === "tool.ended")
      keep(
        "tool_result",
        `${event.callId} ${callOutcome({ result: event }).text}: ${event.output}`,
      );
    this.chat.emit(event);
  };

  /** Where the session's file tools may go. */
  pathsOf({ process, id }: AgentSession): PathPolicy {
    const { paths } = this.chat;
    const { stateDirectory } = process.launch;
    if (!stateDirectory) return paths;
    // Copilot saves long output in the first, and tells the model to keep its notes in the others. The
    // rest of a session's directory is Copilot's own, and it would let the model edit that unasked.
    const own = [
      join(process.home, "tmp"),
      ...modelNotes.map((name) => join(stateDirectory, "session-state", id, name)),
    ];
    return { ...paths, own, roots: [...paths.roots, ...own] };
  }

  /** The chat's session in `process`: the one that it has, its last one loaded, or a new one. */
  async sessionIn(process: AgentProcess): Promise<AgentSession> {
    const { journal } = this;
    const current = this.#current;
    const usable = current?.blank || (journal.settled && journal.session);
    if (current?.session.process === process && usable) return current.session;
    await this.#detach();
    const { agent } = this.launch;
    const { key, setup } = this.chat.request;
    const { cwd } = this.chat.paths;
    if (agent.isCopilot && !agent.repositoryHooks) await refuseRepositoryCommands(cwd);

    await using resources = new AsyncDisposableStack();
    const place = { cwd, mcpServers: await this.#bridge(process, resources) };
    const last =
      journal.settled && journal.session?.agent === agent.name ? journal.session.id : undefined;
    const lastReply = journal.messages.findLast(({ role }) => role === "assistant")?.text;
    const loaded =
      last !== undefined && (await this.around.kept.of(key)).includes(last)
        ? await AgentSession.load(process, last, place, lastReply)
        : undefined;
    const session = loaded ?? (await AgentSession.create(process, place));
    resources.defer(() => session.close());
    resources.defer(() => void process.listeners.delete(session.id));
    const { id, connection } = setup.definition.model;
    await Promise.all([
      loaded ?? this.around.kept.add(key, session.id),
      session.configure({ id: connection?.wireModel ?? id, ownEndpoint: connection !== undefined }),
    ]);
    this.#current = { session, resources: resources.move(), blank: !loaded };

    const resumed = journal.id !== undefined;
    const sessionId = journal.id ?? crypto.randomUUID();
    if (!resumed) this.write({ type: "chat", id: sessionId });
    this.emit({ type: "session.opened", sessionId, resumed, cwd });
    return session;
  }

  /** What the session lacks, to go before its next prompt. It counts as told from then on. */
  introduce({ id }: AgentSession): { preface: string[]; notes: string[] } {
    const { journal } = this;
    for (const reply of journal.unshown) {
      const text = `After the last turn a detached command ended, and the agent woke the model, with its tools denied. It said: ${reply}`;
      this.emit({ type: "notice", level: "info", text });
    }
    const blank = this.#current?.blank;
    const text = instructionsOf(this.chat.definition);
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
      this.emit({ type: "notice", level: "warning", text: retold.notice });
    }
    const notes = blank ? [] : journal.untold;
    if (blank || changed)
      this.write({ type: "session", agent: this.launch.agent.name, id, instructions });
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
      this.write({ type: "message", role: "assistant", text });
      this.write({ type: "settled", untold, unshown: [...unshown, text] });
    };
    process.listeners.set(id, new BetweenTurns(keep));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#detach().catch(() => {});
    this.around.pool.leave(this);
  }

  async #detach(): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    await current?.resources.disposeAsync();
  }

  async #bridge(process: AgentProcess, resources: AsyncDisposableStack) {
    const { tools, clock } = this.chat;
    if (tools.size === 0) return [];
    const { openBridge } = await import("./mcp-bridge.ts");
    const options: BridgeOptions = {
      loopback: this.around.loopback,
      clock,
      http: process.abilities.mcpCapabilities?.http === true,
      tools: [...tools.values()],
      call: async (...call) =>
        this.onToolCall?.(...call) ?? { status: "failed", output: "No turn is running." },
    };
    return [resources.use(await openBridge(options)).server];
  }
}
