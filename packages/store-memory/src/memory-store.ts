import { type ChatEvent, type Clock, type Json, type Store, systemClock } from "@farhand/core";
import {
  type ChatChange,
  chatExists,
  chatNotFound,
  type ChatQuery,
  type ChatRecord,
  checkEpoch,
  checkNames,
  checkRead,
  checkVersion,
  type Commit,
  encodeValue,
  EventPage,
  type EventQuery,
  type FileEntry,
  freeLease,
  grantLease,
  leaseExpiry,
  newChat,
  planCommit,
  prepareCommit,
  storeClosed,
  type StoredChat,
  type StoredRecord,
  toChatPage,
  toChatRecord,
  toChatScan,
  toRecordList,
  toVersionedRecord,
  type VersionedRecord,
} from "@farhand/core/store";
import { Listeners } from "@farhand/core/support";
import { ChatOrder } from "./chat-order.ts";
import { MemoryFiles } from "./memory-files.ts";

export interface MemoryStoreOptions {
  /** Stamps chats and files, and times leases. */
  clock?: Clock;
}

interface MemoryChat {
  state: StoredChat;
  /** Event `seq` is at index `seq - 1`, as JSON text. */
  log: string[];
  files: MemoryFiles;
}

/** A store that lasts as long as its process. It shares no value with its callers. */
export class MemoryStore implements Store {
  readonly #clock: Clock;
  readonly #chats = new Map<string, MemoryChat>();
  readonly #order = new ChatOrder();
  readonly #collections = new Map<string, Map<string, StoredRecord>>();
  readonly #watchers = new Listeners<ChatChange>();
  #isClosed = false;

  constructor({ clock = systemClock }: MemoryStoreOptions = {}) {
    this.#clock = clock;
  }

  async createChat(id: string, meta: Json): Promise<ChatRecord> {
    if (this.#find(id)) throw chatExists(id);
    const state = newChat(id, meta, this.#clock.now());
    this.#chats.set(id, { state, log: [], files: new MemoryFiles() });
    this.#order.add(state);
    this.#watchers.tell({ kind: "written", id });
    return toChatRecord(state);
  }

  async getChat(id: string): Promise<ChatRecord | undefined> {
    const chat = this.#find(id);
    return chat && toChatRecord(chat.state);
  }

  async listChats(query: ChatQuery): Promise<{ chats: ChatRecord[]; next?: string }> {
    this.#admit();
    const scan = toChatScan(query);
    return toChatPage(scan, this.#order.scan(scan));
  }

  async deleteChat(id: string, epoch: number): Promise<void> {
    const { state } = this.#require(id);
    checkEpoch(state, epoch);
    this.#order.remove(state);
    this.#chats.delete(id);
    this.#watchers.tell({ kind: "deleted", id });
  }

  async watchChats(listener: (change: ChatChange) => void): Promise<Disposable> {
    this.#admit();
    return this.#watchers.add(listener);
  }

  async acquireLease(
    id: string,
    owner: string,
    ttlMs: number,
    replaces?: string,
  ): Promise<ChatRecord> {
    const { state } = this.#require(id);
    state.lease = grantLease(state, { owner, ttlMs, replaces }, this.#clock.now());
    this.#watchers.tell({ kind: "lease", id });
    return toChatRecord(state);
  }

  async renewLeases(owner: string, ttlMs: number): Promise<string[]> {
    this.#admit({ owner });
    const expiresAt = leaseExpiry(this.#clock.now(), ttlMs);
    const held = [...this.#chats.values()].filter(({ state }) => state.lease.owner === owner);
    for (const { state } of held) state.lease.expiresAt = expiresAt;
    return held.map(({ state }) => state.id);
  }

  async releaseLease(id: string, epoch: number): Promise<void> {
    const chat = this.#find(id);
    if (chat?.state.lease.epoch !== epoch) return;
    chat.state.lease = freeLease(epoch);
    this.#watchers.tell({ kind: "lease", id });
  }

  async commit(id: string, commit: Commit): Promise<void> {
    const prepared = prepareCommit(commit);
    const { state, log, files } = this.#require(id);
    const plan = planCommit(state, prepared, files.load(prepared.scope), this.#clock.now());
    if (!plan) return;
    for (const { json } of prepared.events) log.push(json);
    files.apply(plan.files);
    this.#order.remove(state);
    Object.assign(state, plan.head, { meta: prepared.meta ?? state.meta });
    this.#order.add(state);
    this.#watchers.tell({ kind: "written", id });
  }

  async readEvents(id: string, query: EventQuery): Promise<ChatEvent[]> {
    const page = new EventPage(query);
    for (const json of this.#require(id).log.slice(page.after, page.after + page.limit)) {
      page.add(json);
      if (page.isFull) break;
    }
    return page.events;
  }

  async listFiles(id: string): Promise<FileEntry[]> {
    return this.#require(id).files.list();
  }

  async readFile(id: string, path: string, offset: number, length: number): Promise<Uint8Array> {
    checkRead(path, offset, length);
    return this.#require(id).files.read(path, offset, length);
  }

  async getRecord(collection: string, key: string): Promise<VersionedRecord | undefined> {
    const record = this.#findRecord(collection, key);
    return record && toVersionedRecord(record);
  }

  async listRecords(collection: string): Promise<VersionedRecord[]> {
    this.#admit({ collection });
    return toRecordList(this.#collections.get(collection)?.values() ?? []);
  }

  async putRecord(collection: string, key: string, value: Json, version: number): Promise<number> {
    const record = { key, version: version + 1, value: encodeValue(value) };
    checkVersion(key, this.#findRecord(collection, key), version);
    const records = this.#collections.get(collection) ?? new Map<string, StoredRecord>();
    this.#collections.set(collection, records.set(key, record));
    return record.version;
  }

  async deleteRecord(collection: string, key: string, version: number): Promise<void> {
    checkVersion(key, this.#findRecord(collection, key), version);
    this.#collections.get(collection)?.delete(key);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Refuses what a durable store would, so that code tested on this one runs on those. */
  #admit(names: Record<string, string> = {}): void {
    if (this.#isClosed) throw storeClosed();
    checkNames(names);
  }

  #find(id: string): MemoryChat | undefined {
    this.#admit({ id });
    return this.#chats.get(id);
  }

  #require(id: string): MemoryChat {
    const chat = this.#find(id);
    if (!chat) throw chatNotFound(id);
    return chat;
  }

  #findRecord(collection: string, key: string): StoredRecord | undefined {
    this.#admit({ collection, key });
    return this.#collections.get(collection)?.get(key);
  }
}
