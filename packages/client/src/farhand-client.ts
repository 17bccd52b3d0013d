import {
  type ApprovalAnswer,
  type ApprovalMode,
  type ChatDetail,
  type ChatDiff,
  type ChatEvent,
  type ChatFilter,
  type ChatSummary,
  type Clock,
  type Save,
  type StreamEvent,
  systemClock,
  type WorkerStatus,
} from "@farhand/core";
import type {
  AgentSummary,
  ChangesQuery,
  ChatCheck,
  ChatPage,
  ChatSettingsRequest,
  Entity,
  Finding,
  HistoryPage,
  Identity,
  LayoutState,
  ListEvent,
  ModelList,
  MoveRequest,
  PairRequest,
  PromptRequest,
  QueuedPrompt,
  QueueEdit,
  Scope,
  TabTarget,
  TokenInfo,
} from "@farhand/core/api";
import type { BackendName, LoginStep, SignInStatus } from "@farhand/core/backend";
import type { Recovered } from "@farhand/core/workdirs";
import { type ChatView, watchChat } from "./chat-view.ts";
import { type Body, Http, type HttpOptions } from "./http.ts";
import { LiveStream } from "./live-stream.ts";
import {
  type ChatListView,
  watchChats,
  watchWorkers,
  watchWorkspace,
  type WorkersView,
  type WorkspaceView,
} from "./source-views.ts";

export interface ClientOptions extends HttpOptions {
  clock?: Clock;
}

export interface CommandOptions {
  /** The same command, sent again with the same key, makes nothing new. */
  idempotencyKey?: string;
}

const keyed = ({ idempotencyKey }: CommandOptions = {}) =>
  idempotencyKey ? { headers: { "idempotency-key": idempotencyKey } } : {};

function queryOf(values: Record<string, string | number | boolean | undefined>): string {
  const given = Object.entries(values).flatMap(([name, value]) =>
    value ? [[name, `${value}`] as [string, string]] : [],
  );
  return `?${new URLSearchParams(given).toString()}`;
}

const panePath = (entityId: string) => `workspace/panes/${encodeURIComponent(entityId)}`;
const savePath = (id: string) => `saves/${encodeURIComponent(id)}`;
const tabPath = (id: string) => `workspace/tabs/${encodeURIComponent(id)}`;
const chatPath = (id: string, rest = "") => `chats/${encodeURIComponent(id)}${rest}`;
const workerPath = (name: string) => `workers/${encodeURIComponent(name)}`;

/** Talks to a source's HTTP API. Errors are `FarhandError`s; `link_down` means that it was not reached. */
export class FarhandClient {
  readonly #http: Http;
  readonly #clock: Clock;
  readonly #live: LiveStream;

  constructor(options: ClientOptions) {
    this.#http = new Http(options);
    this.#clock = options.clock ?? systemClock;
    this.#live = new LiveStream(this.#http, this.#clock);
  }

