import { existsSync, realpathSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { FarhandError, hasCode, messageOf } from "@farhand/core";
import { checkFormat } from "@farhand/core/support";

/** "FRHD", in the header field that SQLite sets aside for telling file types apart. */
const applicationId = 0x46524844;
/** Format 2 has the tables of format 1. Its number keeps out releases that would lose a chat's project. */
const formatVersion = 2;

// A chat's `meta` has a table of its own so that leases and commits do not rewrite it.
const schema = `
  CREATE TABLE chats (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    createdAt REAL NOT NULL,
    updatedAt REAL NOT NULL,
    lastSeq INTEGER NOT NULL,
    lastCommitId TEXT,
    active INTEGER NOT NULL,
    owner TEXT,
    epoch INTEGER NOT NULL,
    expiresAt REAL NOT NULL,
    fileCount INTEGER NOT NULL,
    nextInode INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX chatsByAge ON chats (updatedAt, id);
  CREATE INDEX chatsByActivity ON chats (active, updatedAt, id);
  CREATE INDEX chatsByOwner ON chats (owner) WHERE owner IS NOT NULL;

  CREATE TABLE metas (
    chat INTEGER PRIMARY KEY REFERENCES chats ON DELETE CASCADE,
    meta TEXT NOT NULL
  ) STRICT;

  CREATE TABLE events (
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (chat, seq)
  ) STRICT;

  CREATE TABLE entries (
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    path TEXT NOT NULL,
    kind TEXT NOT NULL,
    size INTEGER NOT NULL,
    modifiedAt REAL NOT NULL,
    inode INTEGER NOT NULL,
    PRIMARY KEY (chat, path)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE chunks (
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    inode INTEGER NOT NULL,
    position INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (chat, inode, position)
  ) STRICT;

  CREATE TABLE records (
    collection TEXT NOT NULL,
    key TEXT NOT NULL,
    version INTEGER NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (collection, key)
  ) STRICT;

  PRAGMA application_id = ${applicationId};
  PRAGMA user_version = ${formatVersion};
`;

export function notAStore(path: string, cause?: unknown): FarhandError {
  return new FarhandError(
    "invalid_input",
    `${path} is not a Farhand store. Name a store, or a path where a new one can be created.`,
    { cause },
  );
}

export function damaged(path: string, cause: unknown): FarhandError {
  const message = `The store at ${path} is damaged. Restore it from a backup. (${messageOf(cause)})`;
  return new FarhandError("internal", message, { cause, reason: "damaged" });
}

/** Tells a blank database from a store of this or an earlier format, and throws for anything else. It writes nothing. */
export function identify(database: DatabaseSync, path: string): "blank" | "earlier" | "store" {
  // One statement, so that it sees another process's new schema whole or not at all.
  const header = database
    .prepare(
      `SELECT application_id AS id, user_version AS version,
         (SELECT count(*) FROM sqlite_schema) AS objects
       FROM pragma_application_id, pragma_user_version`,
    )
    .get();
  if (header?.id === 0 && header.version === 0 && header.objects === 0) return "blank";
  if (header?.id !== applicationId) throw notAStore(path);
  checkFormat(`The store ${path}`, Number(header.version), formatVersion);
  return header.version === formatVersion ? "store" : "earlier";
}

/**
 * Opens a database for a look that changes no file. An ordinary connection, even one that only
 * reads, rewrites the side files, and moves the write-ahead log into the database as it closes.
 */
export function openUntouched(path: string): DatabaseSync {
  const real = realpathSync(path);
  const url = pathToFileURL(real);
  const hasLog = existsSync(`${real}-wal`) && existsSync(`${real}-shm`);
  url.search = hasLog ? "mode=ro&readonly_shm=1" : "immutable=1";
  return new DatabaseSync(url.href, { readOnly: true });
}

/** Call it before the store is properly opened. */
export function refuseLaterFormat(path: string): void {
  try {
    using database = openUntouched(path);
    identify(database, path);
  } catch (error) {
    // This look takes no turn among writers, so any other failure is left for the proper one to find.
    if (hasCode(error, "version_mismatch")) throw error;
  }
}

/** Call it under the write lock: another process may have got there first. */
export function ensureFormat(database: DatabaseSync, path: string): void {
  const found = identify(database, path);
  if (found === "blank") database.exec(schema);
  if (found === "earlier") database.exec(`PRAGMA user_version = ${formatVersion}`);
}
