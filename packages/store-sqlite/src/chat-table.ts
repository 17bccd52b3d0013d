import {
  type ChatHead,
  chatNotFound,
  type ChatScan,
  checkNames,
  type Lease,
  type StoredChat,
} from "@farhand/core/store";
import type { Connection } from "./connection.ts";

// The `chats` table, with its `metas`.

/** `key` is the number by which the other tables refer to the chat. */
type KeyedHead = ChatHead & { key: number };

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

function toRow({ active, lease, files: { count: fileCount, nextInode }, ...rest }: ChatHead) {
  return { ...rest, ...lease, active: Number(active), fileCount, nextInode };
}

export function find(sql: Connection, id: string): KeyedHead | undefined {
  checkNames({ id });
  const row = sql.get<ChatRow>("SELECT * FROM chats WHERE id = ?", id);
  return row && toHead(row);
}

export function requireHead(sql: Connection, id: string): KeyedHead {
  const chat = find(sql, id);
  if (!chat) throw chatNotFound(id);
  return chat;
}

export function withMeta(sql: Connection, chat: KeyedHead): StoredChat {
  const row = sql.get<{ meta: string }>("SELECT meta FROM metas WHERE chat = ?", chat.key);
  if (!row) throw chatNotFound(chat.id);
  return { ...chat, meta: row.meta };
}

export function scan(sql: Connection, { after, active, count }: ChatScan): StoredChat[] {
  const rows = sql.all<ChatRow>(
    `SELECT * FROM chats
     WHERE (updatedAt, id) < (?, ?) ${active === undefined ? "" : `AND active = ${Number(active)}`}
     ORDER BY updatedAt DESC, id DESC LIMIT ?`,
    after.updatedAt,
    after.id,
    count,
  );
  return rows.map((row) => withMeta(sql, toHead(row)));
}

export function insert(sql: Connection, { meta, ...head }: StoredChat): void {
  const row = `NULL, $id, $createdAt, $updatedAt, $lastSeq, $lastCommitId, $active,
    $owner, $epoch, $expiresAt, $fileCount, $nextInode`;
  sql.run(`INSERT INTO chats VALUES (${row})`, toRow(head));
  sql.run("INSERT INTO metas VALUES (last_insert_rowid(), ?)", meta);
}

/** Writes what a commit can change. */
export function advance(sql: Connection, key: number, head: ChatHead, meta?: string): void {
  const columns = `updatedAt = $updatedAt, lastSeq = $lastSeq, lastCommitId = $lastCommitId,
    active = $active, fileCount = $fileCount, nextInode = $nextInode`;
  sql.run(`UPDATE chats SET ${columns} WHERE key = ?`, toRow(head), key);
  if (meta !== undefined) sql.run("UPDATE metas SET meta = ? WHERE chat = ?", meta, key);
}

export function setLease(sql: Connection, key: number, { owner, epoch, expiresAt }: Lease): void {
  const update = "UPDATE chats SET owner = ?, epoch = ?, expiresAt = ? WHERE key = ?";
  sql.run(update, owner, epoch, expiresAt, key);
}

export function renewLeases(sql: Connection, owner: string, expiresAt: number): string[] {
  checkNames({ owner });
  const update = "UPDATE chats SET expiresAt = ? WHERE owner = ? RETURNING id";
  return sql.all<{ id: string }>(update, expiresAt, owner).map(({ id }) => id);
}
