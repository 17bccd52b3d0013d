import {
  type ChatSnapshot,
  type ChatView,
  type FarhandClient,
  resend,
  type Subscribable,
  watchAskingChild,
} from "@farhand/client";
import { type ApprovalMode, type ChatDetail, FarhandError } from "@farhand/core";
import type { MoveRequest, PromptRequest } from "@farhand/core/api";
import type { Ask } from "@farhand/core/chat";
import { Serial } from "@farhand/core/support";
import type { ChatSettings } from "../chat-settings.ts";
import type { Connection } from "../connect.ts";
import { hintAfterTurn, hintForPlace } from "../projects/hints.ts";
import { NewChats } from "../projects/new-chats.ts";

type Prompt = Pick<PromptRequest, "text" | "steer" | "compact">;
type Attachments = NonNullable<PromptRequest["attachments"]>;

/** An ask, and the chat that it is from: this terminal's, or one below it. */
export interface ShownAsk {
  ask: Ask;
  chat: ChatSnapshot;
  isChild: boolean;
}

interface OpenChat {
  id: string;
  view: ChatView;
  child: Subscribable<ChatSnapshot | undefined>;
  close: () => void;
}

/** Which chat this terminal shows, and what its next prompt goes with. */
export class Session implements Disposable {
  readonly client: FarhandClient;
  readonly source: Connection;
  /** For a new chat, which is made with its first prompt. */
  settings: ChatSettings;
  approve: ApprovalMode;
  attachments: Attachments = [];
  /** The prompts that the source has not stored yet. */
  readonly unconfirmed: Prompt[] = [];
  /** Called when `snapshot` may have changed. */
  onChange = () => {};
  /** Called with what the user should be told, beside the chat. */
  onNote: (text: string, level?: "warning") => void = () => {};
  /** How far the project of a new chat has come. */
  progress?: string;
  /** Whether a turn that ended here has changed the chat's copy, since the last /apply. */
  hasChangedCopy = false;
  #open?: OpenChat;
  /** A second try with the same key must send the same snapshot, or it would make a second chat. */
  #making?: { key: string; chats: NewChats };
  /** Rises when another chat is shown, but not when a new one gets its id. */
  generation = 0;
  readonly #ownTurns = new Set<string>();
  readonly #answered = new WeakSet<object>();
  readonly #sending = new Serial();
  /** Aborted to give up on the unconfirmed prompts. */
  #resending = new AbortController();

