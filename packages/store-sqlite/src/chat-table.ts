import {
  type ChatHead,
  chatNotFound,
  type ChatScan,
  checkNames,
  type Lease,
  type StoredChat,
} from "@farhand/core/store";
import type { Connection } from "./connection.ts";

/** `key` is the number by which the other tables refer to the chat. */
export type KeyedHead = ChatHead & { key: number };

interface ChatRow extends Omit<KeyedHead, "active" | "lease" | "files">, Lease {
  active: number;
  fileCount: number;
  nextInode: number;
}

function toHead(row: ChatRow): KeyedHead {
  const { active, owner, epoch, expiresAt, fileCount, nextInode, ...rest } = row;
  return {
    ...rest,
    active: active === 1,
    lease: { owner, epoch, expiresAt },
    files: { count: fileCount, nextInode },
  };
}

/** The `chats` table, with its `metas`. */
export class ChatTable {
  readonly #sql: Connection;

  constructor(connection: Connection) {
    this.#sql = connection;
  }

  find(id: string): KeyedHead | undefined {
    checkNames({ id });
    const row = this.#sql.get<ChatRow>("SELECT * FROM chats WHERE id = ?", id);
    return row && toHead(row);
  }

  require(id: string): KeyedHead {
    const chat = this.find(id);
    if (!chat) throw chatNotFound(id);
    return chat;
  }

  withMeta(chat: KeyedHead): StoredChat {
    const row = this.#sql.get<{ meta: string }>("SELECT meta FROM metas WHERE chat = ?", chat.key);
    if (!row) throw chatNotFound(chat.id);
    return { ...chat, meta: row.meta };
  }

  scan({ after, active, count }: ChatScan): StoredChat[] {
    const rows = this.#sql.all<ChatRow>(
      `SELECT * FROM chats
       WHERE (updatedAt, id) < (?, ?) ${active === undefined ? "" : `AND active = ${Number(active)}`}
       ORDER BY updatedAt DESC, id DESC LIMIT ?`,
      after.updatedAt,
      after.id,
      count,
    );
    return rows.map((row) => this.withMeta(toHead(row)));
  }

  insert({ id, createdAt, updatedAt, lastSeq, lastCommitId, ...chat }: StoredChat): void {
    this.#sql.run(
      "INSERT INTO chats VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      id,
      createdAt,
      updatedAt,
      lastSeq,
      lastCommitId,
      Number(chat.active),
      chat.lease.owner,
      chat.lease.epoch,
      chat.lease.expiresAt,
      chat.files.count,
      chat.files.nextInode,
    );
    this.#sql.run("INSERT INTO metas VALUES (last_insert_rowid(), ?)", chat.meta);
  }

  /** Writes what a commit can change. */
  advance(key: number, head: ChatHead, meta: string | undefined): void {
    this.#sql.run(
      `UPDATE chats
       SET updatedAt = ?, lastSeq = ?, lastCommitId = ?, active = ?, fileCount = ?, nextInode = ?
       WHERE key = ?`,
      head.updatedAt,
      head.lastSeq,
      head.lastCommitId,
      Number(head.active),
      head.files.count,
      head.files.nextInode,
      key,
    );
    if (meta !== undefined) this.#sql.run("UPDATE metas SET meta = ? WHERE chat = ?", meta, key);
  }

  setLease(key: number, { owner, epoch, expiresAt }: Lease): void {
    const sql = "UPDATE chats SET owner = ?, epoch = ?, expiresAt = ? WHERE key = ?";
    this.#sql.run(sql, owner, epoch, expiresAt, key);
  }

  renewLeases(owner: string, expiresAt: number): string[] {
    checkNames({ owner });
    const sql = "UPDATE chats SET expiresAt = ? WHERE owner = ? RETURNING id";
    return this.#sql.all<{ id: string }>(sql, expiresAt, owner).map(({ id }) => id);
  }

  /** The foreign keys take the chat's other rows with it. */
  delete(key: number): void {
    this.#sql.run("DELETE FROM chats WHERE key = ?", key);
  }
}
