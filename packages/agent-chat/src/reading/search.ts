import { setImmediate } from "node:timers/promises";
import type { ChatFilter, ChatSummary, Store } from "@farhand/core";
import {
  type ChatPage,
  latestFirst,
  matchesChat,
  searchTextOf,
  searchWordsOf,
} from "@farhand/core/api";
import { type ChatPosition, type ChatRecord, toChatCursor, toChatScan } from "@farhand/core/store";
import { Serial } from "@farhand/core/support";
import type { ChatChanges } from "./store-changes.ts";

interface Entry extends ChatPosition {
  text: string;
  status: ChatSummary["status"];
}

const scanPage = 500;
/** With more changed chats than this, reading the head of the list is quicker than reading each. */
const maxChanged = 1000;
/** A commit can become visible after one that is stamped later. */
const overlapMs = 2000;

/**
 * Finds chats by words and status. The first search reads every chat into an index in memory, and
 * later ones only those that have changed. What the index suggests is checked against the store.
 */
export class ChatSearch {
  readonly #store: Store;
  readonly #changes: ChatChanges;
  readonly #summaryOf: (record: ChatRecord | undefined) => ChatSummary | undefined;
  readonly #waiting: () => string[];
  readonly #entries = new Map<string, Entry>();
  readonly #changed = new Set<string>();
  readonly #serial = new Serial();
  #isListening = false;
  #needsScan = true;
  /** The time of the latest chat when the list was last read. */
  #scannedTo = -Infinity;

  constructor(
    store: Store,
    changes: ChatChanges,
    summaryOf: (record: ChatRecord | undefined) => ChatSummary | undefined,
    waiting: () => string[],
  ) {
    this.#waiting = waiting;
    this.#store = store;
    this.#changes = changes;
    this.#summaryOf = summaryOf;
  }

  async find(query: ChatFilter & { limit: number; cursor?: string }): Promise<ChatPage> {
    const { after } = toChatScan(query);
    const entries = await this.#entriesFor(query);
    const words = searchWordsOf(query.search);
    const status = query.status === "waiting" ? "running" : query.status;
    const candidates: Entry[] = [];
    for (const entry of entries) {
      if (status && entry.status !== status) continue;
      if (entry.id === after.id || latestFirst(after, entry) > 0) continue;
      if (words.every((word) => entry.text.includes(word))) candidates.push(entry);
    }
    const chats: ChatSummary[] = [];
    let last: Entry | undefined;
    for (const entry of candidates.sort(latestFirst)) {
      const chat = await this.#reread(entry.id);
      if (!chat || !matchesChat(chat, query)) continue;
      if (last && chats.length === query.limit) return { chats, next: toChatCursor(last) };
      chats.push(chat);
      last = entry;
    }
    return { chats };
  }

  async #entriesFor({ status }: ChatFilter): Promise<Iterable<Entry>> {
    if (status !== "waiting") {
      await this.#serial.run(() => this.#catchUp());
      return this.#entries.values();
    }
    // Only open chats wait, so what every page asks first needs no index.
    const ids = this.#waiting();
    for (const id of ids) await this.#reread(id);
    return ids.flatMap((id) => this.#entries.get(id) ?? []);
  }

  async #catchUp(): Promise<void> {
    // For as long as the source is open.
    if (!this.#isListening)
      await this.#changes.listen(undefined, (change) => {
        if (change.kind === "lease" || change.kind === "opened") return;
        if (change.kind !== "unknown" && this.#changed.add(change.id).size <= maxChanged) return;
        this.#needsScan = true;
        this.#changed.clear();
      });
    this.#isListening = true;
    const changed = [...this.#changed];
    const needsScan = this.#needsScan;
    this.#changed.clear();
    this.#needsScan = false;
    try {
      if (needsScan) await this.#scan();
      for (const id of changed) await this.#reread(id);
    } catch (error) {
      this.#needsScan = true;
      throw error;
    }
  }

  async #scan(): Promise<void> {
    let latest: number | undefined;
    let cursor: string | undefined;
    do {
      const { chats, next } = await this.#store.listChats({ limit: scanPage, cursor });
      for (const record of chats) this.#index(record.id, record);
      latest ??= chats[0]?.updatedAt;
      cursor = (chats.at(-1)?.updatedAt ?? 0) < this.#scannedTo - overlapMs ? undefined : next;
      // SQLite answers without ever yielding, and running turns must go on meanwhile.
      await setImmediate();
    } while (cursor);
    this.#scannedTo = latest ?? this.#scannedTo;
  }

  async #reread(id: string): Promise<ChatSummary | undefined> {
    return this.#index(id, await this.#store.getChat(id));
  }

  #index(id: string, record: ChatRecord | undefined): ChatSummary | undefined {
    const chat = this.#summaryOf(record);
    if (chat) {
      const { updatedAt, status } = chat;
      this.#entries.set(id, { id, updatedAt, status, text: searchTextOf(chat) });
    } else this.#entries.delete(id);
    return chat;
  }
}
