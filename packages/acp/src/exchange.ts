import { setImmediate } from "node:timers/promises";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import { sharedIdDenial, ToolGate, type Turn } from "@farhand/backend";
import { FarhandError, hasCode, type Json, type ToolResult } from "@farhand/core";
import type { ReplyCut } from "@farhand/core/backend";
import { abortable, settlesWithin, whenAborted } from "@farhand/core/support";
import type { SessionListener } from "./agent-process.ts";
import { AgentRequests } from "./agent-requests.ts";
import type { AgentSession } from "./agent-session.ts";
import type { AttachedChat } from "./attached-chat.ts";
import { classify } from "./failures.ts";
import { ReplyReader } from "./reply-reader.ts";
import { ToolCalls } from "./tool-calls.ts";
import { TurnTimer } from "./turn-timer.ts";
import { type HookCall, toolCallSchema, type Update } from "./wire.ts";

const mostReplyLength = 8 * 1024 * 1024;

/** Why Farhand cut a prompt short, other than for an abort or a failure. */
export class LastResult {
  readonly name: string;
  readonly result: ToolResult;

  constructor(name: string, result: ToolResult) {
    this.name = name;
    this.result = result;
  }
}

/** A turn's dealings with one session: its prompts, and all that the agent says and asks meanwhile. */
export class Exchange implements SessionListener, Disposable {
  readonly reader: ReplyReader;
  readonly calls: ToolCalls;
  readonly requests: AgentRequests;
  /** Whether the agent has answered every prompt so far. */
  settled = true;
  readonly #attached: AttachedChat;
  readonly #session: AgentSession;
  readonly #timer: TurnTimer;
  readonly #cut = new AbortController();
  /** Aborts when the agent may do no more. Its reason is an error, or a `LastResult`. */
  readonly #closed: AbortSignal;
  readonly #disposed = Promise.withResolvers<void>();
  #hooksWork = false;
  /** A command may run on in the background, with nothing to say. */
  #ranCommand = false;

  constructor(attached: AttachedChat, turn: Turn, session: AgentSession) {
    const { chat, emit } = attached;
    const { limits } = attached.around;
    const { process } = session;
    const { isCopilot, autopilot = false } = process.launch.agent;
    this.#attached = attached;
    this.#session = session;
    this.#closed = AbortSignal.any([turn.signal, this.#cut.signal]);
    this.calls = new ToolCalls(emit, chat.tools, isCopilot);
    this.reader = new ReplyReader({
      inBandNotices: isCopilot,
      autopilot,
      emit,
      parentCallId: () => this.calls.subagent,
    });
    this.#timer = new TurnTimer({
      ...limits,
      clock: chat.clock,
      isStillWorking: async () =>
        (this.calls.anyOpen || this.#ranCommand) && process.isAlive(limits.cancelMs),
      onTimeout: (what) => this.#cut.abort(process.failure(`${what}, so its turn was stopped`)),
    });
    const gate = new ToolGate(chat, turn, this.#closed);
    const paths = attached.pathsOf(session);
    this.requests = new AgentRequests({
      chat,
      turn,
      gate,
      paths,
      calls: this.calls,
      closed: this.#closed,
    });
    process.listeners.set(session.id, this);
    attached.onToolCall = (...call) => this.#callTool(...call);
  }

