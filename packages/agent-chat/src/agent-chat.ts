import {
  type ApprovalAnswer,
  approvalAnswerSchema,
  type ApprovalRequest,
  type Attachment,
  type ChatRecord,
  type EventOf,
  FarhandError,
  type FileChange,
  parseAgentDefinition,
  parseOrThrow,
  type Prompt,
  type Question,
  type QueuedPrompt,
  type QueueEdit,
  type SessionNode,
  type StreamEvent,
  Transcript,
} from "@farhand/core";
import { type Topology, topologyOf } from "@farhand/topology";
import type { z } from "zod";
import { ChatConfig } from "./chat-config.ts";
import { ChatEngine, sourceStopped } from "./chat-engine.ts";
import { type ChatHost, reach } from "./chat-host.ts";
import { ChatLog, type Entry } from "./chat-log.ts";
import {
  askedCwd,
  type ChatSettings,
  checkText,
  makePrompt,
  type SendOptions,
} from "./chat-options.ts";
import type { ChatSecrets } from "./chat-setup.ts";
import { type ChatState, isActive } from "./chat-state.ts";
import { ChatSteps, patienceMs } from "./chat-steps.ts";
import { movedNote, withNote } from "./model-notes.ts";
import type { Wait } from "./running-turn.ts";
import { toOutputSchema } from "./structured-output.ts";
import { TurnQueue } from "./turn-queue.ts";
import { Turn } from "./turn.ts";
import type { UserHandlers } from "./user-handlers.ts";

/** One open chat. It holds the chat's lease, so it is the only writer. Get one from `Chats`. */
export class AgentChat implements AsyncDisposable {
  readonly id: string;
  readonly #host: ChatHost;
  readonly #log: ChatLog;
  readonly #config: ChatConfig;
  readonly #engine: ChatEngine;
  readonly #queue: TurnQueue;
  readonly #fallback: () => UserHandlers;
  readonly #steps: ChatSteps;
  #handlers: UserHandlers = {};

