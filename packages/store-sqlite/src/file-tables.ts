import {
  fileNotFound,
  type FilePlan,
  FileRead,
  type FileScope,
  pathsBelow,
  type StoredEntry,
} from "@farhand/core/store";
import type { Connection } from "./connection.ts";

// The `entries` and `chunks` tables. `chat` is a chat's key.

interface ChunkRow {
  position: number;
  data: Uint8Array;
}

const selectEntries = "SELECT path, kind, size, modifiedAt, inode FROM entries WHERE chat = ?";
const chunkRun = "FROM chunks WHERE chat = ? AND inode = ? AND position >= ? AND position < ?";

export function loadEntries(sql: Connection, chat: number, scope: FileScope): StoredEntry[] {
  if (scope === "all") return sql.all(selectEntries, chat);
  const below = `${selectEntries} AND path > ? AND path < ?`;
  const entries = [
    ...scope.paths.flatMap((path) => entryAt(sql, chat, path) ?? []),
    ...scope.directories.flatMap((directory) =>
      sql.all<StoredEntry>(below, chat, ...pathsBelow(directory)),
    ),
  ];
  return [...new Map(entries.map((entry) => [entry.path, entry])).values()];
}

export function applyPlan(sql: Connection, chat: number, plan: FilePlan): void {
  for (const path of plan.removedPaths) {
    sql.run("DELETE FROM entries WHERE chat = ? AND path = ?", chat, path);
  }
  for (const { path, kind, size, modifiedAt, inode } of plan.entries) {
    const put = "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?)";
    sql.run(put, chat, path, kind, size, modifiedAt, inode);
  }
  for (const { inode, first, end } of plan.removedChunks) {
    sql.run(`DELETE ${chunkRun}`, chat, inode, first, end);
  }
  for (const edit of plan.chunks) {
    const { inode, index } = edit;
    const [stored] = edit.needsStored ? chunksOf(sql, chat, inode, index, index + 1) : [];
    const put = `INSERT INTO chunks VALUES (?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET data = excluded.data`;
    sql.run(put, chat, inode, index, edit.apply(stored?.data));
  }
}

export function readRange(
  sql: Connection,
  chat: number,
  path: string,
  offset: number,
  length: number,
) {
  const file = entryAt(sql, chat, path);
  if (file?.kind !== "file") throw fileNotFound(path);
  const read = new FileRead(file, offset, length);
  for (const { position, data } of chunksOf(sql, chat, file.inode, read.first, read.end)) {
    read.add(position, data);
  }
  return read.bytes;
}

function entryAt(sql: Connection, chat: number, path: string): StoredEntry | undefined {
  return sql.get(`${selectEntries} AND path = ?`, chat, path);
}

function chunksOf(sql: Connection, chat: number, inode: number, first: number, end: number) {
  return sql.iterate<ChunkRow>(`SELECT position, data ${chunkRun}`, chat, inode, first, end);
}