  /** Resolves to the agent's stop reason. Throws if the turn was aborted, or has failed. */
  async prompt(blocks: ContentBlock[]): Promise<string | LastResult> {
    const { chat, around, emit } = this.#attached;
    const session = this.#session;
    this.#closed.throwIfAborted();
    this.settled = false;
    const answered = session.prompt(blocks).then(({ stopReason: given, usage }) => {
      this.settled = true;
      const stopReason = (given === "end_turn" && this.reader.takeStopReason()) || given;
      const isCut = ["cancelled", "max_tokens", "refusal"].includes(stopReason);
      this.reader.flush(this.#closed.aborted || isCut ? { partial: true } : {});
      if (usage) emit({ type: "usage.reported", model: chat.definition.model.id, usage });
      return stopReason;
    });
    const over = answered.catch(() => {});
    await Promise.race([over, whenAborted(this.#closed)]);
    if (this.#closed.aborted) {
      if (!this.settled) session.process.cancel(session.id);
      if (!(await settlesWithin(over, around.limits.cancelMs, chat.clock)))
        session.process.stuck = true;
      if (this.#closed.reason instanceof LastResult) return this.#closed.reason;
      throw this.#closed.reason;
    }
    const stopReason = await answered.catch((error: unknown) => {
      if (!hasCode(error, "model_failed", "not_signed_in")) throw error;
      throw hasCode(error, "model_failed")
        ? new FarhandError(classify(error.message), error.message)
        : error;
    });
    const { error } = this.reader;
    if (error !== undefined) throw new FarhandError(classify(error), error);
    return stopReason;
  }

  update(update: Update): void {
    this.#timer.heard();
    const { sessionUpdate: kind } = update;
    if (kind !== "tool_call" && kind !== "tool_call_update") {
      if (kind === "usage_update") this.#checkHooks();
      if (!this.#closed.aborted) this.reader.read(update);
      if (this.reader.openLength > mostReplyLength)
        this.#cut.abort(
          new FarhandError(
            "limit_exceeded",
            "The agent's message grew past 8 MiB, so its turn was stopped.",
          ),
        );
      return;
    }
    const fields = toolCallSchema.safeParse(update).data;
    // What an agent says of a call that it has cancelled does not tell how much of it ran.
    if (!fields || (this.#closed.aborted && fields.status !== "completed")) return;
    if (kind === "tool_call") {
      this.#checkHooks();
      this.#ranCommand ||= fields.kind === "execute";
      this.reader.onToolCall(fields.title === "Task completion" && fields.rawInput === undefined);
    } else if (fields.status) {
      this.reader.flush();
    }
    this.calls.update(fields, kind === "tool_call");
  }

  answered(cut: ReplyCut | undefined, fromSubagent: boolean): void {
    if (cut) this.reader.onCut(cut, fromSubagent);
  }

  refused(text: string, fromSubagent: boolean): void {
    this.reader.onRefusal(text, fromSubagent);
  }

  permission: SessionListener["permission"] = (call) => {
    this.reader.flush();
    return this.#timer.pausedFor(this.requests.permission(call));
  };

  async hook({ toolName, toolArgs = {}, agentId }: HookCall): Promise<string | undefined> {
    this.#hooksWork = true;
    if (toolName === undefined) return undefined;
    await this.#caughtUp();
    this.calls.identify(toolName, toolArgs);
    if (this.calls.refuseTwins(toolName, toolArgs, agentId)) return sharedIdDenial;
    const denial = await this.#timer.pausedFor(this.requests.hook(toolName, toolArgs));
    if (denial !== undefined && this.requests.refused) {
      // A hook's denial does not end Copilot's turn, as the user's bare no should.
      this.#cut.abort(new LastResult(toolName, { status: "denied", output: denial }));
      // It must have the cancel before the denial, but confirms it only after.
      await setImmediate();
      await this.#caughtUp();
    }
    return denial;
  }

  async #callTool(name: string, input: Json, signal: AbortSignal): Promise<ToolResult> {
    await this.#caughtUp();
    this.reader.flush();
    const running = this.#timer.pausedFor(this.requests.call(name, input));
    const result = await abortable(running, signal).catch((error: unknown) => {
      // The model would be told that the call failed, and might make it again.
      this.#cut.abort(
        this.#session.process.failure(`stopped waiting for ${name}, so its turn was stopped`),
      );
      throw error;
    });
    const terminal = result.status === "succeeded" && this.#attached.chat.tools.get(name)?.terminal;
    if (terminal || result.endsTurn) {
      // Given the result, the agent would ask the model again before a cancel could reach it.
      this.#cut.abort(new LastResult(name, result));
      await this.#disposed.promise;
    }
    return result;
  }

  [Symbol.dispose](): void {
    this.#attached.onToolCall = undefined;
    this.#attached.listenBetweenTurns(this.#session);
    this.#cut.abort();
    this.#timer[Symbol.dispose]();
    this.#disposed.resolve();
  }

  /** A call over HTTP can overtake its announcement on stdout, but the answer to a ping cannot. */
  async #caughtUp(): Promise<void> {
    const { launch, around } = this.#attached;
    if (launch.agent.isCopilot) await this.#session.process.isAlive(around.limits.cancelMs);
  }

  /** Copilot calls the hook for a prompt before it asks the model. One that does not is stopped. */
  #checkHooks(): void {
    const { guarded, agent } = this.#attached.launch;
    if (!guarded || this.#hooksWork) return;
    const message = `The ACP agent ${agent.name} does not call Farhand's hooks, so neither a trust profile nor a pool's lease would hold. Upgrade it, or allow hooks in its settings.`;
    this.#cut.abort(new FarhandError("unsupported", message));
  }
}
