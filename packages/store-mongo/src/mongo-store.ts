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
  toChatPage,
  toChatRecord,
  toChatScan,
  toFileList,
  toRecordList,
  toVersionedRecord,
  type VersionedRecord,
} from "@farhand/core/store";
import { Serial } from "@farhand/core/support";
import { ObjectId } from "mongodb";
import * as chats from "./chat-documents.ts";
import { watchChats } from "./chat-watch.ts";
import { Connection, type Transaction } from "./connection.ts";
import { eventWrites, fillPage } from "./event-documents.ts";
import { batchSize, fileWrites, joinEntries, readRange } from "./file-documents.ts";
import { sweepTrash } from "./trash.ts";

export interface MongoStoreOptions {
  /** Stamps chats and files, and times leases. By default the server's clock times them. */
  clock?: Clock;
}

/** A store in one database of a MongoDB replica set. */
export class MongoStore implements Store {
  readonly #mongo: Connection;
  readonly #clock: Clock | undefined;
  readonly #sweeps = new Serial();

  private constructor(connection: Connection, clock: Clock | undefined) {
    this.#mongo = connection;
    this.#clock = clock;
  }

  /**
   * Opens the store in the URL's database (default `farhand`), creating it if need be. Throws
   * `unsupported` for a standalone server, and `version_mismatch` for a newer format.
   */
  static async open(url: string, options: MongoStoreOptions = {}): Promise<MongoStore> {
    const store = new MongoStore(await Connection.open(url), options.clock);
    void store.#emptyTrash();
    return store;
  }

