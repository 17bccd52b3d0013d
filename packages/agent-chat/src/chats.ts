import { setMaxListeners } from "node:events";
import {
  type AgentDefinitionInput,
  type ChatDetail,
  type ChatEvent,
  type ChatRecord,
  type ChatSummary,
  type EventQuery,
  FarhandError,
  hasCode,
  messageOf,
  parseAgentDefinition,
  silentLogger,
  sleep,
  systemClock,
  withoutSecrets,
} from "@farhand/core";
import { AgentChat, type ChatSettings } from "./agent-chat.ts";
import { exportChat, importChat } from "./chat-export.ts";
import { type ChatHost, reach } from "./chat-host.ts";
import { ChatLog, type Entry } from "./chat-log.ts";
import { type ChatSecrets, resolveDefinition, toolsFor } from "./chat-setup.ts";
import {
  chatIdOfKey,
  type ChatState,
  initialState,
  noSuchChat,
  stateOf,
  summarize,
} from "./chat-state.ts";
import { leaseMs, Leases } from "./leases.ts";

type Defaulted = "clock" | "logger" | "connectMs";

export interface ChatsOptions
  extends Omit<ChatHost, Defaulted>, Partial<Pick<ChatHost, Defaulted>> {
  /** Whether to take up turns that a stopped source left open in this store. Default true. */
  resume?: boolean;
}

export type NewChat = ChatSettings & { agent: AgentDefinitionInput };

interface OpenChat {
  chat: Promise<AgentChat>;
  /** How many callers are using it. One that called `open` counts until the chat closes. */
  users: number;
  usedAt: number;
}

/** A chat that nobody is using is closed after this long, or when there are more than this many. */
const unused = { ms: 5 * 60_000, chats: 200 };
const rememberedSecrets = 10_000;
const everyPlacement = Number.MAX_SAFE_INTEGER;

/** The chats in a store, as one source sees them. It keeps their leases and resumes their turns. */
export class Chats implements AsyncDisposable {
  readonly #host: ChatHost;
  readonly #leases: Leases;
  readonly #opening = new Map<string, OpenChat>();
  readonly #open = new Map<string, AgentChat>();
  readonly #secrets = new Map<string, ChatSecrets>();
  readonly #closed = new AbortController();
  readonly #upkeep: Promise<unknown>;