  /**
   * `record` is the one that came with the lease, and `fallback` gives the handlers for a chat that
   * has none of its own. Call `update` next, which takes up open work.
   */
  constructor(
    record: ChatRecord,
    state: ChatState,
    host: ChatHost,
    secrets: ChatSecrets,
    fallback: () => UserHandlers,
  ) {
    const { store, clock } = host;
    const afterEach = () => {
      this.#queue.advance();
      this.#showWait();
    };
    const steps = (this.#steps = new ChatSteps({
      clock,
      afterEach,
      tearDown: (reason) => this.#tearDown(reason),
    }));
    const { closed } = steps;
    const step = (work: () => Promise<unknown>) => steps.run(work);
    const onOutage = (error?: FarhandError) => {
      steps.outage = error;
      this.#showWait();
    };
    this.id = record.id;
    this.#host = host;
    this.#fallback = fallback;
    const log = (this.#log = new ChatLog(record, state, { store, clock, closed, onOutage }));
    const config = (this.#config = new ChatConfig(log, host, secrets, closed));
    const engine = (this.#engine = new ChatEngine({
      log,
      clock,
      closed,
      step,
      handlers: () => this.handlers,
    }));
    this.#queue = new TurnQueue({ log, host, config, engine, closed, step });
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

  get pendingQuestions(): Question[] {
    return [...(this.#engine.turn?.progress.questions.values() ?? [])];
  }

  /** The chat's own handlers, or else its parent's, or else the source's. */
  get handlers(): UserHandlers {
    const { onApproval, onQuestion } = this.#fallback();
    return { onApproval, onQuestion, ...this.#handlers };
  }

  /** Whether a program gave it tools of its own, and has not passed them since it was opened. */
  get needsTools(): boolean {
    return this.#log.state.hasOwnTools && this.#config.ownTools.length === 0;
  }

  /** Aborts when the chat closes: by `close`, or because another source has taken it. */
  get closed(): AbortSignal {
    return this.#steps.closed;
  }

  /** Resolves once the prompt is stored. It starts now, or after the turns ahead of it. */
  async send(text: string, options: SendOptions = {}): Promise<Turn> {
    const { prompt, files } = makePrompt(text, options, this.handlers);
    return this.#steps.request(() => this.#accept(prompt, files, options));
  }

  /** Sends a prompt and waits for its turn to end. */
  async run(text: string, options?: SendOptions): Promise<EventOf<"turn.ended">> {
    return (await this.send(text, options)).ended();
  }

  /** Runs a turn whose answer must fit `schema`, and returns it. Throws unless the turn completes. */
  async extract<T>(text: string, schema: z.ZodType<T>, options?: SendOptions): Promise<T> {
    const { status, error, output } = await this.run(text, {
      ...options,
      outputSchema: toOutputSchema(schema),
    });
    if (status === "completed")
      return parseOrThrow(schema, output, "The model's answer", "invalid_output");
    throw new FarhandError(error?.code ?? "closed", error?.message ?? `The turn was ${status}.`);
  }

  /**
   * Gives `text` to the running turn, and returns that turn. It is a `send` instead if none is
   * running, or if that turn approves more freely than `options.approve`.
   */
  async steer(
    text: string,
    options: Pick<SendOptions, "approve" | "questions" | "waitForWorker"> = {},
  ): Promise<Turn> {
    return this.#steps.request(async () => {
      const { turn } = this;
      const { approve = this.#engine.turn?.progress.prompt.approve } = options;
      const { prompt } = makePrompt(text, { ...options, approve }, this.handlers);
      return turn && (await this.#engine.steer(prompt)) ? turn : this.#accept(prompt, [], options);
    });
  }

  /** A turn that summarises the chat so far, to free the model's context. The log keeps everything. */
  compact(hint = ""): Promise<Turn> {
    return this.send(hint, { compact: true });
  }

  queue(): Promise<QueuedPrompt[]> {
    return this.#queue.list();
  }

  /** Changes a queued prompt's text, or moves it to the front. Throws `not_found` once it has started. */
  async editQueued(turnId: string, edit: QueueEdit): Promise<void> {
    if (edit.text !== undefined) checkText(edit.text);
    await this.#steps.request(() => this.#queue.edit(turnId, edit));
  }

  /** Its turn ends as aborted. */
  removeQueued(turnId: string): Promise<void> {
    return this.#steps.request(() => this.#queue.withdraw(turnId));
  }

  /** False if the request has been answered already, or is no longer open. */
  async answer(requestId: string, answer: ApprovalAnswer): Promise<boolean> {
    const checked = parseOrThrow(approvalAnswerSchema, answer, "The answer");
    return this.#steps.request(() => this.#engine.answer(requestId, checked));
  }

  /** Answers one of `pendingQuestions`. False if it has been answered already, or is no longer open. */
  async reply(callId: string, text: string): Promise<boolean> {
    checkText(text);
    return this.#steps.request(() => this.#engine.reply(callId, text));
  }

  /** Stops a turn, by default the current one, and resolves once it has ended. The queue then goes on. */
  async abort(turnId = this.turn?.id): Promise<void> {
    // The worker can be stopped even while that cannot be written down.
    if (this.#steps.outage && turnId === this.turn?.id) this.#engine.turn?.sendAbort();
    const stopping = await this.#steps.request(async () => {
      const { turn, queue } = this.#log.state;
      if (queue.some(({ id }) => id === turnId)) await this.#queue.withdraw(turnId ?? "");
      if (!turn || turn.id !== turnId) return undefined;
      await this.#engine.abort();
      return this.turn;
    });
    await stopping?.ended();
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

  readAttachment(attachment: Attachment): Promise<Uint8Array> {
    return this.#log.readAttachment(attachment);
  }

  /** Changes the chat's agent, model, tools, handlers or place. */
  async update(settings: ChatSettings): Promise<void> {
    const given = settings.agent === undefined ? undefined : parseAgentDefinition(settings.agent);
    const { worker: target, onApproval, onQuestion } = settings;
    if (target !== undefined && target !== this.worker)
      await reach(this.#host, target, this.closed);
    await this.#steps.request(async () => {
      const { state } = this.#log;
      const { worker = state.worker, tools = this.#config.ownTools } = settings;
      await this.#config.check(given, worker, tools);
      this.#config.ownTools = tools;
      this.#config.addVariables(settings.variables);
      this.#handlers = {
        ...this.#handlers,
        ...(onApproval && { onApproval }),
        ...(onQuestion && { onQuestion }),
      };
      this.#queue.stopWaiting();
      if (given) await this.#config.redefine(given, settings.origin);
      if (settings.model !== undefined) await this.#config.setModel(settings.model);
      const hasOwnTools = tools.length > 0;
      if (settings.tools && hasOwnTools !== state.hasOwnTools)
        await this.#log.append([], { state: { hasOwnTools } });
      const cwd = askedCwd(settings, worker, worker !== state.worker);
      if (worker !== state.worker || ![undefined, state.askedCwd, state.cwd].includes(cwd)) {
        await this.#move(worker, cwd ?? null);
      }
      if (this.#log.state.turn && !this.#engine.turn) await this.#resume();
      this.#engine.turn?.ask();
    });
  }

  /** When its session on the worker was last used, if it has one that is doing nothing. */
  get idleSince(): number | undefined {
    return this.#engine.idleSince;
  }

  /** Lets go of an idle session, at both ends. The chat stays open, and the next prompt resumes it. */
  rest(): Promise<void> {
    return this.#steps.run(() => this.#engine.rest());
  }

  /** Frees the chat. A turn on a worker runs on, and the next `open` picks it up. */
  close(): Promise<void> {
    return this.#steps.close(new FarhandError("closed", `Chat ${this.id} was closed.`));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #tearDown(reason: unknown): Promise<void> {
    // If the store is away, the lease lapses and the next owner ends what must be ended.
    await this.#engine.close().catch(() => {});
    this.#log.feed.close(reason);
    await Promise.allSettled([
      this.#config.close(),
      this.#host.store.releaseLease(this.id, this.#log.epoch),
    ]);
  }

  #showWait(): void {
    const turnId = this.turn?.id;
    const { outage } = this.#steps;
    const wait: Wait | undefined = outage
      ? { reason: "store", detail: outage.message }
      : (this.#queue.wait ?? this.#engine.wait);
    const address = { chatId: this.id, turnId: turnId ?? "" };
    this.#log.feed.publish(
      turnId !== undefined && wait
        ? { type: "turn.waiting", ...address, reason: wait.reason, detail: wait.detail }
        : { type: "turn.resumed", ...address },
    );
  }

  async #accept(
    prompt: Prompt,
    files: FileChange[],
    { id = crypto.randomUUID(), waitForWorker }: SendOptions,
  ): Promise<Turn> {
    const { recent, queue, hasHistory } = this.#log.state;
    const repeated = [...recent, ...queue].find((turn) => turn.id === id);
    if (repeated) return new Turn(id, repeated.seq, this.#log.feed);
    if (prompt.compact && !hasHistory)
      throw new FarhandError("invalid_input", "The chat has nothing to summarise yet.");
    const turn = new Turn(id, this.#log.lastSeq + 1, this.#log.feed);
    if (this.busy || waitForWorker || this.#host.holdQueues) {
      await this.#queue.add(id, prompt, { files, signal: AbortSignal.timeout(patienceMs) });
    } else {
      const setup = {
        ...(await reach(this.#host, this.worker, this.closed)),
        ...(await this.#config.resolve()),
      };
      await this.#engine.start(id, prompt, setup, {
        files,
        signal: AbortSignal.timeout(patienceMs),
      });
    }
    return turn;
  }

  async #move(worker: string | null, cwd: string | null): Promise<void> {
    const { state } = this.#log;
    if (state.turn && worker === state.worker) {
      throw new FarhandError(
        "invalid_input",
        "The chat's directory cannot change while a turn is running.",
      );
    }
    const placed: Entry = { type: "chat.placed", worker, cwd };
    const leftBehind = worker !== state.worker && state.sessionId !== null;
    const text = movedNote(state.worker, worker);
    const entries: Entry[] = leftBehind
      ? [placed, { type: "notice", level: "warning", text }]
      : [placed];
    const notes = leftBehind ? withNote(state.notes, text) : state.notes;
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
    const reached = {
      client: this.#host.clientFor(worker),
      info: { boot: cursor.boot, reattach: true },
    };
    await this.#engine.resume({ ...reached, ...(await this.#config.resolveForResume()) });
  }
}
