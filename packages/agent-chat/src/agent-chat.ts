import {
  type AgentDefinition,
  type AgentDefinitionInput,
  type ApprovalAnswer,
  type ApprovalMode,
  type ApprovalRequest,
  type ChatRecord,
  type EventOf,
  FarhandError,
  hasCode,
  limits,
  parseAgentDefinition,
  Serial,
  type SessionNode,
  type StreamEvent,
  toErrorInfo,
  type Tool,
  Transcript,
  withoutSecrets,
} from "@farhand/core";
import { type Topology, topologyOf } from "@farhand/topology";
import { ChatEngine, sourceStopped, type TurnSetup } from "./chat-engine.ts";
import { type ChatHost, reach } from "./chat-host.ts";
import { ChatLog, type Entry } from "./chat-log.ts";
import { type ChatSecrets, resolveDefinition, specsOf, toolsFor } from "./chat-setup.ts";
import { type ChatState, isActive } from "./chat-state.ts";
import { movedNote, withNote } from "./model-notes.ts";
import type { ApprovalHandler, Wait } from "./running-turn.ts";
import { Turn } from "./turn.ts";

/** What is left out stays as it is. */
export interface ChatSettings {
  /** On an existing chat, it takes effect with the next turn. */
  agent?: AgentDefinitionInput;
  /** Where `agent` was read from; see the source's `reloadAgent`. */
  origin?: string;
  /** Values for the agent's `${NAME}` references, ahead of the environment's. Never stored. */
  variables?: Record<string, string>;
  /** Null for the source itself. Naming another moves the chat, and interrupts a running turn. */
  worker?: string | null;
  /** A path on the worker. Default: its first root. */
  cwd?: string;
  /** Tools for this chat alone. They are code, so pass them each time that it is opened. */
  tools?: readonly Tool[];
  onApproval?: ApprovalHandler;
}

export interface SendOptions {
  /** Default: `ask` if there is an `onApproval`, and otherwise `none`. */
  approve?: ApprovalMode;
  /** Accepts the prompt even if the worker is offline, to run when it is back. */
  waitForWorker?: boolean;
}

/** How long a new prompt waits for a store that is away, before it is refused. */
const acceptMs = 10_000;

/** One open chat. It holds the chat's lease, so it is the only writer. Get one from `Chats`. */
export class AgentChat implements AsyncDisposable {
  readonly id: string;
  readonly #host: ChatHost;
  readonly #secrets: ChatSecrets;
  readonly #log: ChatLog;
  readonly #engine: ChatEngine;
  readonly #steps = new Serial();
  readonly #closed = new AbortController();
  #closing?: Promise<void>;
  #defined?: EventOf<"chat.defined">;
  #ownTools: readonly Tool[] = [];
  #onApproval?: ApprovalHandler;
  #storeWait?: Wait;
  /** Set while the first queued prompt waits for its worker. */
  #reaching?: AbortController;

