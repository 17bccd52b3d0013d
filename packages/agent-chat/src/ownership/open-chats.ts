import type { Clock } from "@farhand/core";
import type { AgentChat } from "../agent-chat.ts";
import type { ChatSettings } from "../config/options.ts";
import { noSuchChat } from "../log/state.ts";

interface Entry {
  ready: Promise<AgentChat>;
  /** Set as soon as it has its lease, which is before it is ready. */
  chat?: AgentChat;
  /** Whether its first caller gave settings, which may be why it fails to open. */
  hasSettings: boolean;
  users: number;
  usedAt: number;
}

/** How long, and how many, unused chats and idle sessions are kept ready. */
const kept = { ms: 5 * 60_000, count: 100 };

/** The chats that one source has open. Each is opened once, however many callers want it. */
export class OpenChats {
  readonly #entries = new Map<string, Entry>();
  readonly #barred = new Set<string>();
  readonly #acquire: (id: string) => Promise<AgentChat>;
  readonly #onOpen: (id: string) => void;
  readonly #clock: Clock;

  /** `onOpen` is called once `get` finds the chat, which is before it takes up any work. */
  constructor(
    acquire: (id: string) => Promise<AgentChat>,
    onOpen: (id: string) => void,
    clock: Clock,
  ) {
    this.#onOpen = onOpen;
    this.#acquire = acquire;
    this.#clock = clock;
  }

  get size(): number {
    return this.#entries.size;
  }

  get(id: string): AgentChat | undefined {
    return this.#entries.get(id)?.chat;
  }

  all(): AgentChat[] {
    return [...this.#entries.values()].flatMap(({ chat }) => chat ?? []);
  }

  /** The chat counts as in use until the result is disposed of. */
  async borrow(id: string, settings?: ChatSettings): Promise<{ chat: AgentChat } & Disposable> {
    if (this.#barred.has(id)) throw noSuchChat(id);
    const existing = this.#entries.get(id);
    const entry = existing ?? this.#open(id, settings);
    const giveBack = () => {
      entry.users--;
      entry.usedAt = this.#clock.now();
    };
    entry.users++;
    try {
      const chat = await (existing?.hasSettings ? entry.ready.catch(() => undefined) : entry.ready);
      if (!chat || (existing && chat.isClosing)) {
        await this.#evictWhenClosed(id, entry);
        return await this.borrow(id, settings);
      }
      if (existing && settings) await chat.update(settings);
      return { chat, [Symbol.dispose]: giveBack };
    } catch (error) {
      giveBack();
      throw error;
    }
  }

  /** Closes a chat, and lets nobody open it until `work` is done. */
  async whileClosed<T>(id: string, work: () => Promise<T>): Promise<T> {
    this.#barred.add(id);
    try {
      await (await this.#entries.get(id)?.ready.catch(() => undefined))?.close();
      return await work();
    } finally {
      this.#barred.delete(id);
    }
  }

  /** Closes the chats that nobody uses, and the idle sessions of those that somebody holds. */
  async trim(): Promise<void> {
    const open = [...this.#entries.values()].flatMap(({ chat, users, usedAt }) =>
      chat && !chat.busy ? { chat, users, usedAt } : [],
    );
    // One that waits for a checkpoint would only be taken up again.
    const unused = open.filter(({ chat, users }) => users === 0 && !chat.owesCheckpoint);
    const idle = open.flatMap(({ chat }) =>
      chat.idleSince === undefined ? [] : { chat, usedAt: chat.idleSince },
    );
    await Promise.allSettled([
      ...this.#stale(idle).map((chat) => chat.rest()),
      ...this.#stale(unused).map((chat) => chat.close()),
    ]);
  }

  async closeAll(): Promise<void> {
    const close = async ({ chat, ready }: Entry) =>
      (chat ?? (await ready.catch(() => undefined)))?.close();
    await Promise.all([...this.#entries.values()].map(close));
  }

  #stale(chats: { chat: AgentChat; usedAt: number }[]): AgentChat[] {
    const now = this.#clock.now();
    return chats
      .sort((a, b) => b.usedAt - a.usedAt)
      .flatMap(({ chat, usedAt }, rank) =>
        rank >= kept.count || now - usedAt > kept.ms ? chat : [],
      );
  }

  #open(id: string, settings?: ChatSettings): Entry {
    const load = async () => {
      const chat = (entry.chat = await this.#acquire(id));
      chat.closed.addEventListener("abort", () => void this.#evictWhenClosed(id, entry));
      this.#onOpen(id);
      await chat.update(settings ?? {});
      return chat;
    };
    const failed = async (error: unknown) => {
      await this.#evictWhenClosed(id, entry);
      throw error;
    };
    const ready = Promise.resolve().then(load).catch(failed);
    const entry: Entry = { ready, hasSettings: settings !== undefined, users: 0, usedAt: 0 };
    this.#entries.set(id, entry);
    return entry;
  }

  async #evictWhenClosed(id: string, entry: Entry): Promise<void> {
    await entry.chat?.close();
    if (this.#entries.get(id) === entry) this.#entries.delete(id);
  }
}
