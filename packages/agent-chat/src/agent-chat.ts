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
import type { Merged, SyncOptions } from "@farhand/core/workdirs";
import { activeContext } from "@farhand/telemetry";
import { type Topology, topologyOf } from "@farhand/topology";
import type { z } from "zod";
import { type ChatSettings, checkText, makePrompt, type SendOptions } from "./config/options.ts";
import type { ChatSecrets } from "./config/setup.ts";
import { updateChat } from "./config/update.ts";
import type { ChatHost } from "./host.ts";
import { openChat } from "./lifecycle/open.ts";
import type { ChatParts } from "./lifecycle/parts.ts";
import type { ChatLog, Step } from "./log/log.ts";
import { type ChatState, findAccepted, isActive } from "./log/state.ts";
import { syncProject } from "./projects/sync.ts";
import { beginMove, move } from "./relocate/move.ts";
import {
  answerApproval,
  answerQuestion,
  steerTurn,
  stopTurn,
  tightenTurn,
} from "./turn/commands.ts";
import { closeSession } from "./turn/leave.ts";
import { acceptPrompt } from "./turn/prompt-intake.ts";
import { editQueued, listQueue, tightenQueue, withdraw } from "./turn/queue.ts";
import type { Wait } from "./turn/running-turn.ts";
import { toOutputSchema } from "./turn/structured-output.ts";
import { Turn } from "./turn/turn.ts";
import type { UserHandlers } from "./turn/user-handlers.ts";

