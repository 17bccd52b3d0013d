import { type Chat, type Steer, ToolGate, type Turn } from "@farhand/backend";
import { type ErrorInfo, toErrorInfo, type TurnStatus } from "@farhand/core";
import { type ClientEvent, interruptedOutput } from "@farhand/core/chat";
import { onAbort, Serial } from "@farhand/core/support";
import { StreamAdapter } from "@farhand/stream-adapter";
import type { SessionEvent } from "@github/copilot-sdk";
import { BackgroundWatch, stopWork } from "./background-work.ts";
import type { LoadedSession } from "./loaded-session.ts";
import { PreToolHook } from "./pre-tool-hook.ts";
import { messageFor } from "./prompt-message.ts";
import { SharedIds } from "./shared-ids.ts";
import { TurnRequests } from "./turn-requests.ts";

/** The pause after the model's last word beyond which the turn is waiting for something else. */
const backgroundAfterMs = 500;
/** How long an idle runtime gets to take up a steering message that crossed with its idle event. */
const lateSteerMs = 2000;

/** One turn, from its prompt to its end. It can outlive a runtime. */
export class CopilotTurn {
  readonly hook: PreToolHook;
  readonly requests: TurnRequests;
  readonly #chat: Chat;
  readonly #turn: Turn;
  readonly #onFailure: (error: unknown) => void;
  readonly #sharedIds: SharedIds;
  readonly #adapter: StreamAdapter;
  readonly #background: BackgroundWatch;
  readonly #ended = new AbortController();
  /** Keeps the prompt, steering and an abort in their order. */
  readonly #sends = new Serial();
  /** Reads of the plan and the todos. The turn's end waits for them. */
  readonly #reads = new Serial();
  /** Sent, or about to be, and not yet seen by the model. */
  #steers: Steer[] = [];
  #loaded?: LoadedSession;
  /** Until the runtime takes the prompt, an idle event is left over from the turn before. */
  #taken = false;
  /** Once this is set, the turn takes no more steering. */
  #ending = false;
  #aborting = false;
  #cancelTimer = () => {};

