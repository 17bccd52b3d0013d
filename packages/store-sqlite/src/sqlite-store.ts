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
import * as chats from "./chat-table.ts";
import { Connection, type ConnectionOptions, type Task } from "./connection.ts";
import { applyPlan, loadEntries, readRange } from "./file-tables.ts";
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
  readonly #clock: Clock;
  readonly #watchers = new Listeners<ChatChange>();

  private constructor(connection: Connection, instanceId: string, clock: Clock) {
    this.instanceId = instanceId;
    this.#sql = connection;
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
    await this.#change("written", id, (sql) => {
      if (chats.find(sql, id)) throw chatExists(id);
      chats.insert(sql, chat);
    });
    return toChatRecord(chat);
  }

  getChat(id: string): Promise<ChatRecord | undefined> {
    return this.#sql.read((sql) => {
      const chat = chats.find(sql, id);
      return chat && toChatRecord(chats.withMeta(sql, chat));
    });
  }

  async listChats(query: ChatQuery): Promise<{ chats: ChatRecord[]; next?: string }> {
    const scan = toChatScan(query);
    return toChatPage(scan, await this.#sql.read((sql) => chats.scan(sql, scan)));
  }

  deleteChat(id: string, epoch: number): Promise<void> {
    return this.#change("deleted", id, (sql) => {
      const chat = chats.requireHead(sql, id);
      checkEpoch(chat, epoch);
      // The foreign keys take the chat's other rows with it.
      sql.run("DELETE FROM chats WHERE key = ?", chat.key);
    });
  }

  async watchChats(listener: (change: ChatChange) => void): Promise<Disposable> {
    const watching = new DisposableStack();
    watching.use(await this.#sql.watchOthers(() => listener({ kind: "unknown" })));
    watching.use(this.#watchers.add(listener));
    return watching;
  }

  acquireLease(id: string, owner: string, ttlMs: number, replaces?: string): Promise<ChatRecord> {
    return this.#change("lease", id, (sql) => {
      const chat = chats.requireHead(sql, id);
      const lease = grantLease(chat, { owner, ttlMs, replaces }, this.#clock.now());
      chats.setLease(sql, chat.key, lease);
      return toChatRecord(chats.withMeta(sql, { ...chat, lease }));
    });
  }

  renewLeases(owner: string, ttlMs: number): Promise<string[]> {
    return this.#sql.write((sql) =>
      chats.renewLeases(sql, owner, leaseExpiry(this.#clock.now(), ttlMs)),
    );
  }

  releaseLease(id: string, epoch: number): Promise<void> {
    return this.#change("lease", id, (sql) => {
      const chat = chats.find(sql, id);
      if (chat?.lease.epoch === epoch) chats.setLease(sql, chat.key, freeLease(epoch));
    });
  }

  async commit(id: string, commit: Commit): Promise<void> {
    const prepared = prepareCommit(commit);
    await this.#change("written", id, (sql) => {
      const chat = chats.requireHead(sql, id);
      const entries = loadEntries(sql, chat.key, prepared.scope);
      const plan = planCommit(chat, prepared, entries, this.#clock.now());
      if (!plan) return;
      chats.advance(sql, chat.key, plan.head, prepared.meta);
      applyPlan(sql, chat.key, plan.files);
      for (const { seq, json } of prepared.events) {
        sql.run("INSERT INTO events VALUES (?, ?, ?)", chat.key, seq, json);
      }
    });
  }

  readEvents(id: string, query: EventQuery): Promise<ChatEvent[]> {
    return this.#sql.read((sql) => {
      const page = new EventPage(query);
      const { key } = chats.requireHead(sql, id);
      const select = "SELECT json FROM events WHERE chat = ? AND seq > ? ORDER BY seq";
      for (const { json } of sql.iterate<{ json: string }>(select, key, page.after)) {
        page.add(json);
        if (page.isFull) break;
      }
      return page.events;
    });
  }

  listFiles(id: string): Promise<FileEntry[]> {
    return this.#sql.read((sql) =>
      toFileList(loadEntries(sql, chats.requireHead(sql, id).key, "all")),
    );
  }

  async readFile(id: string, path: string, offset: number, length: number): Promise<Uint8Array> {
    checkRead(path, offset, length);
    return this.#sql.read((sql) =>
      readRange(sql, chats.requireHead(sql, id).key, path, offset, length),
    );
  }

  async getRecord(collection: string, key: string): Promise<VersionedRecord | undefined> {
    const record = await this.#sql.read((sql) => findRecord(sql, collection, key));
    return record && toVersionedRecord(record);
  }

  async listRecords(collection: string): Promise<VersionedRecord[]> {
    checkNames({ collection });
    return this.#sql.read((sql) => toRecordList(sql.all(selectRecords, collection)));
  }

  async putRecord(collection: string, key: string, value: Json, version: number): Promise<number> {
    const text = encodeValue(value);
    await this.#sql.write((sql) => {
      checkVersion(key, findRecord(sql, collection, key), version);
      sql.run("REPLACE INTO records VALUES (?, ?, ?, ?)", collection, key, version + 1, text);
    });
    return version + 1;
  }

  deleteRecord(collection: string, key: string, version: number): Promise<void> {
    return this.#sql.write((sql) => {
      checkVersion(key, findRecord(sql, collection, key), version);
      sql.run("DELETE FROM records WHERE collection = ? AND key = ?", collection, key);
    });
  }

  async close(): Promise<void> {
    this.#sql.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #change<T>(kind: "written" | "lease" | "deleted", id: string, task: Task<T>): Promise<T> {
    const result = await this.#sql.write(task);
    this.#watchers.tell({ kind, id });
    return result;
  }
}

function findRecord(sql: Connection, collection: string, key: string): StoredRecord | undefined {
  checkNames({ collection, key });
  return sql.get(`${selectRecords} AND key = ?`, collection, key);
}