/** One open chat. It holds the chat's lease, so it is the only writer. Get one from `Chats`. */
export class AgentChat implements AsyncDisposable {
  readonly id: string;
  readonly #chat: ChatParts;
  readonly #log: ChatLog;
  readonly #close: () => Promise<void>;
  readonly #fallback: () => UserHandlers;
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
    const handlers = () => this.handlers;
    const { chat, close } = openChat(host, record, state, { secrets, handlers });
    this.id = record.id;
    this.#chat = chat;
    this.#log = chat.log;
    this.#close = close;
    this.#fallback = fallback;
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
    return [...(this.#chat.life.turn?.progress.unanswered.values() ?? [])];
  }

  get pendingQuestions(): Question[] {
    return [...(this.#chat.life.turn?.progress.questions.values() ?? [])];
  }

  /** The chat's own handlers, or else its parent's, or else the source's. */
  get handlers(): UserHandlers {
    const { onApproval, onQuestion } = this.#fallback();
    return { onApproval, onQuestion, ...this.#handlers };
  }

  /** Whether a program gave it tools of its own, and has not passed them since it was opened. */
  get needsTools(): boolean {
    return this.#log.state.hasOwnTools && this.#chat.config.ownTools.length === 0;
  }

  /** True from the moment that it begins to close, which may then wait for a last checkpoint. */
  get isClosing(): boolean {
    return this.#chat.life.heading === "closing";
  }

  /** Aborts when the chat closes: by `close`, or because another source has taken it. */
  get closed(): AbortSignal {
    return this.#chat.closed;
  }

  /** Resolves once the prompt is stored. It starts now, or after the turns ahead of it. */
  async send(text: string, options: SendOptions = {}): Promise<Turn> {
    const { prompt, files } = makePrompt(text, options, this.handlers);
    const caller = activeContext();
    return this.#request((step) =>
      acceptPrompt(this.#chat, step, { ...options, prompt, files, caller }),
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
    return this.#request(async (step) => {
      const { turn } = this;
      const { state } = this.#log;
      const repeated =
        findAccepted(state, options.id) ??
        state.steered.find(({ steerId }) => steerId === options.id);
      if (repeated) return new Turn(repeated.id, repeated.seq, this.#log.feed);
      const { approve = this.#chat.life.turn?.progress.prompt.approve } = options;
      const { prompt } = makePrompt(text, { ...options, approve }, this.handlers);
      return turn && (await steerTurn(this.#chat, step, prompt, options.id))
        ? turn
        : acceptPrompt(this.#chat, step, { ...options, prompt, files: [], caller });
    });
  }

  /** A turn that summarises the chat so far, to free the model's context. The log keeps everything. */
  compact(hint = ""): Promise<Turn> {
    return this.send(hint, { compact: true });
  }

  queue(): Promise<QueuedPrompt[]> {
    return listQueue(this.#chat);
  }

  /** Changes a queued prompt's text, or moves it to the front. Throws `not_found` once it has started. */
  async editQueued(turnId: string, edit: QueueEdit): Promise<void> {
    if (edit.text !== undefined) checkText(edit.text);
    await this.#request((step) => editQueued(this.#chat, step, turnId, edit));
  }

  /** Its turn ends as aborted. */
  removeQueued(turnId: string): Promise<void> {
    return this.#request((step) => withdraw(this.#chat, step, turnId));
  }

  /** False if the request has been answered already, or is no longer open. */
  async answer(requestId: string, answer: ApprovalAnswer): Promise<boolean> {
    const checked = parseOrThrow(approvalAnswerSchema, answer, "The answer");
    return this.#request((step) => answerApproval(this.#chat, step, requestId, checked));
  }

  /** Answers one of `pendingQuestions`. False if it has been answered already, or is no longer open. */
  async reply(callId: string, text: string): Promise<boolean> {
    checkText(text);
    return this.#request((step) => answerQuestion(this.#chat, step, callId, text));
  }

  /**
   * Lets the running turn and the queued prompts approve no more than `approve`, at once. It never
   * loosens, and later prompts have their own mode. `Chats.tighten` also reaches the chat's children.
   */
  async tighten(approve: ApprovalMode): Promise<void> {
    parseOrThrow(approvalModeSchema, approve, "The approval mode");
    await this.#request(async (step) => {
      await tightenTurn(this.#chat, step, approve);
      await tightenQueue(this.#chat, step, approve);
      const tightened = { approve, at: this.#chat.host.clock.now() };
      await step.append([], { state: { tightened } });
    });
  }

  /** Stops a turn, by default the current one, and resolves once it has ended. The queue then goes on. */
  async abort(turnId = this.turn?.id): Promise<void> {
    // The worker can be stopped even while that cannot be written down.
    if (this.#log.outage && turnId === this.turn?.id) this.#chat.life.turn?.sendAbort();
    const stopping = await this.#request(async (step) => {
      const { turn, queue } = this.#log.state;
      if (queue.some(({ id }) => id === turnId)) await withdraw(this.#chat, step, turnId ?? "");
      if (!turn || turn.id !== turnId) return undefined;
      await stopTurn(this.#chat, step);
      return new Turn(turn.id, turn.seq, this.#log.feed);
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
    this.#refuseIfClosing();
    const { onApproval, onQuestion } = settings;
    return updateChat(this.#chat, settings, () => {
      if (onApproval) this.#handlers.onApproval = onApproval;
      if (onQuestion) this.#handlers.onQuestion = onQuestion;
    });
  }

  /**
   * Takes the chat to another worker, with the files of its working directory. A running turn goes
   * on there. Throws `conflict`, with nothing changed, if `cwd` holds other work. What it replaces
   * there is saved first: see `Chats.saves`.
   */
  async move(request: MoveRequest): Promise<void> {
    this.#refuseIfClosing();
    const checked = parseOrThrow(moveRequestSchema, request, "The move");
    const files = checked.files === false ? "none" : "required";
    using _moving = beginMove(this.#chat);
    await move(this.#chat, checked, () => ({ files, turn: "goes-on" }));
  }

  /**
   * Merges what the user has since changed in the project into the chat's copy, and tells the model
   * with its next prompt. With a conflict it changes nothing. Throws `conflict` during a turn.
   */
  async sync(options: SyncOptions = {}): Promise<Merged> {
    this.#refuseIfClosing();
    return syncProject(this.#chat, options);
  }

  /** Resolves once each checkpoint so far is in the store, or a notice says that it is lost. Throws if the worker is away. */
  checkpointed(signal?: AbortSignal): Promise<void> {
    return this.#chat.checkpoints.flush(AbortSignal.any([this.closed, signal ?? this.closed]));
  }

  /** Whether the store still lacks the checkpoint of a turn. */
  get owesCheckpoint(): boolean {
    return this.#log.state.owed.length > 0;
  }

  /** When its session on the worker was last used, if it has one that is doing nothing. */
  get idleSince(): number | undefined {
    return this.#chat.life.turn ? undefined : this.#chat.session?.usedAt;
  }

  /** Lets go of an idle session, at both ends. The chat stays open, and the next prompt resumes it. */
  rest(): Promise<void> {
    return this.#chat.steps.run(async () => {
      if (!this.#chat.life.turn) await closeSession(this.#chat);
    });
  }

  /** Frees the chat. A turn on a worker runs on, and the next `open` picks it up. */
  close(): Promise<void> {
    return this.#close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #request<T>(work: (step: Step) => Promise<T>): Promise<T> {
    this.#refuseIfClosing();
    return this.#chat.steps.request(work);
  }

  #refuseIfClosing(): void {
    this.closed.throwIfAborted();
    if (this.isClosing) throw new FarhandError("closed", `Chat ${this.id} is closing.`);
  }
}
