import {
  fileNotFound,
  type FilePlan,
  FileRead,
  type FileScope,
  pathsBelow,
  type StoredEntry,
} from "@farhand/core/store";
import type { Connection } from "./connection.ts";

interface ChunkRow {
  position: number;
  data: Uint8Array;
}

const selectEntries = "SELECT path, kind, size, modifiedAt, inode FROM entries WHERE chat = ?";
const chunkRun = "FROM chunks WHERE chat = ? AND inode = ? AND position >= ? AND position < ?";

/** The `entries` and `chunks` tables. `chat` is a chat's key. */
export class FileTables {
  readonly #sql: Connection;

  constructor(connection: Connection) {
    this.#sql = connection;
  }

  load(chat: number, scope: FileScope): StoredEntry[] {
    if (scope === "all") return this.#sql.all(selectEntries, chat);
    const below = `${selectEntries} AND path > ? AND path < ?`;
    const entries = [
      ...scope.paths.flatMap((path) => this.#entry(chat, path) ?? []),
      ...scope.directories.flatMap((directory) =>
        this.#sql.all<StoredEntry>(below, chat, ...pathsBelow(directory)),
      ),
    ];
    return [...new Map(entries.map((entry) => [entry.path, entry])).values()];
  }

  apply(chat: number, plan: FilePlan): void {
    for (const path of plan.removedPaths) {
      this.#sql.run("DELETE FROM entries WHERE chat = ? AND path = ?", chat, path);
    }
    for (const { path, kind, size, modifiedAt, inode } of plan.entries) {
      const sql = "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?)";
      this.#sql.run(sql, chat, path, kind, size, modifiedAt, inode);
    }
    for (const { inode, first, end } of plan.removedChunks) {
      this.#sql.run(`DELETE ${chunkRun}`, chat, inode, first, end);
    }
    for (const edit of plan.chunks) {
      const { inode, index } = edit;
      const [stored] = edit.needsStored ? this.#chunks(chat, inode, index, index + 1) : [];
      const sql = `INSERT INTO chunks VALUES (?, ?, ?, ?)
                   ON CONFLICT DO UPDATE SET data = excluded.data`;
      this.#sql.run(sql, chat, inode, index, edit.apply(stored?.data));
    }
  }

  read(chat: number, path: string, offset: number, length: number): Uint8Array {
    const file = this.#entry(chat, path);
    if (file?.kind !== "file") throw fileNotFound(path);
    const read = new FileRead(file, offset, length);
    for (const { position, data } of this.#chunks(chat, file.inode, read.first, read.end)) {
      read.add(position, data);
    }
    return read.bytes;
  }

  #entry(chat: number, path: string): StoredEntry | undefined {
    return this.#sql.get(`${selectEntries} AND path = ?`, chat, path);
  }

  #chunks(chat: number, inode: number, first: number, end: number): Iterable<ChunkRow> {
    return this.#sql.iterate(`SELECT position, data ${chunkRun}`, chat, inode, first, end);
  }
}
