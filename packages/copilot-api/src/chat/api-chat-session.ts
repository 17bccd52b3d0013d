import { BatchQueue, type ChatSession, type ErrorInfo, toErrorInfo } from "@farhand/core";
import {
  type Batch,
  type Command,
  type Cursor,
  type OpenRequest,
  type PromptCommand,
  TurnAsks,
} from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";
import type { Serial } from "@farhand/core/support";
import type { TurnOptions } from "./api-turn.ts";
import type { LoadedChat, LoadOptions } from "./loaded-chat.ts";

export interface SessionOptions
  extends
    Pick<LoadOptions, "request" | "paths" | "owner" | "clock">,
    Pick<TurnOptions, "account" | "retries"> {
  idleMs: number;
  /** Orders this chat's turns and unloads, also those of an earlier session of it. */
  lifecycle: Serial;
  onClose: () => void;
}

interface Running extends Pick<TurnOptions, "prompt" | "asks" | "steers"> {
  stop: AbortController;
}

/** One chat on Copilot's API. It is loaded by a prompt, and unloaded when it has been idle. */
export class ApiChatSession implements ChatSession {
  readonly placement: number;
  readonly #options: SessionOptions;
  readonly #output: BatchQueue;
  /** As the source would now send it, for the next load. */
  readonly #request: OpenRequest;
  #chat?: LoadedChat;
  #running?: Running;
  #lastTurnId?: string;
  #cancelIdle?: () => void;
  #closed?: Promise<void>;

  constructor(options: SessionOptions) {
    const { request, clock } = options;
    this.placement = request.cursor.placement;
    this.#options = options;
    this.#request = { ...request, stored: { ...request.stored } };
    this.#output = new BatchQueue(request.cursor, clock);
  }

  [Symbol.asyncIterator](): AsyncIterator<Batch> {
    return this.#output[Symbol.asyncIterator]();
  }

  ack(cursor: Cursor): void {
    this.#output.ack(cursor);
  }

  send(command: Command): void {
    const running = this.#running;
    if (command.type === "prompt") {
      if (!running && !this.#closed && command.turnId !== this.#lastTurnId) this.#start(command);
    } else if (command.turnId === running?.prompt.turnId) {
      if (command.type === "abort") running.stop.abort();
      else if (command.type === "steer") running.steers.push(command);
      else if (command.type === "tighten") running.asks.tighten(command.approve);
      else running.asks.answer(command);
    }
  }

  close(): Promise<void> {
    this.#output.end();
    this.#running?.stop.abort();
    this.#cancelIdle?.();
    return (this.#closed ??= this.#unloadInTurn().finally(this.#options.onClose));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  readonly #emit = (event: ClientEvent): void => {
    if (!this.#closed) this.#output.push(event);
  };

  #start(prompt: PromptCommand): void {
    const { lifecycle, clock, idleMs } = this.#options;
    const { turnId } = prompt;
    const stop = new AbortController();
    const asks = new TurnAsks(prompt, this.#emit, stop.signal);
    const running = (this.#running = { prompt, stop, asks, steers: [] });
    this.#lastTurnId = turnId;
    this.#cancelIdle?.();
    void lifecycle.run(async () => {
      let error: ErrorInfo | undefined;
      await this.#run(running).catch((thrown: unknown) => (error = describe(thrown)));
      const status = error ? (stop.signal.aborted ? "aborted" : "failed") : "completed";
      stop.abort();
      if (this.#chat?.broken) await this.#unload();
      this.#running = undefined;
      this.#emit({ type: "turn.ended", turnId, status, ...(status === "failed" && { error }) });
      if (!this.#closed) this.#cancelIdle = clock.after(idleMs, () => void this.#unloadInTurn());
    });
  }

  async #run({ stop: { signal }, ...turn }: Running): Promise<void> {
    const { ApiTurn } = await import("./api-turn.ts");
    signal.throwIfAborted();
    const chat = (this.#chat ??= await this.#load(signal));
    const request = this.#request;
    await new ApiTurn({ ...this.#options, ...turn, request, chat, signal, emit: this.#emit }).run();
  }

  async #load(signal: AbortSignal): Promise<LoadedChat> {
    const { loadChat } = await import("./loaded-chat.ts");
    const request = this.#request;
    const chat = await loadChat({ ...this.#options, request, output: this.#output, signal });
    const { id: sessionId, resumed, torn } = chat.history;
    request.stored.sessionId = sessionId;
    this.#emit({ type: "session.opened", sessionId, resumed, cwd: chat.place.cwd });
    if (torn) {
      const text = "The history's last record was cut off, so the model will not see it.";
      this.#emit({ type: "notice", level: "warning", text });
    }
    return chat;
  }

  #unloadInTurn(): Promise<void> {
    return this.#options.lifecycle.run(() => this.#unload());
  }

  async #unload(): Promise<void> {
    const chat = this.#chat;
    this.#chat = undefined;
    await chat?.[Symbol.asyncDispose]();
  }
}

/** To a source, `session_lost` would mean that the turn itself is forgotten. */
function describe(error: unknown): ErrorInfo {
  const { code, message } = toErrorInfo(error, "runtime_failed");
  return { code: code === "session_lost" ? "runtime_failed" : code, message };
}