  constructor(source: Connection, settings: ChatSettings, approve: ApprovalMode) {
    this.client = source.client;
    this.source = source;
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

  /** The first ask of this chat that the user has to answer, or else of a chat below it. */
  get firstAsk(): ShownAsk | undefined {
    const [chat, child] = [this.snapshot, this.#open?.child.snapshot()];
    const approvesAll = this.ownsTurn && this.approve === "all";
    const ask = chat?.asks.find(({ type }) => type === "question.asked" || !approvesAll);
    if (chat && ask) return { ask, chat, isChild: false };
    return child?.asks[0] && { ask: child.asks[0], chat: child, isChild: true };
  }

  /** Whether the running turn was sent from here. This terminal's mode answers only such a turn's approvals. */
  get ownsTurn(): boolean {
    return this.#ownTurns.has(this.snapshot?.turn?.id ?? "");
  }

  requireId(): string {
    if (this.id !== undefined) return this.id;
    throw new FarhandError("not_found", "This chat has not begun. Send a prompt first.");
  }

  /** A chat that has had no prompt is made first, so that its files go too. Later prompts wait. */
  move(request: MoveRequest): Promise<ChatDetail> {
    const { signal } = this.#resending;
    return this.#sending.run(async () =>
      this.client.move(this.id ?? (await this.#create(crypto.randomUUID(), signal)), request),
    );
  }

  /** Shows that chat, or with none an empty one. */
  open(chat?: ChatDetail): void {
    this.#giveUp();
    this.#open?.close();
    this.#open = undefined;
    this.#ownTurns.clear();
    this.hasChangedCopy = false;
    this.generation++;
    if (chat) this.#watch(chat);
    this.onChange();
  }

  /** Says so if a new chat would be better off in a copy. */
  hint(): void {
    const { source, settings, generation } = this;
    void hintForPlace(source, settings, undefined, this.#resending.signal).then(
      (text) => text && generation === this.generation && this.onNote(text, "warning"),
    );
  }

  async resume(id: string): Promise<void> {
    const chat = await this.client.findChat(id);
    await this.#giveSecrets(chat);
    this.open(chat);
  }

  /**
   * Prompts go in the order given, and again until the source confirms them. One with attachments
   * cannot steer, and is queued.
   */
  async send(prompt: Prompt): Promise<void> {
    const { signal } = this.#resending;
    const id = crypto.randomUUID();
    this.unconfirmed.push(prompt);
    this.onChange();
    await this.#sending
      .run(() => resend(() => this.#deliver(prompt, id, signal), { signal }))
      .finally(() => this.unconfirmed.shift());
  }

  /** A stricter mode holds at once, also for the running turn and the queue. */
  async setMode(mode: ApprovalMode): Promise<void> {
    this.approve = mode;
    if (mode === "all") return;
    const { signal } = this.#resending;
    const tighten = async () => this.id !== undefined && this.client.tighten(this.id, mode);
    // It is sent after the prompts that are on their way, since those may have the old mode.
    await this.#sending.run(() => resend(tighten, { signal }));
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
    const message =
      this.id === undefined
        ? "The prompt was not sent."
        : "A prompt was given up, and may not have reached the source.";
    this.#resending.abort(new FarhandError("link_down", message));
    this.#resending = new AbortController();
  }

  /** With the same `id`, it makes no second chat or turn. */
  async #deliver(prompt: Prompt, id: string, signal: AbortSignal): Promise<void> {
    const { client } = this;
    if (this.snapshot?.chat) await this.#giveSecrets(this.snapshot.chat);
    signal.throwIfAborted();
    const chatId = this.id ?? (await this.#create(id, signal));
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
    if (this.#making?.key !== idempotencyKey) {
      const chats = new NewChats(this.source, this.settings, {
        signal,
        onProgress: (detail) => this.#showProgress(detail),
        onWarning: (text) => this.onNote(text, "warning"),
        onNote: (text) => this.onNote(text),
      });
      this.#making = { key: idempotencyKey, chats };
    }
    const chat = await this.#making.chats
      .create({ idempotencyKey })
      .finally(() => this.#showProgress(undefined));
    signal.throwIfAborted();
    this.#watch(chat);
    return chat.id;
  }

  #showProgress(detail: string | undefined): void {
    this.progress = detail;
    this.onChange();
  }

  async #tellChanges(id: string, turn: string): Promise<void> {
    const text = await hintAfterTurn(this.client, id, turn, "/apply");
    if (text === undefined || id !== this.id) return;
    this.hasChangedCopy = true;
    this.onNote(text);
  }

  /** The source has them only in its memory, and may have been restarted. */
  async #giveSecrets(chat: ChatDetail): Promise<void> {
    const variables = this.source.secretsOf(chat, this.settings.agent).valuesFor(chat.definition);
    if (Object.keys(variables).length > 0) await this.client.updateChat(chat.id, { variables });
  }

  #watch(chat: ChatDetail): void {
    const { id } = chat;
    const secrets = this.source.secretsOf(chat, this.settings.agent);
    const [view, child] = [this.client.watch(id), watchAskingChild(this.client, id)];
    const unwatchChild = child.subscribe(() => this.onChange());
    /** The turns that were seen to run, and whose last checkpoint has yet to come. */
    const unsaved = new Set<string>();
    const unwatch = view.subscribe(() => {
      const { connection, waiting, turn, checkpoints, chat: now } = view.snapshot();
      if (turn) unsaved.add(turn.id);
      for (const turnId of unsaved) {
        const { from, to } = checkpoints[turnId] ?? {};
        if (turnId === turn?.id || to === undefined) continue;
        unsaved.delete(turnId);
        if (now?.copy && from !== to) void this.#tellChanges(id, turnId);
      }
      if (connection.state === "reconnecting") secrets.reconnected();
      else if (waiting?.reason === "secret") void secrets.giveOnce();
      this.onChange();
    });
    const close = () => {
      unwatch();
      unwatchChild();
      secrets.reconnected();
    };
    this.#open = { id, view, child, close };
  }
}
