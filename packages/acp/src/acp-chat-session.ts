import { BatchQueue, callOutcome, type ChatSession } from "@farhand/core";
import {
  type Batch,
  type Command,
  type Cursor,
  type OpenRequest,
  type PromptCommand,
  redactEvent,
} from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";
import type { Serial } from "@farhand/core/support";
import { AcpTurn } from "./acp-turn.ts";
import { AttachedChat, type ChatHooks, type Surroundings } from "./attached-chat.ts";
import { type Entry, Journal } from "./journal.ts";

export interface SessionOptions {
  request: OpenRequest;
  around: Surroundings;
  /** Orders this chat's turns and its closing, also those of an earlier session of it. */
  lifecycle: Serial;
  onClose: () => void;
}

/** One chat on an ACP agent. */
export class AcpChatSession implements ChatSession {
  /** Why the agent ended its latest turn. */
  stopReason?: string;
  readonly #options: SessionOptions;
  readonly #output: BatchQueue;
  #chat?: AttachedChat;
  #turn?: AcpTurn;
  #lastTurnId?: string;
  #closed?: Promise<void>;

  constructor(options: SessionOptions) {
    this.#options = options;
    this.#output = new BatchQueue(options.request.cursor, options.around.clock);
  }

  get placement(): number {
    return this.#options.request.cursor.placement;
  }

  /** A steering message is not taken, so the source queues it. */
  send(command: Command): void {
    if (this.#closed) return;
    const turn = this.#turn;
    if (command.type === "prompt") {
      if (!turn && command.turnId !== this.#lastTurnId) this.#start(command);
    } else if (command.turnId === turn?.id) {
      if (command.type === "abort") turn.abort();
      else if (command.type === "tighten") turn.tighten(command.approve);
      else if (command.type !== "steer") turn.exchange?.gate.asks.answer(command);
    }
  }

  ack(cursor: Cursor): void {
    this.#output.ack(cursor);
  }

  close(): Promise<void> {
    const { lifecycle, onClose } = this.#options;
    this.#output.end();
    this.#turn?.abort();
    return (this.#closed ??= lifecycle
      .run(() => this.#chat?.[Symbol.asyncDispose]())
      .finally(onClose));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  [Symbol.asyncIterator](): AsyncIterator<Batch> {
    return this.#output[Symbol.asyncIterator]();
  }

  #start(prompt: PromptCommand): void {
    const { request, around, lifecycle } = this.#options;
    const attach = (signal: AbortSignal) => this.#attach(signal);
    const turn = (this.#turn = new AcpTurn({ request, around, prompt, attach, ...this.#hooks }));
    this.#lastTurnId = turn.id;
    void lifecycle.run(async () => {
      const { stopReason, ...ending } = await turn.run();
      this.stopReason = stopReason;
      this.#turn = undefined;
      this.#emit({ type: "turn.ended", turnId: turn.id, ...ending });
    });
  }

  async #attach(signal: AbortSignal): Promise<AttachedChat> {
    if (this.#chat) return this.#chat;
    const { request, around } = this.#options;
    const journal = await Journal.read(request, around.limits.historyLength, signal);
    return (this.#chat = await AttachedChat.open(request, journal, around, this.#hooks, signal));
  }

  readonly #hooks: ChatHooks = {
    write: (entry) => this.#write(entry),
    emit: (event) => this.#emit(event),
    callTool: async (...call) =>
      this.#turn?.exchange?.callTool(...call) ?? {
        status: "failed",
        output: "No turn is running.",
      },
  };

  #write(entry: Entry): void {
    if (this.#chat && !this.#closed) void this.#output.pushFiles([this.#chat.journal.add(entry)]);
  }

  /** The journal's entry goes first, so that it is committed no later than its event. */
  #emit(given: ClientEvent): void {
    if (this.#closed) return;
    const event = this.#chat ? redactEvent(given, this.#chat.launch.redact) : given;
    const type = "message";
    if (event.type === "message.completed" && event.kind === "text" && !event.parentCallId)
      this.#write({ type, role: "assistant", text: event.text });
    else if (event.type === "tool.started")
      this.#write({
        type,
        role: "tool_call",
        text: `${event.callId}: ${event.name} ${JSON.stringify(event.input)}`,
      });
    else if (event.type === "tool.ended")
      this.#write({
        type,
        role: "tool_result",
        text: `${event.callId} ${callOutcome({ result: event }).text}: ${event.output}`,
      });
    this.#output.push(event);
  }
}
