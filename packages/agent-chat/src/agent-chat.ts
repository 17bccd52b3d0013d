import {
  type ApprovalAnswer,
  type ApprovalMode,
  type ApprovalRequest,
  type Attachment,
  type EventOf,
  FarhandError,
  type Question,
  type SessionNode,
  type StreamEvent,
  Transcript,
} from "@farhand/core";
import {
  type MoveRequest,
  moveRequestSchema,
  type QueuedPrompt,
  type QueueEdit,
} from "@farhand/core/api";
import { approvalAnswerSchema, approvalModeSchema } from "@farhand/core/chat";
import type { ChatRecord } from "@farhand/core/store";
import { parseOrThrow } from "@farhand/core/support";
import { activeContext, ChatTelemetry } from "@farhand/telemetry";
import { type Topology, topologyOf } from "@farhand/topology";
import type { z } from "zod";
import { ChatCheckpoints } from "./files/checkpoints.ts";
import { ChatConfig } from "./config/config.ts";
import { ChatEngine } from "./lifecycle/engine.ts";
import type { ChatHost } from "./host.ts";
import { ChatLog } from "./log/log.ts";
import { ChatMover } from "./relocate/mover.ts";
import { type ChatSettings, checkText, makePrompt, type SendOptions } from "./config/options.ts";
import type { ChatSecrets } from "./config/setup.ts";
import { type ChatState, findAccepted, isActive } from "./log/state.ts";
import { ChatSteps } from "./lifecycle/steps.ts";
import { applyUpdate, prepareUpdate, resumeTurn } from "./lifecycle/update.ts";
import { LeftTurns } from "./turn/left-turns.ts";
import { PoolPlacement } from "./relocate/pool-placement.ts";
import { acceptPrompt, type Intake } from "./turn/prompt-intake.ts";
import type { Wait } from "./turn/running-turn.ts";
import { toOutputSchema } from "./turn/structured-output.ts";
import { TurnQueue } from "./turn/queue.ts";
import { Turn } from "./turn/turn.ts";
import type { UserHandlers } from "./turn/user-handlers.ts";

