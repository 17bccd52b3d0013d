import { resolve } from "node:path";
import { type ChatEvent, type Clock, type Json, type Store, systemClock } from "@farhand/core";
import {
  type ChatChange,
  chatExists,
  type ChatQuery,
  type ChatRecord,
  checkCounts,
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
  type StoredRecord,
  toChatPage,
  toChatRecord,
  toChatScan,
  toFileList,
  toRecordList,
  toVersionedRecord,
  type VersionedRecord,
} from "@farhand/core/store";
import { Listeners } from "@farhand/core/support";
import { ChatTable } from "./chat-table.ts";
import { Connection, type ConnectionOptions } from "./connection.ts";
import { FileTables } from "./file-tables.ts";
import { instanceIdOf } from "./instance.ts";

export interface SqliteStoreOptions extends ConnectionOptions {
  /** Stamps chats and files, and times leases. */
  clock?: Clock;
}

const selectRecords = "SELECT key, version, value FROM records WHERE collection = ?";

/** A store in one SQLite file, which several processes on one machine may share. */
export class SqliteStore implements Store {
  readonly instanceId: string;
  readonly #sql: Connection;
  readonly #chats: ChatTable;
  readonly #files: FileTables;
  readonly #clock: Clock;
  readonly #watchers = new Listeners<ChatChange>();

  private constructor(connection: Connection, instanceId: string, clock: Clock) {
    this.instanceId = instanceId;
    this.#sql = connection;
    this.#chats = new ChatTable(connection);
    this.#files = new FileTables(connection);
    this.#clock = clock;
  }

  /**
   * Opens the store at `path`, creating it and its directory if need be. Throws `version_mismatch`
   * for a newer format and `invalid_input` for a file that is no store, and changes neither.
   */
  static async open(path: string, options: SqliteStoreOptions = {}): Promise<SqliteStore> {
    if (options.maxBytes !== undefined) checkCounts({ maxBytes: options.maxBytes }, 1);
    const connection = await Connection.open(resolve(path), options);
    try {
      const instanceId = await instanceIdOf(connection, path);
      return new SqliteStore(connection, instanceId, options.clock ?? systemClock);
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  async createChat(id: string, meta: Json): Promise<ChatRecord> {
    const chat = newChat(id, meta, this.#clock.now());
    await this.#change("written", id, () => {
      if (this.#chats.find(id)) throw chatExists(id);
      this.#chats.insert(chat);
    });
    return toChatRecord(chat);
  }

  getChat(id: string): Promise<ChatRecord | undefined> {
    return this.#sql.read(() => {
      const chat = this.#chats.find(id);
      return chat && toChatRecord(this.#chats.withMeta(chat));
    });
  }

  async listChats(query: ChatQuery): Promise<{ chats: ChatRecord[]; next?: string }> {
    const scan = toChatScan(query);
    return toChatPage(scan, await this.#sql.read(() => this.#chats.scan(scan)));
  }

  deleteChat(id: string, epoch: number): Promise<void> {
    return this.#change("deleted", id, () => {
      const chat = this.#chats.require(id);
      checkEpoch(chat, epoch);
      this.#chats.delete(chat.key);
    });
  }

  async watchChats(listener: (change: ChatChange) => void): Promise<Disposable> {
    const watching = new DisposableStack();
    watching.use(await this.#sql.watchOthers(() => listener({ kind: "unknown" })));
    watching.use(this.#watchers.add(listener));
    return watching;
  }

  acquireLease(id: string, owner: string, ttlMs: number, replaces?: string): Promise<ChatRecord> {
    return this.#change("lease", id, () => {
      const chat = this.#chats.require(id);
      const lease = grantLease(chat, { owner, ttlMs, replaces }, this.#clock.now());
      this.#chats.setLease(chat.key, lease);
      return toChatRecord(this.#chats.withMeta({ ...chat, lease }));
    });
  }

  renewLeases(owner: string, ttlMs: number): Promise<string[]> {
    return this.#sql.write(() =>
      this.#chats.renewLeases(owner, leaseExpiry(this.#clock.now(), ttlMs)),
    );
  }

  releaseLease(id: string, epoch: number): Promise<void> {
    return this.#change("lease", id, () => {
      const chat = this.#chats.find(id);
      if (chat?.lease.epoch === epoch) this.#chats.setLease(chat.key, freeLease(epoch));
    });
  }

  async commit(id: string, commit: Commit): Promise<void> {
    const prepared = prepareCommit(commit);
    await this.#change("written", id, () => {
      const chat = this.#chats.require(id);
      const entries = this.#files.load(chat.key, prepared.scope);
      const plan = planCommit(chat, prepared, entries, this.#clock.now());
      if (!plan) return;
      this.#chats.advance(chat.key, plan.head, prepared.meta);
      this.#files.apply(chat.key, plan.files);
      for (const { seq, json } of prepared.events) {
        this.#sql.run("INSERT INTO events VALUES (?, ?, ?)", chat.key, seq, json);
      }
    });
  }

  readEvents(id: string, query: EventQuery): Promise<ChatEvent[]> {
    return this.#sql.read(() => {
      const page = new EventPage(query);
      const { key } = this.#chats.require(id);
      const sql = "SELECT json FROM events WHERE chat = ? AND seq > ? ORDER BY seq";
      for (const { json } of this.#sql.iterate<{ json: string }>(sql, key, page.after)) {
        page.add(json);
        if (page.isFull) break;
      }
      return page.events;
    });
  }

  listFiles(id: string): Promise<FileEntry[]> {
    return this.#sql.read(() => toFileList(this.#files.load(this.#chats.require(id).key, "all")));
  }

  async readFile(id: string, path: string, offset: number, length: number): Promise<Uint8Array> {
    checkRead(path, offset, length);
    return this.#sql.read(() =>
      this.#files.read(this.#chats.require(id).key, path, offset, length),
    );
  }

  async getRecord(collection: string, key: string): Promise<VersionedRecord | undefined> {
    const record = await this.#sql.read(() => this.#findRecord(collection, key));
    return record && toVersionedRecord(record);
  }

  async listRecords(collection: string): Promise<VersionedRecord[]> {
    checkNames({ collection });
    return this.#sql.read(() => toRecordList(this.#sql.all(selectRecords, collection)));
  }

  async putRecord(collection: string, key: string, value: Json, version: number): Promise<number> {
    const text = encodeValue(value);
    await this.#sql.write(() => {
      checkVersion(key, this.#findRecord(collection, key), version);
      this.#sql.run("REPLACE INTO records VALUES (?, ?, ?, ?)", collection, key, version + 1, text);
    });
    return version + 1;
  }

  deleteRecord(collection: string, key: string, version: number): Promise<void> {
    return this.#sql.write(() => {
      checkVersion(key, this.#findRecord(collection, key), version);
      this.#sql.run("DELETE FROM records WHERE collection = ? AND key = ?", collection, key);
    });
  }

  async close(): Promise<void> {
    this.#sql.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #change<T>(kind: "written" | "lease" | "deleted", id: string, task: () => T): Promise<T> {
    const result = await this.#sql.write(task);
    this.#watchers.tell({ kind, id });
    return result;
  }

  #findRecord(collection: string, key: string): StoredRecord | undefined {
    checkNames({ collection, key });
    return this.#sql.get(`${selectRecords} AND key = ?`, collection, key);
  }
}