  async createChat(id: string, meta: Json): Promise<ChatRecord> {
    const chat = newChat(id, meta, this.#now());
    await this.#mongo.transact(async (tx) => {
      if (await chats.find(tx, id)) throw chatExists(id);
      const { id: _id, ...rest } = chat;
      await tx.chats.insertOne({ _id, key: new ObjectId(), ...rest }, { session: tx.session });
    });
    return toChatRecord(chat);
  }

  async getChat(id: string): Promise<ChatRecord | undefined> {
    const chat = await this.#mongo.transact((tx) => chats.find(tx, id));
    return chat && toChatRecord(chat);
  }

  async listChats(query: ChatQuery): Promise<{ chats: ChatRecord[]; next?: string }> {
    const scan = toChatScan(query);
    const found = await this.#mongo.transact((tx) => chats.scan(tx, scan));
    return toChatPage(scan, found);
  }

  async deleteChat(id: string, epoch: number): Promise<void> {
    await this.#mongo.transact(async (tx) => {
      const { chat } = await chats.requireHead(tx, id);
      checkEpoch(chat, epoch);
      await tx.chats.deleteOne({ _id: id }, { session: tx.session });
      await tx.trash.insertOne({ _id: chat.key }, { session: tx.session });
    });
    await this.#emptyTrash();
  }

  watchChats(listener: (change: ChatChange) => void): Promise<Disposable> {
    return watchChats(this.#mongo, listener);
  }

  acquireLease(id: string, owner: string, ttlMs: number, replaces?: string): Promise<ChatRecord> {
    return this.#mongo.transact(async (tx) => {
      const chat = await chats.requireTimed(tx, id, this.#clock);
      const lease = grantLease(chat, { owner, ttlMs, replaces }, chat.now);
      await chats.setLease(tx, id, lease);
      return toChatRecord({ ...chat, lease });
    });
  }

  renewLeases(owner: string, ttlMs: number): Promise<string[]> {
    return this.#mongo.call(() =>
      chats.renewLeases(this.#mongo.collections, owner, ttlMs, this.#clock),
    );
  }

  releaseLease(id: string, epoch: number): Promise<void> {
    return this.#mongo.transact(async (tx) => {
      const chat = await chats.find(tx, id);
      if (chat?.lease.epoch === epoch) await chats.setLease(tx, id, freeLease(epoch));
    });
  }

  /** Three round trips: read, write and commit. Changing stored bytes in place adds a fourth. */
  async commit(id: string, commit: Commit): Promise<void> {
    const prepared = prepareCommit(commit);
    await this.#mongo.transact(async (tx) => {
      const { chat, entries } = await chats.requireHead(tx, id, joinEntries(tx, prepared.scope));
      const plan = planCommit(chat, prepared, entries, this.#now());
      if (!plan) return;
      tx.deadline.allow(weigh(prepared, plan.files));
      await this.#mongo.write(tx, [
        chats.headWrite(tx, plan.head, prepared.meta),
        ...eventWrites(tx, chat.key, prepared),
        ...(await fileWrites(tx, chat.key, plan.files)),
      ]);
    });
  }

  readEvents(id: string, query: EventQuery): Promise<ChatEvent[]> {
    return this.#mongo.transact(async (tx) => {
      const page = new EventPage(query);
      const { chat } = await chats.requireHead(tx, id);
      if (page.after < chat.lastSeq) await fillPage(tx, chat.key, page);
      return page.events;
    });
  }

  listFiles(id: string): Promise<FileEntry[]> {
    return this.#mongo.transact(async (tx) => {
      const { chat } = await chats.requireHead(tx, id);
      const entries = tx.entries.find({ chat: chat.key }, { session: tx.session, batchSize });
      return toFileList(await entries.toArray());
    });
  }

  async readFile(id: string, path: string, offset: number, length: number): Promise<Uint8Array> {
    checkRead(path, offset, length);
    return this.#mongo.transact(async (tx) => {
      const { chat } = await chats.requireHead(tx, id);
      return readRange(tx, chat.key, { path, offset, length });
    });
  }

  getRecord(collection: string, key: string): Promise<VersionedRecord | undefined> {
    return this.#mongo.transact(async (tx) => {
      const record = await findRecord(tx, collection, key);
      return record && toVersionedRecord(record);
    });
  }

  listRecords(collection: string): Promise<VersionedRecord[]> {
    return this.#mongo.transact(async ({ records, session }) => {
      checkNames({ collection });
      return toRecordList(await records.find({ collection }, { session }).toArray());
    });
  }

  async putRecord(collection: string, key: string, value: Json, version: number): Promise<number> {
    const record = { collection, key, version: version + 1, value: encodeValue(value) };
    await this.#mongo.transact(async (tx) => {
      checkVersion(key, await findRecord(tx, collection, key), version);
      const { session } = tx;
      await tx.records.replaceOne({ collection, key }, record, { session, upsert: true });
    });
    return record.version;
  }

  deleteRecord(collection: string, key: string, version: number): Promise<void> {
    return this.#mongo.transact(async (tx) => {
      checkVersion(key, await findRecord(tx, collection, key), version);
      await tx.records.deleteOne({ collection, key }, { session: tx.session });
    });
  }

  close(): Promise<void> {
    return this.#mongo.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #now(): number {
    return (this.#clock ?? systemClock).now();
  }

  /** Never throws. After 5 s it resolves and works on; what it fails at is left for next time. */
  async #emptyTrash(): Promise<void> {
    const sweep = () => sweepTrash(this.#mongo.collections);
    await this.#mongo.call(() => this.#sweeps.run(sweep)).catch(() => {});
  }
}

async function findRecord({ records, session }: Transaction, collection: string, key: string) {
  checkNames({ collection, key });
  return (await records.findOne({ collection, key }, { session })) ?? undefined;
}

/** A commit's work for the server, as bytes to move. Touching any document counts as 4 KiB. */
function weigh({ events }: PreparedCommit, files: FilePlan): number {
  let documents = events.length + files.entries.length + files.removedPaths.length;
  for (const { first, end } of files.removedChunks) documents += end - first;
  const eventBytes = events.reduce((sum, { json }) => sum + Buffer.byteLength(json), 0);
  return documents * 4096 + eventBytes + files.chunks.length * chunkBytes;
}
