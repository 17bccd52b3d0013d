import {
  BatchQueue,
  type ChatSession,
  type Clock,
  type ErrorInfo,
  hasCode,
  messageOf,
  toErrorInfo,
} from "@farhand/core";
import type { Batch, Command, Cursor, OpenRequest, PromptCommand } from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";
import { counted, type Serial } from "@farhand/core/support";
import { CopilotTurn } from "./copilot-turn.ts";
import { type LoadedSession, type LoadOptions, loadSession } from "./loaded-session.ts";
import { Redaction } from "./redaction.ts";
import { inTrace } from "./runtime-traces.ts";

export interface SessionOptions extends Pick<
  LoadOptions,
  "paths" | "owner" | "supervisor" | "routes"
> {
  request: OpenRequest;
  /** Orders every load and unload of this chat, also those of an earlier session of it. */
  lifecycle: Serial;
  clock: Clock;
  /** Told when that may have changed. */
  onResidence: (residence: Residence) => void;
  onClose: () => void;
}

/** Whether a chat takes up the runtime's memory, and whether it needs to. */
export type Residence = "busy" | "idle" | "unloaded";

const runtimeDied: ErrorInfo = {
  code: "runtime_failed",
  message: "The Copilot runtime died during the turn. Send a prompt to go on.",
};

function diskFailed(error: unknown): ErrorInfo {
  const message = `The disk of the machine that runs the chat failed: ${messageOf(error)}. Nothing that was committed is lost.`;
  return { code: "runtime_failed", message };
}

function describeFailure(error: unknown): ErrorInfo {
  return error instanceof Error && "syscall" in error
    ? diskFailed(error)
    : toErrorInfo(error, "runtime_failed");
}

/** One chat on the Copilot runtime. It is loaded by a prompt, and may be unloaded between turns. */
export class CopilotChatSession implements ChatSession {
  readonly #options: SessionOptions;
  readonly #output: BatchQueue;
  readonly #redaction: Redaction;
  #request: OpenRequest;
  #loaded?: LoadedSession;
  /** If so, the next prompt loads the session afresh. */
  #stale = false;
  #turn?: CopilotTurn;
  #lastTurnId?: string;
  #closed?: Promise<void>;

  constructor(options: SessionOptions) {
    this.#options = options;
    this.#request = options.request;
    this.#output = new BatchQueue(options.request.cursor, options.clock);
    this.#redaction = new Redaction(options.request.setup.definition, options.request.setup.github);
  }

  get placement(): number {
    return this.#request.cursor.placement;
  }

