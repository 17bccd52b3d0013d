import type { ChatEvent } from "../chat/chat-event.ts";
import type { FileChange, FileEntry } from "./file-change.ts";
import type { Json } from "../support/json.ts";

/** Who may write a chat. A commit is checked against `epoch` alone; time only frees the lease. */
export interface Lease {
  /** Null when the chat is free. */
  owner: string | null;
  /** The owner epoch: 0 for a new chat, and one more each time the lease is taken. */
  epoch: number;
  expiresAt: number;
}

export interface ChatRecord {
  id: string;
  createdAt: number;
  updatedAt: number;
  /** The number of the last event; 0 when there is none. */
  lastSeq: number;
  /** The id of the last commit; null before the first. */
  lastCommitId: string | null;
  /** Whether the chat has unfinished work, which a source takes up when it starts. */
  active: boolean;
  /** The owner's own notes. Keep them under 1 MiB. */
  meta: Json;
  lease: Lease;
}

/** Everything in it is stored, or nothing is. What it leaves out stays as it was. */
export interface Commit {
  /** Repeating the chat's last commit succeeds and changes nothing, so a retry is safe. */
  id: string;
  epoch: number;
  /** Numbered from the chat's `lastSeq + 1`, with no gap. */
  events?: readonly ChatEvent[];
  files?: readonly FileChange[];
  meta?: Json;
  active?: boolean;
}

export interface ChatQuery {
  limit: number;
  /** The `next` of the page before. */
  cursor?: string;
  /** Only chats with this value of `active`. */
  active?: boolean;
}

export interface EventQuery {
  /** Only events with a higher number. Default 0. */
  after?: number;
  limit: number;
}

/** Says what to read again. It may come late, or for a change that has been read already. */
export type ChatChange =
  /** `written`: created, or committed to. `lease`: taken or freed, but not merely renewed. */
  | { kind: "written" | "lease" | "deleted"; id: string }
  /** Any chat may have changed in any way. */
  | { kind: "unknown" };

export interface VersionedRecord {
  key: string;
  /** 1 when created, and one more with each change. */
  version: number;
  value: Json;
}

/** Small values beside the chats, such as pairings, changed by compare-and-set. */
export interface RecordStore {
  getRecord(collection: string, key: string): Promise<VersionedRecord | undefined>;
  /** Sorted by key. */
  listRecords(collection: string): Promise<VersionedRecord[]>;
  /** Returns the new version. Throws `conflict` unless the record is at `version` (0: absent). */
  putRecord(collection: string, key: string, value: Json, version: number): Promise<number>;
  /** Throws `conflict` unless the record is at `version`. */
  deleteRecord(collection: string, key: string, version: number): Promise<void>;
}

/**
 * Where chats are kept. A write that has resolved is durable. A method throws `store_unavailable`
 * when trying again may help, and a write that failed so may or may not have been applied.
 * Methods that name a chat throw `not_found` if there is none, unless they say otherwise.
 */
export interface Store extends RecordStore, AsyncDisposable {
  /**
   * Tells this store from its copies, so that a worker lets none of them take a running turn over.
   * It stays the same when the store is moved or restored. Absent if the store cannot tell.
   */
  readonly instanceId?: string;

  /** Creates a free, inactive, empty chat. Throws `already_exists`. */
  createChat(id: string, meta: Json): Promise<ChatRecord>;
  /** Undefined if there is no such chat. */
  getChat(id: string): Promise<ChatRecord | undefined>;
  /** Most recently updated first. `next` is absent on the last page. */
  listChats(query: ChatQuery): Promise<{ chats: ChatRecord[]; next?: string }>;
  /** Removes the chat with its events and files. Throws `fenced` for a stale epoch. */
  deleteChat(id: string, epoch: number): Promise<void>;
  /**
   * From when it resolves, tells `listener` of every change to a chat, whichever process made it,
   * once that change can be read. It outlasts an outage. `listener` must not throw.
   */
  watchChats(listener: (change: ChatChange) => void): Promise<Disposable>;

  /**
   * Takes the lease and raises the epoch. Throws `conflict` while another owner's lease has not
   * expired, unless that owner is `replaces`, which the caller knows to be dead.
   */
  acquireLease(id: string, owner: string, ttlMs: number, replaces?: string): Promise<ChatRecord>;
  /** Extends every lease that `owner` holds, and returns the ids of those chats. */
  renewLeases(owner: string, ttlMs: number): Promise<string[]>;
  /** Frees the lease. Does nothing if the epoch has moved on or the chat is gone. */
  releaseLease(id: string, epoch: number): Promise<void>;

  /**
   * Throws `fenced` unless `commit.epoch` is the lease's, `conflict` if the events do not follow
   * the log, and `invalid_input` or `limit_exceeded` for a file change that cannot apply.
   */
  commit(id: string, commit: Commit): Promise<void>;

  /**
   * In order. To bound memory, a page ends early once it holds 4 MiB, so only an empty page
   * means that the log has ended.
   */
  readEvents(id: string, query: EventQuery): Promise<ChatEvent[]>;

  /** Every file and directory, each directory before what it holds. */
  listFiles(id: string): Promise<FileEntry[]>;
  /** Up to `length` bytes: fewer only at the end of the file. Throws `not_found`. */
  readFile(id: string, path: string, offset: number, length: number): Promise<Uint8Array>;

  close(): Promise<void>;
}
