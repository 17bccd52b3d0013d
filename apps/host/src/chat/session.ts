import type { ChatSnapshot, ChatView, FarhandClient } from "@farhand/client";
import {
  type AgentDefinition,
  type ApprovalMode,
  type ChatDetail,
  FarhandError,
} from "@farhand/core";
import type { MoveRequest, PromptRequest } from "@farhand/core/api";
import { Serial } from "@farhand/core/support";
import { applySettings, type ChatSettings } from "../chat-settings.ts";
import type { Connection } from "../connect.ts";
import { retrying } from "../retrying.ts";
import { AskingChild } from "../terminal/asking-child.ts";
import { noteAgent, valuesForChat, VariableReminder } from "../variables.ts";

type Prompt = Pick<PromptRequest, "text" | "steer" | "compact">;
type Attachments = NonNullable<PromptRequest["attachments"]>;

/** Which chat this terminal shows, and what its next prompt goes with. */
export class Session implements Disposable {
  readonly client: FarhandClient;
  /** No `serve` is running, so the chat's source ends with this process. */
  readonly standalone: boolean;
  /** The source is on another machine. */
  readonly remote: boolean;
  /** For a new chat, which is made with its first prompt. */
  settings: ChatSettings;
  approve: ApprovalMode;
  attachments: Attachments = [];
  /** The prompts that the source has not stored yet. */
  readonly unconfirmed: Prompt[] = [];
  /** Called when `snapshot` may have changed. */
  onChange = () => {};
  #open?: { id: string; view: ChatView; child: AskingChild; close: () => void };
  /** Rises when another chat is shown, but not when a new one gets its id. */
  generation = 0;
  readonly #ownTurns = new Set<string>();
  readonly #answered = new WeakSet<object>();
  readonly #sending = new Serial();
  /** Aborted to give up on the unconfirmed prompts. */
  #patience = new AbortController();

  constructor(
    { client, standalone, remote }: Connection,
    settings: ChatSettings,
    approve: ApprovalMode,
  ) {
    this.client = client;
    this.standalone = standalone;
    this.remote = remote;
    this.settings = settings;
    this.approve = approve;
  }

  get id(): string | undefined {
    return this.#open?.id;
  }

  get view(): ChatView | undefined {
    return this.#open?.view;
  }

  get snapshot(): ChatSnapshot | undefined {
    return this.view?.snapshot();
  }

  /** A chat below this one that needs an answer. */
  get child(): AskingChild["current"] {
    return this.#open?.child.current;
  }

  /** Whether the running turn was sent from here. Another's approvals are not ours to wave through. */
  get ownsTurn(): boolean {
    return this.#ownTurns.has(this.snapshot?.turn?.id ?? "");
  }

  requireId(): string {
    if (this.id !== undefined) return this.id;
    throw new FarhandError("not_found", "This chat has not begun. Send a prompt first.");
  }

  /** A chat that has had no prompt is made first, so that its files go too. Later prompts wait. */
  move(request: MoveRequest): Promise<ChatDetail> {
    const { signal } = this.#patience;
    return this.#sending.run(async () =>
      this.client.move(this.id ?? (await this.#create(crypto.randomUUID(), signal)), request),
    );
  }

  /** Shows that chat, or with no id an empty one. */
  open(id: string | undefined): void {
    this.#giveUp();
    this.#open?.close();
    this.#open = undefined;
    this.#ownTurns.clear();
    this.generation++;
    if (id !== undefined) this.#watch(id);
    this.onChange();
  }

  async resume(id: string): Promise<void> {
    await this.#lendVariables(id, (await this.client.getChat(id)).definition);
    this.open(id);
  }

  /**
   * Prompts go in the order given, and again until the source confirms them. One with attachments
   * cannot steer, and is queued.
   */
  async send(prompt: Prompt): Promise<void> {
    const { signal } = this.#patience;
    const id = crypto.randomUUID();
    this.unconfirmed.push(prompt);
    this.onChange();
    await this.#sending
      .run(() => retrying(() => this.#deliver(prompt, id, signal), signal))
      .finally(() => this.unconfirmed.shift());
  }

  /** A stricter mode holds at once, also for the running turn and the queue. */
  async setMode(mode: ApprovalMode): Promise<void> {
    this.approve = mode;
    if (mode === "all") return;
    const { signal } = this.#patience;
    const tighten = async () => this.id !== undefined && this.client.tighten(this.id, mode);
    // After the prompts that are on their way, which may have the old mode.
    await this.#sending.run(() => retrying(tighten, signal));
  }

  async stop(): Promise<void> {
    this.#giveUp();
    const turn = this.snapshot?.turn;
    if (turn) await this.client.abort(this.requireId(), turn.id);
  }

  /** Answers a turn that was sent under `ask`, after the user has changed to `all`. */
  async answerByMode(): Promise<void> {
    if (this.approve !== "all" || !this.ownsTurn) return;
    const answer = { approved: true };
    const requests = this.snapshot?.approvals.filter((one) => !this.#answered.has(one)) ?? [];
    for (const request of requests) this.#answered.add(request);
    for (const { requestId } of requests)
      await this.client.answer(this.requireId(), requestId, answer);
  }

  [Symbol.dispose](): void {
    this.#giveUp();
    this.#open?.close();
  }

  #giveUp(): void {
    const message = "A prompt was given up, and may not have reached the source.";
    this.#patience.abort(new FarhandError("link_down", message));
    this.#patience = new AbortController();
  }

  /** With the same `id`, it makes no second chat or turn. */
  async #deliver(prompt: Prompt, id: string, signal: AbortSignal): Promise<void> {
    const { client } = this;
    let chatId = this.id;
    if (chatId === undefined) chatId = await this.#create(id, signal);
    else await this.#lendVariables(chatId, this.snapshot?.chat?.definition);
    const attachments = prompt.compact ? [] : [...this.attachments];
    this.#ownTurns.add(id);
    await client.send(chatId, {
      ...prompt,
      ...(attachments.length > 0 && { attachments, steer: false }),
      id,
      approve: this.approve,
      questions: true,
    });
    this.attachments = this.attachments.filter((file) => !attachments.includes(file));
  }

  async #create(idempotencyKey: string, signal: AbortSignal): Promise<string> {
    const { id } = await applySettings(this.client, this.settings, undefined, { idempotencyKey });
    signal.throwIfAborted();
    this.#watch(id);
    return id;
  }

  /** The source has them only in its memory, and may have been restarted. */
  async #lendVariables(id: string, definition: AgentDefinition | undefined): Promise<void> {
    const variables = valuesForChat(id, definition);
    if (Object.keys(variables).length > 0) await this.client.updateChat(id, { variables });
  }

  #watch(id: string): void {
    const onChange = () => this.onChange();
    const view = this.client.watch(id);
    const reminder = new VariableReminder(id, {
      client: this.client,
      remote: this.remote,
      agent: this.settings.agent,
    });
    const unsubscribe = view.subscribe(() => {
      const { chat, connection, waiting } = view.snapshot();
      noteAgent(id, chat?.definition);
      if (connection.state === "reconnecting") reminder.sourceLost();
      else if (waiting?.reason === "secret") void reminder.remind();
      onChange();
    });
    const child = new AskingChild(this.client, id, onChange);
    const close = () => {
      unsubscribe();
      child[Symbol.dispose]();
    };
    this.#open = { id, view, child, close };
  }
}