  constructor(options: ChatsOptions) {
    const { clock = systemClock, logger = silentLogger, connectMs = 5000, resume = true } = options;
    this.#host = { ...options, clock, logger, connectMs };
    this.#leases = new Leases(options.store);
    setMaxListeners(0, this.#closed.signal);
    this.#upkeep = Promise.all([
      this.#repeat("renew leases", async () =>
        this.#opening.size > 0 ? this.#leases.renew() : undefined,
      ),
      this.#repeat("close unused chats", () => this.#closeUnused()),
      resume && this.#repeat("resume chats", () => this.#resumeAll()),
    ]);
  }

  /** Checks the agent and reaches its worker first, so that a mistake leaves no empty chat behind. */
  async create(settings: NewChat): Promise<AgentChat> {
    const { tools, onApproval } = settings;
    return this.open(await this.add(settings), { tools, onApproval });
  }

  /** Like `create`, but returns only the id, and leaves the chat closed. */
  async add(settings: NewChat): Promise<string> {
    const { store, clock } = this.#host;
    const { worker = null, cwd = null, origin, variables, tools = [] } = settings;
    const given = parseAgentDefinition(settings.agent);
    const defined = { definition: withoutSecrets(given), origin };
    const secrets = { definition: given, variables };
    toolsFor(given, worker, tools, this.#host);
    await resolveDefinition(defined, secrets, this.#host);
    const closed = this.#closed.signal;
    await reach(this.#host, worker, closed);

    const record = await store.createChat(newChatId(), null);
    const log = new ChatLog(record, initialState(record.id), {
      store,
      clock,
      closed,
      onOutage: () => {},
    });
    const entries: Entry[] = [
      { type: "chat.defined", ...defined },
      { type: "chat.placed", worker, cwd },
    ];
    await log.append(entries, {
      state: { hasOwnTools: tools.length > 0 },
      signal: AbortSignal.abort(),
    });
    Object.assign(this.#secretsOf(record.id), secrets);
    return record.id;
  }

  /** Every caller gets the same object, which stays open until one of them closes it. */
  async open(id: string, settings?: ChatSettings): Promise<AgentChat> {
    return (await this.#enter(id, settings)).chat;
  }

  /** Opens a chat for the length of `work`. It is closed later, once it is idle and unused. */
  async use<T>(
    id: string,
    work: (chat: AgentChat) => T | Promise<T>,
    settings?: ChatSettings,
  ): Promise<T> {
    const { entry, chat } = await this.#enter(id, settings);
    try {
      return await work(chat);
    } finally {
      this.#leave(entry);
    }
  }

  /** Most recently updated first. A page may be short; `next` says whether there are more. */
  async list({ limit = 100, cursor }: { limit?: number; cursor?: string } = {}): Promise<{
    chats: ChatSummary[];
    next?: string;
  }> {
    const { chats, next } = await this.#host.store.listChats({ limit, cursor });
    const summaries = chats.flatMap((record) => {
      const state = stateOf(record);
      return state ? this.#summarize(record, state) : [];
    });
    return { chats: summaries, next };
  }

  async get(id: string): Promise<ChatDetail> {
    const { record, state } = await this.#read(id);
    const [defined] = await this.readEvents(id, { after: state.definitionSeq - 1, limit: 1 });
    if (defined?.type !== "chat.defined") throw noSuchChat(id);
    return { ...this.#summarize(record, state), definition: defined.definition };
  }

  /** One page of the log, without opening the chat. Only an empty page is the last. */
  readEvents(id: string, query: EventQuery): Promise<ChatEvent[]> {
    return this.#host.store.readEvents(id, query);
  }

  /** Stops the chat and deletes it. A worker that is away drops its part when it next connects. */
  async remove(id: string): Promise<void> {
    await (await this.#opening.get(id)?.chat.catch(() => undefined))?.close();
    const { record, state } = await this.#read(id);
    await this.#host.store.deleteChat(id, (await this.#leases.acquire(record)).lease.epoch);
    this.#secrets.delete(id);
    const forget = () =>
      this.#host
        .clientFor(state.worker)
        .forget(state.key, everyPlacement, AbortSignal.timeout(1000));
    await Promise.try(forget).catch(() => {});
  }

  /** The whole chat, session state included, as lines of JSON. */
  async export(id: string): Promise<AsyncIterable<string>> {
    const { record, state } = await this.#read(id);
    return exportChat(this.#host.store, record, state);
  }

  /** Adds an exported chat under its own id, and returns that id. All of it appears, or none. */
  import(bytes: AsyncIterable<Uint8Array>): Promise<string> {
    return importChat(this.#host.store, this.#leases, bytes);
  }

  /** Tells a worker that has just connected which of its chats were moved or deleted meanwhile. */
  async reconcile(worker: string, signal: AbortSignal): Promise<void> {
    const client = this.#host.clientFor(worker);
    await client.info(signal);
    for (const { key, placement = Infinity } of await client.held(signal)) {
      const state = stateOf(await this.#host.store.getChat(chatIdOfKey(key)));
      if (state?.key !== key) await client.forget(key, everyPlacement, signal);
      else if (state.worker !== worker || placement < state.placement) {
        await client.forget(key, state.placement, signal);
      }
    }
  }

  /** Closes every chat. The store belongs to the caller, and stays open. */
  async close(): Promise<void> {
    this.#closed.abort(new FarhandError("closed", "The source was closed."));
    const closeAll = () => Promise.all([...this.#open.values()].map((chat) => chat.close()));
    await closeAll();
    await Promise.allSettled([
      this.#upkeep,
      ...[...this.#opening.values()].map(({ chat }) => chat),
    ]);
    await closeAll();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #read(id: string): Promise<{ record: ChatRecord; state: ChatState }> {
    const record = await this.#host.store.getChat(id);
    const state = stateOf(record);
    if (!record || !state) throw noSuchChat(id);
    return { record, state };
  }

  #summarize(record: ChatRecord, state: ChatState): ChatSummary {
    return { ...summarize(record, state), waiting: this.#open.get(record.id)?.waiting };
  }

  async #enter(id: string, settings?: ChatSettings): Promise<{ entry: OpenChat; chat: AgentChat }> {
    this.#closed.signal.throwIfAborted();
    const existing = this.#opening.get(id);
    const entry = existing ?? { chat: this.#load(id, settings), users: 0, usedAt: 0 };
    this.#opening.set(id, entry);
    entry.users++;
    try {
      const chat = await entry.chat;
      if (existing && chat.closed.aborted) {
        await chat.close();
        this.#evict(id, entry);
        return await this.#enter(id, settings);
      }
      if (existing && settings) await chat.update(settings);
      else if (!existing)
        chat.closed.addEventListener(
          "abort",
          () => void chat.close().then(() => this.#evict(id, entry)),
        );
      return { entry, chat };
    } catch (error) {
      if (existing) this.#leave(entry);
      else this.#evict(id, entry);
      throw error;
    }
  }

  #leave(entry: OpenChat): void {
    entry.users--;
    entry.usedAt = this.#host.clock.now();
  }

  #evict(id: string, entry: OpenChat): void {
    if (this.#opening.get(id) !== entry) return;
    this.#opening.delete(id);
    this.#open.delete(id);
  }

  async #load(id: string, settings: ChatSettings = {}): Promise<AgentChat> {
    const record = await this.#leases.acquire((await this.#read(id)).record);
    const state = stateOf(record);
    if (!state) throw noSuchChat(id);
    const chat = new AgentChat(record, state, this.#host, this.#secretsOf(id));
    this.#open.set(id, chat);
    try {
      await chat.update(settings);
      chat.closed.throwIfAborted();
      return chat;
    } catch (error) {
      await chat.close();
      throw error;
    }
  }

  /** Kept past a chat's close, so that reopening it in this process needs nothing passed again. */
  #secretsOf(id: string): ChatSecrets {
    const secrets = this.#secrets.get(id) ?? {};
    this.#secrets.delete(id);
    this.#secrets.set(id, secrets);
    if (this.#secrets.size > rememberedSecrets)
      this.#secrets.delete(this.#secrets.keys().next().value ?? id);
    return secrets;
  }

  async #resumeAll(): Promise<void> {
    let cursor: string | undefined;
    do {
      const page = await this.#host.store.listChats({ limit: 100, active: true, cursor });
      for (const record of page.chats) {
        if (this.#opening.has(record.id) || stateOf(record)?.hasOwnTools !== false) continue;
        await this.use(record.id, () => {}).catch((error: unknown) => {
          if (!hasCode(error, "conflict", "closed")) this.#warn(`resume chat ${record.id}`, error);
        });
      }
      cursor = page.next;
    } while (cursor);
  }

  async #closeUnused(): Promise<void> {
    const now = this.#host.clock.now();
    const idle = [...this.#opening]
      .flatMap(([id, { users, usedAt }]) => {
        const chat = this.#open.get(id);
        return chat && users === 0 && !chat.busy ? { chat, usedAt } : [];
      })
      .sort((a, b) => b.usedAt - a.usedAt);
    const stale = idle.filter(
      ({ usedAt }, rank) => rank >= unused.chats || now - usedAt > unused.ms,
    );
    await Promise.all(stale.map(({ chat }) => chat.close()));
  }

  async #repeat(what: string, work: () => Promise<void>): Promise<void> {
    const { signal } = this.#closed;
    while (!signal.aborted) {
      await work().catch((error: unknown) => this.#warn(what, error));
      await sleep(this.#host.clock, leaseMs / 5, signal).catch(() => {});
    }
  }

  #warn(what: string, error: unknown): void {
    if (!this.#closed.signal.aborted)
      this.#host.logger.warn(`Could not ${what}.`, { error: messageOf(error) });
  }
}

/** Short enough to type, and 60 random bits. */
function newChatId(): string {
  const alphabet = "0123456789abcdefghjkmnpqrstvwxyz";
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => alphabet[byte % 32]).join(
    "",
  );
}
