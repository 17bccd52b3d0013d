import { BatchQueue, type ChatSession, type ErrorInfo, toErrorInfo } from "@farhand/core";
import type { Batch, Command, Cursor, OpenRequest } from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";
import { describeFault, ignoredTokenLimits, redactorFor } from "@farhand/core/definition";
import type { Serial } from "@farhand/core/support";
import { type Chat, type Machine, setUpChat, type TurnRunner } from "./chat.ts";
import { withProjectSetup } from "./project-setup.ts";
import { redactEvent } from "./redact-event.ts";
import { type PromptCommand, Turn } from "./turn.ts";

/** Whether a chat takes up memory, and whether it needs to. */
export type SessionState = "busy" | "idle" | "unloaded";

interface SessionOptions {
  request: OpenRequest;
  machine: Machine;
  /** Orders the chat's turns and unloads, also those of an earlier session of it. */
  queue: Serial;
  load: (chat: Chat, signal: AbortSignal) => Promise<TurnRunner>;
  /** Called whenever the state may have changed. */
  onState: (state: SessionState) => void;
  onClose: () => void;
}

/** One chat on a back end. It is loaded by a prompt, and may be unloaded between turns. */
export class Session implements ChatSession {
  readonly placement: number;
  readonly #options: SessionOptions;
  readonly #output: BatchQueue;
  readonly #redact: (text: string) => string;
  /** Kept as the source would now send it, for the next load. */
  readonly #request: OpenRequest;
  #loaded?: { run: TurnRunner; resources: AsyncDisposableStack };
  #turn?: Turn;
  #lastTurnId?: string;
  #closed?: Promise<void>;

  constructor(options: SessionOptions) {
    const { request, machine } = options;
    const { definition, github } = request.setup;
    this.placement = request.cursor.placement;
    this.#options = options;
    this.#output = new BatchQueue(request.cursor, machine.clock);
    this.#redact = redactorFor(
      definition.model.connection ?? { endpoint: "", apiKey: github?.token },
    );
    this.#request = { ...request, stored: { ...request.stored } };
  }

  [Symbol.asyncIterator](): AsyncIterator<Batch> {
    return this.#output[Symbol.asyncIterator]();
  }

  ack(cursor: Cursor): void {
    this.#output.ack(cursor);
  }

  send(command: Command): void {
    if (this.#closed) return;
    if (command.type === "prompt") {
      if (!this.#turn && command.turnId !== this.#lastTurnId) this.#start(command);
    } else if (command.turnId === this.#turn?.id) {
      this.#turn.receive(command);
    }
  }

  /** Frees what the chat has in memory, after the running turn if there is one. Never throws. */
  unload(): Promise<void> {
    return this.#options.queue.run(async () => {
      const loaded = this.#loaded;
      this.#loaded = undefined;
      this.#reportState();
      await loaded?.resources.disposeAsync().catch(() => {});
    });
  }

  close(): Promise<void> {
    this.#closed ??= this.unload().finally(this.#options.onClose);
    this.#output.end();
    this.#turn?.stop();
    return this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #start(prompt: PromptCommand): void {
    const turn = (this.#turn = new Turn(prompt, this.#emit));
    this.#lastTurnId = turn.id;
    this.#reportState();
    void this.#options.queue.run(async () => {
      try {
        turn.signal.throwIfAborted();
        this.#loaded ??= await this.#load(turn.signal);
        turn.signal.throwIfAborted();
        await this.#loaded.run(turn);
        turn.end("completed");
      } catch (error) {
        if (turn.signal.aborted) turn.end("aborted");
        else turn.end("failed", describe(error));
      }
    });
  }

  async #load(signal: AbortSignal) {
    const { machine, load } = this.#options;
    await using undo = new AsyncDisposableStack();
    const resources = undo.use(new AsyncDisposableStack());
    const chat = {
      ...(await setUpChat(this.#request, machine, resources, signal)),
      output: this.#output,
      redact: this.#redact,
      emit: this.#emit,
      unload: () => void this.unload(),
    };
    for (const fault of ignoredTokenLimits(chat.definition))
      this.#emit({ type: "notice", level: "warning", text: describeFault(fault) });
    const run = await load(chat, signal);
    undo.move();
    return { run: withProjectSetup(chat, run), resources };
  }

  readonly #emit = (event: ClientEvent): void => {
    const { stored } = this.#request;
    if (!this.#closed) this.#output.push(redactEvent(event, this.#redact));
    if (event.type === "session.opened") stored.sessionId = event.sessionId;
    if (event.type !== "turn.ended") return;
    stored.hasHistory ||= event.status === "completed";
    this.#turn = undefined;
    this.#reportState();
  };

  #reportState(): void {
    this.#options.onState(this.#turn ? "busy" : this.#loaded ? "idle" : "unloaded");
  }
}

/** To a source, `session_lost` would mean that the turn itself is forgotten. */
function describe(error: unknown): ErrorInfo {
  const info = toErrorInfo(error, "runtime_failed");
  return info.code === "session_lost" ? { ...info, code: "runtime_failed" } : info;
}
