import { FarhandError } from "@farhand/core";
import type { StoredChat, StoredEntry, StoredRecord } from "@farhand/core/store";
import { checkFormat } from "@farhand/core/support";
import type { Binary, Db, ObjectId } from "mongodb";

/** Format 2 has the collections of format 1. Its number keeps out releases that would lose a chat's project. */
const formatVersion = 2;
/** MongoDB 8.0, the first that writes to several collections in one command. */
const leastWireVersion = 25;

export interface ChatDocument extends Omit<StoredChat, "id"> {
  _id: string;
  /** What the chat's other documents refer to. A chat created again gets a new one. */
  key: ObjectId;
}

/** An event's JSON text is `part` 0 to `parts - 1`, joined. */
export interface EventDocument {
  chat: ObjectId;
  seq: number;
  part: number;
  parts: number;
  json: string;
}

interface EntryDocument extends StoredEntry {
  chat: ObjectId;
}

export interface ChunkDocument {
  chat: ObjectId;
  inode: number;
  index: number;
  /** The chunk is these, joined. An append pushes one, and so has nothing to read first. */
  pieces: Binary[];
}

interface RecordDocument extends StoredRecord {
  collection: string;
}

export function collectionsOf(database: Db) {
  return {
    chats: database.collection<ChatDocument>("chats"),
    events: database.collection<EventDocument>("events"),
    entries: database.collection<EntryDocument>("entries"),
    chunks: database.collection<ChunkDocument>("chunks"),
    records: database.collection<RecordDocument>("records"),
    /** The keys of deleted chats whose documents are still to be removed. */
    trash: database.collection<{ _id: ObjectId }>("trash"),
  };
}
export type Collections = ReturnType<typeof collectionsOf>;

export async function checkServer(database: Db): Promise<void> {
  const hello = await database.command({ hello: 1 });
  if (hello.setName === undefined && hello.msg !== "isdbgrid") {
    throw new FarhandError(
      "unsupported",
      "This MongoDB server is standalone, and Farhand needs transactions. Make it a replica set, " +
        "for which one member is enough: start mongod with `--replSet rs0`, then run " +
        "`rs.initiate()` once in mongosh.",
    );
  }
  if (hello.maxWireVersion < leastWireVersion) {
    throw new FarhandError(
      "unsupported",
      "Farhand needs MongoDB 8.0 or later. Upgrade the server.",
    );
  }
}

/** Creates whatever is missing. Safe to repeat, and to run in several processes at once. */
export async function ensureFormat(database: Db): Promise<void> {
  if ((await identify(database)) !== "store") {
    const update = { $max: { version: formatVersion } };
    await markersOf(database).updateOne({ _id: "format" }, update, { upsert: true });
  }
  const { chats, events, entries, chunks, records, trash } = collectionsOf(database);
  await Promise.all([
    chats.createIndexes([
      { key: { updatedAt: -1, _id: -1 } },
      { key: { active: 1, updatedAt: -1, _id: -1 } },
      { key: { "lease.owner": 1 } },
    ]),
    events.createIndex({ chat: 1, seq: 1, part: 1 }, { unique: true }),
    entries.createIndex({ chat: 1, path: 1 }, { unique: true }),
    chunks.createIndex({ chat: 1, inode: 1, index: 1 }, { unique: true }),
    records.createIndex({ collection: 1, key: 1 }, { unique: true }),
    database.createCollection(trash.collectionName),
  ]);
}

function markersOf(database: Db) {
  return database.collection<{ _id: string; version: number }>("farhand");
}

/** Tells a blank database from a store of this or an earlier format, and throws for anything else. */
export async function identify(database: Db): Promise<"blank" | "earlier" | "store"> {
  // The marker is written before the collections and read after them, so a store that another
  // process is creating never looks like a stranger's database.
  const existing = await database.listCollections({}, { nameOnly: true }).toArray();
  const marker = await markersOf(database).findOne({ _id: "format" });
  const name = database.databaseName;

  if (marker) {
    checkFormat(`The store in database "${name}"`, marker.version, formatVersion);
    return marker.version === formatVersion ? "store" : "earlier";
  }
  const ownNames = Object.keys(collectionsOf(database));
  const taken = existing.find((collection) => ownNames.includes(collection.name));
  if (taken) {
    throw new FarhandError(
      "invalid_input",
      `Database "${name}" is not a Farhand store, and already has a collection "${taken.name}". ` +
        "Name another database in the URL.",
    );
  }
  return "blank";
}