  /** A chat from its last page on. All the views of a client share one connection. */
  watch(id: string): ChatView {
    return watchChat(id, this.#live, this.#clock, (before) => this.historyPage(id, { before }));
  }

  watchChats(filter: ChatFilter = {}): ChatListView {
    return watchChats(this.#live, filter);
  }

  watchWorkers(): WorkersView {
    return watchWorkers(this.#live);
  }

  watchWorkspace(): WorkspaceView {
    return watchWorkspace(this.#live);
  }

  me(signal?: AbortSignal): Promise<Identity> {
    return this.#http.json("GET", "me", undefined, { signal });
  }

  async agents(): Promise<AgentSummary[]> {
    return (await this.#http.json<{ agents: AgentSummary[] }>("GET", "agents")).agents;
  }

  async tokens(): Promise<TokenInfo[]> {
    return (await this.#http.json<{ tokens: TokenInfo[] }>("GET", "tokens")).tokens;
  }

  /** Returns the token, which cannot be had again. */
  async createToken(name: string, scope: Scope): Promise<string> {
    return (await this.#http.json<{ token: string }>("POST", "tokens", { name, scope })).token;
  }

  async revokeToken(name: string): Promise<void> {
    await this.#http.json("DELETE", `tokens/${encodeURIComponent(name)}`);
  }

  async workers(): Promise<WorkerStatus[]> {
    return (await this.#http.json<{ workers: WorkerStatus[] }>("GET", "workers")).workers;
  }

  /** Returns the join code. */
  async pair(name: string, route: PairRequest = {}): Promise<string> {
    return (await this.#http.json<{ code: string }>("PUT", workerPath(name), route)).code;
  }

  /** Lets a worker's chats use the source's GitHub sign-in, or no longer. */
  async shareLogin(name: string, shared: boolean): Promise<void> {
    await this.#http.json("PUT", `${workerPath(name)}/login`, { shared });
  }

  /** Undefined if the source is not signed in to GitHub. */
  async loginStatus(): Promise<SignInStatus | undefined> {
    return (await this.#http.json<{ status?: SignInStatus }>("GET", "login")).status;
  }

  /** While the answer is `pending`, show its code, and call `pollLogin` after `retryInMs`. */
  startLogin(options: { host?: string } = {}): Promise<LoginStep> {
    return this.#http.json("POST", "login", options);
  }

  pollLogin(): Promise<LoginStep> {
    return this.#http.json("POST", "login/poll");
  }

  async logout(): Promise<void> {
    await this.#http.json("DELETE", "login");
  }

  /** Of each back end on a worker, or on the source. `verify` tries each model, which spends quota. */
  async models({
    verify,
    ...which
  }: { worker?: string; backend?: BackendName; verify?: boolean } = {}): Promise<ModelList[]> {
    type Answer = { backends: ModelList[] };
    const answer = verify
      ? this.#http.json<Answer>("POST", "models/verify", which)
      : this.#http.json<Answer>("GET", `models${queryOf(which)}`);
    return (await answer).backends;
  }

  /** Has the source try its store and hubs; or with `chat`, that chat's worker, runtime, sign-in and model. */
  async check(chat?: ChatCheck, signal?: AbortSignal): Promise<Finding[]> {
    type Answer = { findings: Finding[] };
    const method = chat ? "POST" : "GET";
    return (await this.#http.json<Answer>(method, "checkup", chat, { signal })).findings;
  }

  async unpair(name: string): Promise<void> {
    await this.#http.json("DELETE", workerPath(name));
  }

  /** Stops new workers joining the pool. Its members stay. */
  async revokePool(name: string): Promise<void> {
    await this.#http.json("DELETE", `pools/${encodeURIComponent(name)}/code`);
  }

  /** Most recently updated first, fetched by page. */
  async *chats(filter: ChatFilter = {}): AsyncGenerator<ChatSummary> {
    let cursor: string | undefined;
    do {
      const page = await this.chatPage({ ...filter, limit: 500, cursor });
      yield* page.chats;
      cursor = page.next;
    } while (cursor);
  }

  chatPage(query: ChatFilter & { limit?: number; cursor?: string } = {}): Promise<ChatPage> {
    return this.#http.json("GET", `chats${queryOf(query)}`);
  }

  createChat(settings: ChatSettingsRequest = {}, options?: CommandOptions): Promise<ChatDetail> {
    return this.#http.json("POST", "chats", settings, keyed(options));
  }

  getChat(id: string): Promise<ChatDetail> {
    return this.#http.json("GET", chatPath(id));
  }

  updateChat(id: string, settings: ChatSettingsRequest): Promise<ChatDetail> {
    return this.#http.json("PATCH", chatPath(id), settings);
  }

  /** `warning` is set if a worker may still be acting on the chat's turn. */
  removeChat(id: string): Promise<{ warning?: string }> {
    return this.#http.json("DELETE", chatPath(id));
  }

  /** The stored events after `after`, fetched by page. */
  async *history(id: string, after = 0): AsyncGenerator<ChatEvent> {
    while (true) {
      const { events } = await this.#http.json<{ events: ChatEvent[] }>(
        "GET",
        chatPath(id, `/events?after=${after}&limit=1000`),
      );
      if (events.length === 0) return;
      yield* events;
      after += events.length;
    }
  }

  /** The chat's last events, or those before number `before`, in whole turns. */
  historyPage(id: string, query: { before?: number; limit?: number } = {}): Promise<HistoryPage> {
    return this.#http.json("GET", chatPath(id, `/history${queryOf(query)}`));
  }

  /** The stored events after `after`, then all as they happen. Resolves once it is listening. */
  follow(id: string, after: number, signal?: AbortSignal): Promise<AsyncIterable<StreamEvent>> {
    return this.#stream(chatPath(id, `/stream?after=${after}`), signal);
  }

  /** Each chat's summary when it changes. Resolves once it is listening, so call `chats` after that. */
  followList(signal?: AbortSignal): Promise<AsyncIterable<ListEvent>> {
    return this.#stream("changes", signal);
  }

  /** Resolves once the prompt is stored, with its turn's id and first event number. */
  send(
    id: string,
    prompt: PromptRequest,
    options?: CommandOptions,
  ): Promise<{ id: string; seq: number }> {
    return this.#http.json("POST", chatPath(id, "/turns"), prompt, keyed(options));
  }

  /** Stops a turn, by default the current one. Resolves once it has ended. */
  async abort(id: string, turnId?: string): Promise<void> {
    await this.#http.json(
      "POST",
      chatPath(id, turnId ? `/abort?turn=${encodeURIComponent(turnId)}` : "/abort"),
    );
  }

  /** Lets the running and queued turns of a chat and its children approve no more than `approve`. */
  async tighten(id: string, approve: ApprovalMode): Promise<void> {
    await this.#http.json("POST", chatPath(id, "/tighten"), { approve });
  }

  /** False if the request had been answered already. */
  async answer(id: string, requestId: string, answer: ApprovalAnswer): Promise<boolean> {
    const path = chatPath(id, `/approvals/${encodeURIComponent(requestId)}`);
    return (await this.#http.json<{ counted: boolean }>("POST", path, answer)).counted;
  }

  /** Answers the model's question. False if it had been answered already. */
  async reply(id: string, callId: string, text: string): Promise<boolean> {
    const path = chatPath(id, `/questions/${encodeURIComponent(callId)}`);
    return (await this.#http.json<{ counted: boolean }>("POST", path, { text })).counted;
  }

  async queue(id: string): Promise<QueuedPrompt[]> {
    return (await this.#http.json<{ queue: QueuedPrompt[] }>("GET", chatPath(id, "/queue"))).queue;
  }

  async editQueued(id: string, turnId: string, edit: QueueEdit): Promise<void> {
    await this.#http.json("PATCH", chatPath(id, `/queue/${encodeURIComponent(turnId)}`), edit);
  }

  async removeQueued(id: string, turnId: string): Promise<void> {
    await this.#http.json("DELETE", chatPath(id, `/queue/${encodeURIComponent(turnId)}`));
  }

  /** Resolves once the chat and its files have arrived. */
  move(id: string, request: MoveRequest): Promise<ChatDetail> {
    return this.#http.json("POST", chatPath(id, "/move"), request);
  }

  /** What moves have replaced in the user's directories on a worker, or on the source. */
  async saves({ worker }: { worker?: string } = {}): Promise<Save[]> {
    return (await this.#http.json<{ saves: Save[] }>("GET", `saves${queryOf({ worker })}`)).saves;
  }

  /** In its own directory if nobody has worked there since, and otherwise in a new one, or `into`. */
  recover(saveId: string, where: { worker?: string; into?: string } = {}): Promise<Recovered> {
    return this.#http.json("POST", `${savePath(saveId)}/recover`, where);
  }

  async discardSave(saveId: string, { worker }: { worker?: string } = {}): Promise<void> {
    await this.#http.json("DELETE", savePath(saveId) + queryOf({ worker }));
  }

  changes(id: string, query: ChangesQuery = {}, signal?: AbortSignal): Promise<ChatDiff> {
    return this.#http.json("GET", chatPath(id, `/changes${queryOf(query)}`), undefined, { signal });
  }

  /** A file of the working directory: from the worker, or while that is away from the last checkpoint. */
  async readFile(
    id: string,
    path: string,
  ): Promise<{ from: "worker" | "checkpoint"; bytes: Body }> {
    const { status, body } = await this.#http.request(chatPath(id, `/file${queryOf({ path })}`));
    return { from: status === 203 ? "checkpoint" : "worker", bytes: body };
  }

  async attachment(id: string, attachmentId: string): Promise<Uint8Array<ArrayBuffer>> {
    const path = chatPath(id, `/attachments/${encodeURIComponent(attachmentId)}`);
    const pieces = await Array.fromAsync((await this.#http.request(path)).body);
    return new Uint8Array(await new Blob(pieces as Uint8Array<ArrayBuffer>[]).arrayBuffer());
  }

  async exportChat(id: string): Promise<Body> {
    return (await this.#http.request(chatPath(id, "/export"))).body;
  }

  /** Returns the chat's id. Unless it is `trusted`, the chat can only be read. */
  async importChat(body: Body, { trusted }: { trusted?: boolean } = {}): Promise<string> {
    const path = `imports${queryOf({ trusted })}`;
    return (await this.#http.json<{ id: string }>("POST", path, undefined, { body })).id;
  }

  workspace(): Promise<{ layout: LayoutState; entities: Entity[] }> {
    return this.#http.json("GET", "workspace");
  }

  /** Opens the entity's pane if need be. */
  async selectPane(entityId: string): Promise<void> {
    await this.#http.json("POST", `${panePath(entityId)}/select`);
  }

  async closePane(entityId: string): Promise<void> {
    await this.#http.json("DELETE", panePath(entityId));
  }

  /** Returns the tab's id. */
  async openTab(target: TabTarget, title?: string): Promise<string> {
    return (await this.#http.json<{ id: string }>("POST", "workspace/tabs", { target, title })).id;
  }

  async selectTab(id: string): Promise<void> {
    await this.#http.json("POST", `${tabPath(id)}/select`);
  }

  async closeTab(id: string): Promise<void> {
    await this.#http.json("DELETE", tabPath(id));
  }

  async #stream<T>(path: string, signal: AbortSignal | undefined): Promise<AsyncIterable<T>> {
    const batches = await this.#http.batches<T>(path, { signal });
    return (async function* () {
      for await (const batch of batches) {
        for (const event of batch) {
          signal?.throwIfAborted();
          yield event;
        }
      }
    })();
  }
}
