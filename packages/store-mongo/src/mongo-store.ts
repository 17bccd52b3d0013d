import { type ChatEvent, type Clock, type Json, type Store, systemClock } from "@farhand/core";
import {
  type ChatChange,
  chatExists,
  type ChatQuery,
  type ChatRecord,
  checkEpoch,
  checkNames,
  checkRead,
  checkVersion,
  chunkBytes,
  type Commit,
  encodeValue,
  EventPage,
  type EventQuery,
  type FileEntry,
  type FilePlan,
  freeLease,
  grantLease,
  newChat,
  planCommit,
  prepareCommit,
  type PreparedCommit,
  type StoredRecord,
  toChatPage,
  toChatRecord,
  toChatScan,
  toFileList,
  toRecordList,
  toVersionedRecord,
  type VersionedRecord,
} from "@farhand/core/store";
import { ChatDocuments } from "./chat-documents.ts";
import { watchChats } from "./chat-watch.ts";
import { Connection, type Transaction } from "./connection.ts";
import { EventDocuments } from "./event-documents.ts";
import { FileDocuments } from "./file-documents.ts";
import type { Collections } from "./format.ts";
import { Trash } from "./trash.ts";

export interface MongoStoreOptions {
  /** Stamps chats and files, and times leases. By default the server's clock times them. */
  clock?: Clock;
}

/** A store in one database of a MongoDB replica set. */
export class MongoStore implements Store {
  readonly #mongo: Connection;
  readonly #chats: ChatDocuments;
  readonly #events: EventDocuments;
  readonly #files: FileDocuments;
  readonly #records: Collections["records"];
  readonly #trash: Trash;
  readonly #clock: Clock;

  private constructor(connection: Connection, clock: Clock | undefined) {
    const { collections } = connection;
    this.#mongo = connection;
    this.#chats = new ChatDocuments(collections.chats, clock);
    this.#events = new EventDocuments(collections.events);
    this.#files = new FileDocuments(collections);
    this.#records = collections.records;
    this.#trash = new Trash(connection);
    this.#clock = clock ?? systemClock;
  }

  /**
   * Opens the store in the URL's database (default `farhand`), creating it if need be. Throws
   * `unsupported` for a standalone server, and `version_mismatch` for a newer format.
   */
  static async open(url: string, options: MongoStoreOptions = {}): Promise<MongoStore> {
    const store = new MongoStore(await Connection.open(url), options.clock);
    void store.#trash.empty();
    return store;
  }

  async createChat(id: string, meta: Json): Promise<ChatRecord> {
    const chat = newChat(id, meta, this.#clock.now());
    await this.#mongo.transact(async (transaction) => {
      if (await this.#chats.find(transaction, id)) throw chatExists(id);
      await this.#chats.insert(transaction, chat);
    });
    return toChatRecord(chat);
  }

  async getChat(id: string): Promise<ChatRecord | undefined> {
    const chat = await this.#mongo.transact((transaction) => this.#chats.find(transaction, id));
    return chat && toChatRecord(chat);
  }

  async listChats(query: ChatQuery): Promise<{ chats: ChatRecord[]; next?: string }> {
    const scan = toChatScan(query);
    const found = await this.#mongo.transact((transaction) => this.#chats.scan(transaction, scan));
    return toChatPage(scan, found);
  }

