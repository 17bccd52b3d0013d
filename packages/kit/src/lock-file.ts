import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { FarhandError } from "@farhand/core";

const busy = 5;

/**
 * Throws `conflict` with `message` if another holder has `path`. SQLite is Node's only way to a lock
 * that the operating system keeps, and so frees when its process is killed.
 */
export function lockFile(path: string, message: string): Disposable {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const database = new DatabaseSync(path);
  try {
    database.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return database;
  } catch (cause) {
    database.close();
    if ((cause as { errcode?: number }).errcode !== busy) throw cause;
    throw new FarhandError("conflict", message, { cause });
  }
}
