import type { Clock } from "@farhand/core";
import {
  type ChatHead,
  chatNotFound,
  type ChatScan,
  checkNames,
  type Lease,
  leaseExpiry,
  type StoredChat,
  type StoredEntry,
} from "@farhand/core/store";
import { type Document, type Filter, type ObjectId } from "mongodb";
import type { Transaction, Write } from "./connection.ts";
import { batchSize } from "./file-documents.ts";
import type { ChatDocument, Collections } from "./format.ts";

// The `chats` collection.

type HeadDocument = Omit<ChatDocument, "meta">;
type KeyedHead = ChatHead & { key: ObjectId };

function withId<T extends { _id: string }>({ _id, ...rest }: T): Omit<T, "_id"> & { id: string } {
  return { ...rest, id: _id };
}

/** The time, as an expression. It is the server's by default, so that sources' clocks may differ. */
const nowOn = (clock?: Clock): Document => ({ $toDouble: clock?.now() ?? "$$NOW" });

export async function find(
  { chats, session }: Transaction,
  id: string,
): Promise<StoredChat | undefined> {
  checkNames({ id });
  const chat = await chats.findOne({ _id: id }, { session });
  return chat ? withId(chat) : undefined;
}

/** The chat, and the time by which its lease is judged. */
export async function requireTimed({ chats, session }: Transaction, id: string, clock?: Clock) {
  checkNames({ id });
  const pipeline = [{ $match: { _id: id } }, { $set: { now: nowOn(clock) } }];
  const [chat] = await chats
    .aggregate<ChatDocument & { now: number }>(pipeline, { session })
    .toArray();
  if (!chat) throw chatNotFound(id);
  return withId(chat);
}

/** The chat without its meta and, in the same round trip, the entries that `join` adds. */
export async function requireHead(
  { chats, session }: Transaction,
  id: string,
  join: Document[] = [],
): Promise<{ chat: KeyedHead; entries: StoredEntry[] }> {
  checkNames({ id });
  const pipeline = [{ $match: { _id: id } }, { $unset: "meta" }, ...join];
  const rows = await chats
    .aggregate<HeadDocument & { entry?: StoredEntry }>(pipeline, { session, batchSize })
    .toArray();
  if (!rows[0]) throw chatNotFound(id);
  return { chat: withId(rows[0]), entries: rows.flatMap(({ entry }) => entry ?? []) };
}

export async function scan({ chats, session }: Transaction, { after, active, count }: ChatScan) {
  const only = active === undefined ? {} : { active };
  const filter: Filter<ChatDocument> = {
    $or: [
      { ...only, updatedAt: { $lt: after.updatedAt } },
      { ...only, updatedAt: after.updatedAt, _id: { $lt: after.id } },
    ],
  };
  const found = await chats
    .find(filter, { session, sort: { updatedAt: -1, _id: -1 }, limit: count, batchSize })
    .toArray();
  return found.map(withId);
}

/** Writes what a commit can change. Of two commits to one chat, this makes one start again. */
export function headWrite({ chats }: Transaction, head: ChatHead, meta?: string): Write {
  const { id, updatedAt, lastSeq, lastCommitId, active, files } = head;
  const $set = { updatedAt, lastSeq, lastCommitId, active, files, ...(meta && { meta }) };
  const filter: Document = { _id: id };
  return { namespace: chats.namespace, name: "updateOne", filter, update: { $set } };
}

export async function setLease(
  { chats, session }: Transaction,
  id: string,
  lease: Lease,
): Promise<void> {
  await chats.updateOne({ _id: id }, { $set: { lease } }, { session });
}

/** In no transaction: one over all of an owner's chats would conflict with each of its commits. */
export async function renewLeases(
  { chats }: Collections,
  owner: string,
  ttlMs: number,
  clock?: Clock,
): Promise<string[]> {
  checkNames({ owner });
  await chats.updateMany({ "lease.owner": owner }, [
    { $set: { "lease.expiresAt": { $add: [nowOn(clock), leaseExpiry(0, ttlMs)] } } },
  ]);
  return chats.distinct("_id", { "lease.owner": owner });
}