  send(command: Command): void {
    if (this.#closed) return;
    const turn = this.#turn;
    if (command.type === "prompt") {
      if (!turn && command.turnId !== this.#lastTurnId)
        inTrace(command.traceparent, () => this.#startTurn(command));
    } else if (command.turnId === turn?.id) {
      if (command.type === "abort") void turn.abort();
      else if (command.type === "steer") turn.steer(command);
      else if (command.type === "tighten") turn.requests.tighten(command.approve);
      else turn.requests.answer(command);
    }
  }

  ack(cursor: Cursor): void {
    this.#output.ack(cursor);
  }

  /** Frees the runtime's memory for this chat, unless a turn is running or waiting. */
  rest(): Promise<void> {
    return this.#options.lifecycle.run(() => (this.#turn ? undefined : this.#unload(false)));
  }

  close(): Promise<void> {
    if (this.#closed) return this.#closed;
    const busy = this.#turn !== undefined;
    this.#turn?.end("aborted");
    this.#output.end();
    return (this.#closed = this.#options.lifecycle
      .run(() => this.#unload(busy))
      .finally(this.#options.onClose));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  [Symbol.asyncIterator](): AsyncIterator<Batch> {
    return this.#output[Symbol.asyncIterator]();
  }

  #startTurn(prompt: PromptCommand): void {
    const { clock, lifecycle } = this.#options;
    const turn: CopilotTurn = new CopilotTurn({
      chatId: this.#request.chatId,
      prompt,
      clock,
      emit: (events) => this.#emit(events),
      onFailure: (error) => this.#fail(turn, describeFailure(error)),
      onStale: () => (this.#stale = true),
    });
    this.#turn = turn;
    this.#lastTurnId = turn.id;
    this.#report();
    lifecycle
      .run(async () => turn.start(await this.#loadForPrompt(turn)))
      .catch((error: unknown) => turn.end("failed", describeFailure(error)));
  }

  #emit(events: ClientEvent[]): void {
    this.#output.push(...events.map((event) => this.#redaction.event(event)));
    const last = events.at(-1);
    if (last?.type !== "turn.ended") return;
    if (last.status === "completed") this.#remember({ hasHistory: true });
    this.#turn = undefined;
    this.#report();
  }

  #report(): void {
    this.#options.onResidence(this.#turn ? "busy" : this.#loaded ? "idle" : "unloaded");
  }

  /** Keeps the request as the source would now send it, for the next load. */
  #remember(stored: Partial<OpenRequest["stored"]>): void {
    this.#request = { ...this.#request, stored: { ...this.#request.stored, ...stored } };
  }

  async #loadForPrompt(turn: CopilotTurn): Promise<LoadedSession> {
    if (this.#loaded && !this.#stale) return this.#loaded;
    this.#stale = false;
    await this.#unload(false);
    // Until the prompt is sent, a runtime that dies costs nothing but another try.
    return this.#load(turn, false).catch((error: unknown) => {
      if (!hasCode(error, "session_lost")) throw error;
      return this.#load(turn, false);
    });
  }

  async #load(turn: CopilotTurn, continuePendingWork: boolean): Promise<LoadedSession> {
    const loaded = await loadSession({
      ...this.#options,
      request: this.#request,
      output: this.#output,
      redaction: this.#redaction,
      continuePendingWork,
      approvesAll: () => this.#turn?.requests.approve === "all",
      callsWith: async (id, agentId) => {
        if (!this.#turn) throw new Error("No turn is running.");
        return this.#turn.sharedIds.callsWith(id, agentId, this.#turn.ended);
      },
      signal: turn.ended,
      onEvent: (event) => this.#turn?.handle(event),
      onPlanChange: () => this.#turn?.readPlan(),
      onDiskFailure: (error) => this.#fail(this.#turn, diskFailed(error)),
    });
    const { session, resumed, reach, runtime } = loaded;
    this.#loaded = loaded;
    this.#remember({ sessionId: session.sessionId });
    this.#emit([{ type: "session.opened", sessionId: session.sessionId, resumed, cwd: reach.cwd }]);
    if (session.transcriptRecovery) {
      const lines = session.transcriptRecovery.invalidLineNumbers.length;
      const text = `The session's log had ${counted(lines, "damaged line")}, which the model will not see.`;
      this.#emit([{ type: "notice", level: "warning", text }]);
    }
    if (runtime.gone.aborted) this.#onRuntimeGone();
    else runtime.gone.addEventListener("abort", this.#onRuntimeGone);
    this.#report();
    return loaded;
  }

  async #unload(abort: boolean): Promise<void> {
    const loaded = this.#loaded;
    this.#loaded = undefined;
    this.#report();
    loaded?.runtime.gone.removeEventListener("abort", this.#onRuntimeGone);
    await loaded?.unload({ abort });
  }

  /** Ends a turn that the runtime cannot finish. The next prompt loads the session afresh. */
  #fail(turn: CopilotTurn | undefined, error: ErrorInfo): void {
    turn?.detach();
    void this.#options.lifecycle.run(async () => {
      await this.#unload(true);
      turn?.end("failed", error);
    });
  }

  readonly #onRuntimeGone = (): void => {
    const turn = this.#turn;
    turn?.detach();
    void this.#options.lifecycle.run(async () => {
      await this.#unload(false);
      if (!turn || turn.ended.aborted || (await this.#continue(turn))) return;
      await this.#unload(true);
      turn.end("interrupted", runtimeDied);
    });
  };

  async #continue(turn: CopilotTurn): Promise<boolean> {
    try {
      return (
        turn.requests.canOutliveRuntime && (await turn.continueOn(await this.#load(turn, true)))
      );
    } catch {
      return false;
    }
  }
}