  async deleteChat(id: string, epoch: number): Promise<void> {
    await this.#mongo.transact(async (transaction) => {
      const { chat } = await this.#chats.require(transaction, id);
      checkEpoch(chat, epoch);
      await this.#chats.delete(transaction, id);
      await this.#trash.add(transaction, chat.key);
    });
    await this.#trash.empty();
  }

  watchChats(listener: (change: ChatChange) => void): Promise<Disposable> {
    return watchChats(this.#mongo, listener);
  }

  acquireLease(id: string, owner: string, ttlMs: number, replaces?: string): Promise<ChatRecord> {
    return this.#mongo.transact(async (transaction) => {
      const chat = await this.#chats.requireTimed(transaction, id);
      const lease = grantLease(chat, { owner, ttlMs, replaces }, chat.now);
      await this.#chats.setLease(transaction, id, lease);
      return toChatRecord({ ...chat, lease });
    });
  }

  renewLeases(owner: string, ttlMs: number): Promise<string[]> {
    return this.#mongo.call(() => this.#chats.renewLeases(owner, ttlMs));
  }

  releaseLease(id: string, epoch: number): Promise<void> {
    return this.#mongo.transact(async (transaction) => {
      const chat = await this.#chats.find(transaction, id);
      if (chat?.lease.epoch === epoch)
        await this.#chats.setLease(transaction, id, freeLease(epoch));
    });
  }

  /** Three round trips: read, write and commit. Changing stored bytes in place adds a fourth. */
  async commit(id: string, commit: Commit): Promise<void> {
    const prepared = prepareCommit(commit);
    await this.#mongo.transact(async (transaction) => {
      const join = this.#files.join(prepared.scope);
      const { chat, entries } = await this.#chats.require(transaction, id, join);
      const plan = planCommit(chat, prepared, entries, this.#clock.now());
      if (!plan) return;
      transaction.deadline.allow(weigh(prepared, plan.files));
      await this.#mongo.write(transaction, [
        this.#chats.toAdvance(plan.head, prepared.meta),
        ...this.#events.toWrites(chat.key, prepared.events),
        ...(await this.#files.toWrites(transaction, chat.key, plan.files)),
      ]);
    });
  }

  readEvents(id: string, query: EventQuery): Promise<ChatEvent[]> {
    return this.#mongo.transact(async (transaction) => {
      const page = new EventPage(query);
      const { chat } = await this.#chats.require(transaction, id);
      if (page.after < chat.lastSeq) await this.#events.fill(transaction, chat.key, page);
      return page.events;
    });
  }

  listFiles(id: string): Promise<FileEntry[]> {
    return this.#mongo.transact(async (transaction) => {
      const { chat } = await this.#chats.require(transaction, id);
      return toFileList(await this.#files.list(transaction, chat.key));
    });
  }

  async readFile(id: string, path: string, offset: number, length: number): Promise<Uint8Array> {
    checkRead(path, offset, length);
    return this.#mongo.transact(async (transaction) => {
      const { chat } = await this.#chats.require(transaction, id);
      return this.#files.read(transaction, chat.key, { path, offset, length });
    });
  }

  getRecord(collection: string, key: string): Promise<VersionedRecord | undefined> {
    return this.#mongo.transact(async (transaction) => {
      const record = await this.#findRecord(transaction, collection, key);
      return record && toVersionedRecord(record);
    });
  }

  listRecords(collection: string): Promise<VersionedRecord[]> {
    return this.#mongo.transact(async ({ session }) => {
      checkNames({ collection });
      return toRecordList(await this.#records.find({ collection }, { session }).toArray());
    });
  }

  async putRecord(collection: string, key: string, value: Json, version: number): Promise<number> {
    const record = { collection, key, version: version + 1, value: encodeValue(value) };
    await this.#mongo.transact(async (transaction) => {
      checkVersion(key, await this.#findRecord(transaction, collection, key), version);
      const { session } = transaction;
      await this.#records.replaceOne({ collection, key }, record, { session, upsert: true });
    });
    return record.version;
  }

  deleteRecord(collection: string, key: string, version: number): Promise<void> {
    return this.#mongo.transact(async (transaction) => {
      checkVersion(key, await this.#findRecord(transaction, collection, key), version);
      await this.#records.deleteOne({ collection, key }, { session: transaction.session });
    });
  }

  close(): Promise<void> {
    return this.#mongo.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #findRecord(
    { session }: Transaction,
    collection: string,
    key: string,
  ): Promise<StoredRecord | undefined> {
    checkNames({ collection, key });
    return (await this.#records.findOne({ collection, key }, { session })) ?? undefined;
  }
}

/** A commit's work for the server, as bytes to move. Touching any document counts as 4 KiB. */
function weigh({ events }: PreparedCommit, files: FilePlan): number {
  let documents = events.length + files.entries.length + files.removedPaths.length;
  for (const { first, end } of files.removedChunks) documents += end - first;
  const eventBytes = events.reduce((sum, { json }) => sum + Buffer.byteLength(json), 0);
  return documents * 4096 + eventBytes + files.chunks.length * chunkBytes;
}