  /** `record` is the one that came with the lease. Call `update` next, which takes up open work. */
  constructor(record: ChatRecord, state: ChatState, host: ChatHost, secrets: ChatSecrets) {
    const { store, clock } = host;
    const closed = this.#closed.signal;
    this.id = record.id;
    this.#host = host;
    this.#secrets = secrets;
    this.#onApproval = host.onApproval;
    const onOutage = (error?: FarhandError) => {
      this.#storeWait = error && { reason: "store", detail: error.message };
      this.#showWait();
    };
    this.#log = new ChatLog(record, state, { store, clock, closed, onOutage });
    this.#engine = new ChatEngine({
      log: this.#log,
      clock,
      closed,
      step: (work) => this.#step(work),
      onApproval: () => this.#onApproval,
    });
  }

  get worker(): string | null {
    return this.#log.state.worker;
  }

  get topology(): Topology {
    return topologyOf(this.worker);
  }

  /** Whether a turn is running, waiting or queued. */
  get busy(): boolean {
    return isActive(this.#log.state);
  }

  /** The turn that is open, or next in the queue. */
  get turn(): Turn | undefined {
    const ref = this.#log.state.turn ?? this.#log.state.queue[0];
    return ref && new Turn(ref.id, ref.seq, this.#log.feed);
  }

  get waiting(): Wait | undefined {
    const { reason, detail = "" } = this.#log.feed.waiting ?? {};
    return reason && { reason, detail };
  }

  get pendingApprovals(): ApprovalRequest[] {
    return [...(this.#engine.turn?.progress.unanswered.values() ?? [])];
  }

  /** Aborts when the chat closes: by `close`, or because another source has taken it. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Resolves once the prompt is stored. It starts now, or after the turns ahead of it. */
  async send(text: string, options: SendOptions = {}): Promise<Turn> {
    if (text.trim() === "") throw new FarhandError("invalid_input", "The prompt is empty.");
    if (text.length > limits.promptLength) {
      throw new FarhandError(
        "limit_exceeded",
        "The prompt is over 4 MiB. Put the text in a file on the worker.",
      );
    }
    const prompt = { text, approve: options.approve ?? (this.#onApproval ? "ask" : "none") };
    const turnId = crypto.randomUUID();
    return this.#step(async () => {
      if (this.#log.state.queue.length >= limits.queuedPrompts) {
        throw new FarhandError(
          "limit_exceeded",
          `The chat already has ${limits.queuedPrompts} prompts waiting.`,
        );
      }
      const seq = this.#log.lastSeq + 1;
      if (this.busy || options.waitForWorker) {
        await this.#log.append([{ type: "turn.queued", turnId, ...prompt }], {
          signal: AbortSignal.timeout(acceptMs),
        });
      } else {
        const setup = await this.#setUp(await reach(this.#host, this.worker, this.closed));
        await this.#engine.start(turnId, prompt, setup, AbortSignal.timeout(acceptMs));
      }
      return new Turn(turnId, seq, this.#log.feed);
    });
  }

  /** Sends a prompt and waits for its turn to end. */
  async run(text: string, options?: SendOptions): Promise<EventOf<"turn.ended">> {
    return (await this.send(text, options)).ended();
  }

  /** False if the request has been answered already, or is no longer open. */
  answer(requestId: string, answer: ApprovalAnswer): Promise<boolean> {
    return this.#step(() => this.#engine.answer(requestId, answer));
  }

  /** Stops the current turn, and resolves once it has ended. Prompts behind it then run. */
  async abort(): Promise<void> {
    const turn = await this.#step(async () => {
      const { turn } = this;
      if (this.#log.state.turn) await this.#engine.abort();
      else if (turn) await this.#endQueued("aborted");
      return turn;
    });
    await turn?.ended();
  }

  /** The stored events after `after`, and then everything as it happens. Throws when the chat closes. */
  events({
    after = 0,
    signal,
  }: { after?: number; signal?: AbortSignal } = {}): AsyncIterable<StreamEvent> {
    return this.#log.feed.read(after, signal);
  }

  /** The whole chat as a tree. For a very long one, read the events by page instead. */
  async transcript(): Promise<SessionNode> {
    const transcript = new Transcript();
    for await (const event of this.#log.eventsFrom(1)) transcript.apply(event);
    return transcript.session;
  }

  /** Changes the chat's agent, tools, handler or place. */
  async update(settings: ChatSettings): Promise<void> {
    const given = settings.agent === undefined ? undefined : parseAgentDefinition(settings.agent);
    const { worker = this.worker, tools = this.#ownTools } = settings;
    if (worker !== this.worker) await reach(this.#host, worker, this.closed);
    await this.#step(async () => {
      const { state } = this.#log;
      toolsFor(given ?? (await this.#definition()).definition, worker, tools, this.#host);
      this.#ownTools = tools;
      this.#onApproval = settings.onApproval ?? this.#onApproval;
      this.#secrets.variables = { ...this.#secrets.variables, ...settings.variables };
      if (given) await this.#redefine(given, settings.origin);
      if (tools.length > 0 !== state.hasOwnTools && settings.tools) {
        await this.#log.append([], { state: { hasOwnTools: tools.length > 0 } });
      }
      if (
        worker !== state.worker ||
        ![undefined, state.askedCwd, state.cwd].includes(settings.cwd)
      ) {
        await this.#move(worker, settings.cwd ?? null);
      }
      if (this.#log.state.turn && !this.#engine.turn) await this.#resume();
      this.#engine.turn?.ask();
    });
  }

  /** Frees the chat. A turn on a worker runs on, and the next `open` picks it up. */
  close(): Promise<void> {
    return this.#close(new FarhandError("closed", `Chat ${this.id} was closed.`));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #close(reason: unknown): Promise<void> {
    this.#closed.abort(reason);
    this.#reaching?.abort();
    return (this.#closing ??= this.#steps.run(async () => {
      // If the store is away, the lease lapses and the next owner ends what must be ended.
      await this.#engine.close().catch(() => {});
      this.#log.feed.close(reason);
      await this.#host.store.releaseLease(this.id, this.#log.epoch).catch(() => {});
    }));
  }

  /** Every change to the chat is a step, and they run one at a time. */
  #step<T>(work: () => Promise<T>): Promise<T> {
    return this.#steps.run(async () => {
      this.closed.throwIfAborted();
      try {
        return await work();
      } catch (error) {
        // What is in memory may now differ from the store, which is the truth.
        if (
          hasCode(error, "fenced", "conflict", "store_unavailable", "internal") ||
          !(error instanceof FarhandError)
        ) {
          void this.#close(error);
        }
        throw error;
      } finally {
        this.#startQueued();
        this.#showWait();
      }
    });
  }

  #showWait(): void {
    const turnId = this.turn?.id;
    if (turnId === undefined) return;
    const wait = this.#storeWait ?? this.#engine.wait;
    const address = { chatId: this.id, turnId };
    if (wait)
      this.#log.feed.publish({
        type: "turn.waiting",
        ...address,
        reason: wait.reason,
        detail: wait.detail,
      });
    else if (!this.#reaching) this.#log.feed.publish({ type: "turn.resumed", ...address });
  }

  async #setUp(
    { client, info }: Pick<TurnSetup, "client" | "info">,
    resolved?: AgentDefinition,
  ): Promise<TurnSetup> {
    const defined = await this.#definition();
    const definition = resolved ?? (await resolveDefinition(defined, this.#secrets, this.#host));
    const tools = toolsFor(definition, this.worker, this.#ownTools, this.#host);
    return {
      client,
      info,
      tools,
      stored: defined.definition,
      setup: { definition, sourceTools: specsOf(tools) },
    };
  }

  async #definition(): Promise<EventOf<"chat.defined">> {
    const { definitionSeq } = this.#log.state;
    if (this.#defined?.seq !== definitionSeq)
      this.#defined = await this.#log.eventAt(definitionSeq, "chat.defined");
    return this.#defined;
  }

  async #redefine(given: AgentDefinition, origin: string | undefined): Promise<void> {
    const definition = withoutSecrets(given);
    const before = await this.#definition();
    if (
      JSON.stringify([definition, origin]) !== JSON.stringify([before.definition, before.origin])
    ) {
      await this.#log.append([{ type: "chat.defined", definition, origin }]);
    }
    this.#secrets.definition = given;
  }

  async #move(worker: string | null, cwd: string | null): Promise<void> {
    const { state } = this.#log;
    const placed: Entry = { type: "chat.placed", worker, cwd };
    const leftBehind = worker !== state.worker && state.sessionId !== null;
    const text = movedNote(state.worker, worker);
    const entries: Entry[] = leftBehind
      ? [placed, { type: "notice", level: "warning", text }]
      : [placed];
    const notes = leftBehind ? withNote(state.notes, text) : state.notes;
    this.#stopReaching();
    await this.#engine.giveUp(
      "interrupted",
      { code: "fenced", message: "The chat was moved." },
      entries,
      { notes },
    );
  }

  async #resume(): Promise<void> {
    const { worker, cursor } = this.#log.state;
    if (worker === null || !cursor) return this.#engine.giveUp("interrupted", sourceStopped);
    // The worker still has the secrets of a running turn, so their absence here must not end it.
    const defined = await this.#definition();
    const definition = await resolveDefinition(defined, this.#secrets, this.#host).catch(
      () => defined.definition,
    );
    const info = { boot: cursor.boot, reattach: true };
    await this.#engine.resume(
      await this.#setUp({ client: this.#host.clientFor(worker), info }, definition),
    );
  }

  #startQueued(): void {
    const {
      turn,
      queue: [next],
      worker,
    } = this.#log.state;
    if (turn || !next || this.#reaching || this.closed.aborted) return;
    const { signal } = (this.#reaching = new AbortController());
    const cancel = this.#host.clock.after(100, () => {
      const detail = `Worker ${worker} is offline.`;
      this.#log.feed.publish({
        type: "turn.waiting",
        chatId: this.id,
        turnId: next.id,
        reason: "worker",
        detail,
      });
    });
    const reached = Promise.try(async () => {
      const client = this.#host.clientFor(worker);
      return { client, info: await client.info(signal) };
    }).finally(cancel);
    const start = async () => {
      if (signal.aborted) return;
      this.#reaching = undefined;
      const setup = await reached.then((found) => this.#setUp(found)).catch(toErrorInfo);
      if ("code" in setup) return this.#endQueued("failed", setup);
      const { text, approve } = await this.#log.eventAt(next.seq, "turn.queued");
      await this.#engine.start(next.id, { text, approve }, setup);
    };
    void Promise.allSettled([reached]).then(() => this.#step(start).catch(() => {}));
  }

  #stopReaching(): void {
    this.#reaching?.abort();
    this.#reaching = undefined;
  }

  /** Ends the first queued turn without its prompt ever reaching the model. */
  async #endQueued(
    status: "aborted" | "failed",
    error?: EventOf<"turn.ended">["error"],
  ): Promise<void> {
    const [next] = this.#log.state.queue;
    if (!next) return;
    this.#stopReaching();
    const { text, approve, turnId } = await this.#log.eventAt(next.seq, "turn.queued");
    await this.#log.append([
      { type: "turn.started", turnId, text, approve },
      { type: "turn.ended", turnId, status, text: "", error },
    ]);
  }
}