  /** `onFailure`: a call to the runtime has failed, although the runtime is alive. */
  constructor(chat: Chat, turn: Turn, onFailure: (error: unknown) => void) {
    this.#chat = chat;
    this.#turn = turn;
    this.#onFailure = onFailure;
    this.#sharedIds = new SharedIds(chat.clock);
    this.#adapter = new StreamAdapter(turn.id);
    this.#background = new BackgroundWatch({
      clock: chat.clock,
      adapter: this.#adapter,
      emit: (events) => this.#emit(events),
      call: (work) => this.#call(({ session }) => work(session)),
      onIdle: () =>
        void this.#call(async ({ session, runtime }) => {
          await runtime.sdk.save(session.sessionId);
          this.#onIdle(() => this.#adapter.idle());
        }),
    });
    const gate = new ToolGate(chat, turn, this.ended);
    this.hook = new PreToolHook({
      chat,
      turn,
      gate,
      callsWith: (id, agentId) => this.#sharedIds.callsWith(id, agentId, this.ended),
    });
    this.requests = new TurnRequests({
      chat,
      turn,
      gate,
      hook: this.hook,
      adapter: this.#adapter,
      emit: (events) => this.#emit(events),
      loaded: () => this.#loaded,
      call: (work) => this.#call(work),
    });
    turn.onSteer = () => this.#takeSteers();
    this.#takeSteers();
    onAbort(turn.signal, () => {
      // The turn ends only once the runtime has stopped, and no tool may start meanwhile.
      gate.halt();
      if (!this.ended.aborted) void this.#abort();
    });
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  async start(loaded: LoadedSession): Promise<void> {
    if (this.ended.aborted) return;
    this.#loaded = loaded;
    const { prompt } = this.#turn;
    if (prompt.compact) return void this.#call(() => this.#compact(loaded));
    const sent = this.#send(async ({ session }) => {
      await loaded.refreshInstructions();
      if (prompt.plan !== undefined) await session.rpc.plan.update({ content: prompt.plan });
      await session.send(await messageFor(prompt, loaded.files, this.#chat.paths.spill));
      await loaded.wakeGuard.release();
    });
    for (const steer of this.#steers) this.#sendSteer(steer);
    await sent;
  }

  /** Stops listening to a runtime that has failed. Answers that come now are kept for `continueOn`. */
  detach(): void {
    this.#loaded = undefined;
  }

  /** Takes the turn up on a restarted runtime. False if its log does not match what we know. */
  async continueOn(loaded: LoadedSession): Promise<boolean> {
    const waiting = await this.requests.match(loaded);
    if (!waiting || this.ended.aborted) return false;
    this.#emit([
      { type: "notice", level: "warning", text: "The Copilot runtime died, and was restarted." },
      ...this.#adapter.interruptCalls(waiting, interruptedOutput),
    ]);
    this.#loaded = loaded;
    this.#sharedIds.expectAgain((id) => waiting.has(this.#adapter.callId(id)));
    // The old runtime had these only in memory.
    for (const steer of this.#steers) this.#sendSteer(steer);
    this.requests.resume();
    return true;
  }

  handle(event: SessionEvent): void {
    this.#sharedIds.handle(event);
    if (!this.#loaded) return;
    this.#loaded.wakeGuard.observe(event);
    this.#background.handle(event);
    if (event.type === "session.todos_changed") this.#readTodos();
    if (event.agentId === undefined) {
      if (event.type === "session.idle") return this.#onIdle(() => this.#adapter.adapt(event));
      if (event.type === "user.message") this.#onUserMessage(event.data.content);
      if (event.type === "session.error") this.#taken = true;
      if (event.type === "assistant.turn_start") this.#cancelTimer();
      if (event.type === "assistant.idle") {
        const detail =
          "The model has finished, and a background command or agent is still running.";
        this.#after(backgroundAfterMs, () =>
          this.#emit([{ type: "turn.waiting", reason: "background", detail }]),
        );
      }
    }
    this.requests.handle(event);
    this.#emit(this.#adapter.adapt(event));
  }

  /** The runtime has no event for a plan that the model writes with its file tools. */
  readPlan(): void {
    this.#read(async ({ session }) => {
      const { content } = await session.rpc.plan.read();
      return { type: "plan.changed", text: content };
    });
  }

  /** Stops the model, the shell and background work. The turn ends once that is in the log. */
  async #abort(): Promise<void> {
    this.#ending = this.#aborting = true;
    const saved = await this.#sends.run(async () => {
      if (!this.#loaded) return true;
      const loaded = this.#loaded;
      const { session, runtime } = loaded;
      const { compact } = this.#turn.prompt;
      // Stopped before it has taken the prompt, the runtime forgets the reply before that. Its log has it.
      if (!compact && !this.#taken) this.#chat.unload();
      const stopped = compact ? session.rpc.history.abortManualCompaction() : stopWork(session);
      const saving = stopped
        .then(() => this.#leave(loaded))
        .then(() => runtime.sdk.save(session.sessionId));
      return runtime.orKill(saving);
    });
    const message = "The Copilot runtime stopped before it had saved the turn.";
    this.end("aborted", saved ? undefined : { code: "runtime_failed", message });
  }

  end(status: TurnStatus, error?: ErrorInfo): void {
    this.#emit(this.#adapter.end(status, error));
  }

  #emit(events: ClientEvent[]): void {
    if (this.ended.aborted) return;
    if (events.at(-1)?.type === "turn.ended") {
      this.#cancelTimer();
      this.#background.stop();
      this.#loaded = undefined;
      this.#ended.abort();
    }
    for (const event of events) this.#turn.emit(event);
  }

  #takeSteers(): void {
    if (this.#ending || this.#turn.prompt.compact) return;
    for (const steer of this.#turn.steers.splice(0)) {
      this.#steers.push(steer);
      if (this.#loaded) this.#sendSteer(steer);
    }
  }

  #onUserMessage(text: string): void {
    const index = this.#taken ? this.#steers.findIndex((steer) => steer.text === text) : -1;
    this.#taken = true;
    const [steer] = index === -1 ? [] : this.#steers.splice(index, 1);
    if (!steer) return;
    this.#cancelTimer();
    this.#emit([{ type: "steer.taken", steerId: steer.steerId }]);
  }

  #onIdle(ending: () => ClientEvent[]): void {
    if (!this.#taken || this.#aborting) return;
    const loaded = this.#loaded;
    const finish = () => {
      // From here on a steering message would start a run that no turn is listening to.
      this.#ending = true;
      void this.#reads.run(async () => {
        await this.#call((current) => this.#leave(current));
        if (this.#loaded === loaded) this.#emit(ending());
      });
    };
    // The source queues what was not taken, so the runtime must not keep it as well.
    const giveUp = () => {
      this.#ending = this.#aborting = true;
      this.#chat.unload();
      void this.#send(({ session }) => session.abort()).then(finish);
    };
    if (this.#steers.length > 0) this.#after(lateSteerMs, giveUp);
    else finish();
  }

  /** The last that the turn asks of the runtime. With no background work, it asks nothing. */
  async #leave({ session, wakeGuard }: LoadedSession): Promise<void> {
    await wakeGuard.hold();
    await this.#background.readExits(session, true);
  }

  async #compact({ session, runtime }: LoadedSession): Promise<void> {
    const customInstructions = this.#turn.prompt.text || undefined;
    const failure = await session.rpc.history.compact({ customInstructions }).then(
      ({ success }) => (success ? undefined : new Error("The chat could not be summarised.")),
      (error: unknown) => error,
    );
    await runtime.sdk.save(session.sessionId);
    if (this.#aborting || !this.#loaded) return;
    if (failure) this.end("failed", toErrorInfo(failure, "model_failed"));
    else this.end("completed");
  }

  #readTodos(): void {
    this.#read(async ({ session }) => {
      const { rows } = await session.rpc.plan.readSqlTodos();
      const todos = rows.map(({ id, title, status }) => ({
        id: id ?? "",
        title: title ?? "",
        status: status ?? "",
      }));
      return { type: "todos.changed", todos };
    });
  }

  #read(read: (loaded: LoadedSession) => Promise<ClientEvent>): void {
    // The model can drop the table of todos, which is no reason to fail its turn.
    void this.#reads
      .run(async () => this.#loaded && this.#emit([await read(this.#loaded)]))
      .catch(() => {});
  }

  #sendSteer({ text }: Steer): void {
    void this.#send(({ session }) => session.send({ prompt: text, mode: "immediate" }));
  }

  #send(work: (loaded: LoadedSession) => Promise<unknown>): Promise<void> {
    return this.#sends.run(() => this.#call(work));
  }

  #after(ms: number, callback: () => void): void {
    this.#cancelTimer();
    this.#cancelTimer = this.#chat.clock.after(ms, callback);
  }

  /** A failure because the runtime died is left to the restart, which knows what to do. */
  async #call(work: (loaded: LoadedSession) => Promise<unknown>): Promise<void> {
    const loaded = this.#loaded;
    if (!loaded) return;
    try {
      await work(loaded);
    } catch (error) {
      if ((await loaded.runtime.isAlive()) && this.#loaded === loaded) this.#onFailure(error);
    }
  }
}