/** One open chat. It holds the chat's lease, so it is the only writer. Get one from `Chats`. */
export class AgentChat implements AsyncDisposable {
  readonly id: string;
  readonly #host: ChatHost;
  readonly #log: ChatLog;
  readonly #telemetry: ChatTelemetry;
  readonly #config: ChatConfig;
  readonly #engine: ChatEngine;
  readonly #queue: TurnQueue;
  readonly #parts: Intake;
  readonly #mover: ChatMover;
  readonly #leftTurns: LeftTurns;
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
    const { store, leases, clock } = host;
    const afterEach = () => {
      this.#queue.advance();
      placement.tend(this.#queue.starting);
      checkpoints.collect();
      this.#leftTurns.hearLater();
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
    const log = (this.#log = new ChatLog(record, state, {
      store,
      leases,
      clock,
      closed,
      onOutage,
      onEvent: (event) => telemetry.observe(event),
    }));
    const telemetry: ChatTelemetry = (this.#telemetry = new ChatTelemetry(
      this.id,
      () => log.state,
      host,
    ));
    const config = (this.#config = new ChatConfig(log, host, secrets, closed));
    const leftTurns = (this.#leftTurns = new LeftTurns({ log, host, closed, step }));
    const engine = (this.#engine = new ChatEngine({
      log,
      clock,
      closed,
      step,
      telemetry,
      leftTurns,
      handlers: () => this.handlers,
      leaseMs: () => (leases.allSure ? (host.pools?.leaseMs ?? 0) : 0),
    }));
    const checkpoints = new ChatCheckpoints({ log, host, closed, step });
    const parts = { log, host, config, engine, checkpoints, closed, step };
    const mover = (this.#mover = new ChatMover(parts));
    const placement = new PoolPlacement(parts, mover);
    closed.addEventListener("abort", () => placement.tend(false));
    const queue = (this.#queue = new TurnQueue({ ...parts, mover, placement }));
    this.#parts = { ...parts, queue, mover, telemetry };
  }

  get worker(): string | null {
    return this.#log.state.worker;
  }

  /** The working directory, once it is known. */
  get cwd(): string | null {
    return this.#log.state.cwd;
  }

  get topology(): Topology {
    return this.#log.state.pool ? "remote-chat-client" : topologyOf(this.worker);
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
    const caller = activeContext();
    return this.#steps.request(() =>
      acceptPrompt(this.#parts, { ...options, prompt, files, caller }),
    );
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
    options: Pick<SendOptions, "approve" | "questions" | "waitForWorker" | "id" | "automatic"> = {},
  ): Promise<Turn> {
    const caller = activeContext();
    return this.#steps.request(async () => {
      const { turn } = this;
      const { state } = this.#log;
      const repeated =
        findAccepted(state, options.id) ??
        state.steered.find(({ steerId }) => steerId === options.id);
      if (repeated) return new Turn(repeated.id, repeated.seq, this.#log.feed);
      const { approve = this.#engine.turn?.progress.prompt.approve } = options;
      const { prompt } = makePrompt(text, { ...options, approve }, this.handlers);
      return turn && (await this.#engine.steer(prompt, options.id))
        ? turn
        : acceptPrompt(this.#parts, { ...options, prompt, files: [], caller });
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

  /**
   * Lets the running turn and the queued prompts approve no more than `approve`, at once. It never
   * loosens, and later prompts have their own mode. `Chats.tighten` also reaches the chat's children.
   */
  async tighten(approve: ApprovalMode): Promise<void> {
    parseOrThrow(approvalModeSchema, approve, "The approval mode");
    await this.#steps.request(async () => {
      await this.#engine.tighten(approve);
      await this.#queue.tighten(approve);
      await this.#log.append([], { state: { tightened: { approve, at: this.#host.clock.now() } } });
    });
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
    const { onApproval, onQuestion } = settings;
    const update = await prepareUpdate(this.#parts, settings);
    await this.#steps.request(async () => {
      await applyUpdate(this.#parts, this.#mover, update);
      this.#handlers = {
        ...this.#handlers,
        ...(onApproval && { onApproval }),
        ...(onQuestion && { onQuestion }),
      };
      this.#queue.stopWaiting();
      await resumeTurn(this.#parts);
      this.#engine.turn?.ask();
    });
    if (update.move) await this.#mover.move(update.move);
  }

  /**
   * Takes the chat to another worker, with the files of its working directory. A running turn goes
   * on there. Throws `conflict`, with nothing changed, if `cwd` holds other work. What it replaces
   * there is saved first: see `Chats.saves`.
   */
  async move(request: MoveRequest): Promise<void> {
    await this.#mover.move(parseOrThrow(moveRequestSchema, request, "The move"));
  }

  /** Resolves once each checkpoint so far is in the store, or a notice says that it is lost. Throws if the worker is away. */
  checkpointed(signal?: AbortSignal): Promise<void> {
    return this.#parts.checkpoints.flush(AbortSignal.any([this.closed, signal ?? this.closed]));
  }

  /** Whether the store still lacks the checkpoint of a turn. */
  get owesCheckpoint(): boolean {
    return this.#log.state.owed.length > 0;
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
  async close(): Promise<void> {
    await this.#parts.checkpoints.beforeClose();
    await this.#steps.close(new FarhandError("closed", `Chat ${this.id} was closed.`));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #tearDown(reason: unknown): Promise<void> {
    // If the store is away, the lease lapses and the next owner ends what must be ended.
    await this.#engine.close().catch(() => {});
    this.#log.feed.close(reason);
    this.#telemetry.close();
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
        ? {
            type: "turn.waiting",
            ...address,
            reason: wait.reason,
            detail: wait.detail,
            httpStatus: wait.httpStatus,
          }
        : { type: "turn.resumed", ...address },
    );
  }
}
