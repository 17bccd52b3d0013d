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
import { type Collection, type Document, type Filter, ObjectId } from "mongodb";
import type { Transaction, Write } from "./connection.ts";
import { batchSize } from "./file-documents.ts";
import type { ChatDocument } from "./format.ts";

type HeadDocument = Omit<ChatDocument, "meta">;
export type KeyedHead = ChatHead & { key: ObjectId };

function withId<T extends { _id: string }>({ _id, ...rest }: T): Omit<T, "_id"> & { id: string } {
  return { ...rest, id: _id };
}

/** The `chats` collection. */
export class ChatDocuments {
  readonly #chats: Collection<ChatDocument>;
  /** The time, as an expression. It is the server's by default, so that sources' clocks may differ. */
  readonly #now: () => Document;

  constructor(chats: Collection<ChatDocument>, clock: Clock | undefined) {
    this.#chats = chats;
    this.#now = () => ({ $toDouble: clock?.now() ?? "$$NOW" });
  }

  async find({ session }: Transaction, id: string): Promise<StoredChat | undefined> {
    checkNames({ id });
    const chat = await this.#chats.findOne({ _id: id }, { session });
    return chat ? withId(chat) : undefined;
  }

  /** The chat, and the time by which its lease is judged. */
  async requireTimed({ session }: Transaction, id: string): Promise<StoredChat & { now: number }> {
    checkNames({ id });
    const pipeline = [{ $match: { _id: id } }, { $set: { now: this.#now() } }];
    const [chat] = await this.#chats
      .aggregate<ChatDocument & { now: number }>(pipeline, { session })
      .toArray();
    if (!chat) throw chatNotFound(id);
    return withId(chat);
  }

  /** The chat without its meta and, in the same round trip, the entries that `join` adds. */
  async require(
    { session }: Transaction,
    id: string,
    join: Document[] = [],
  ): Promise<{ chat: KeyedHead; entries: StoredEntry[] }> {
    checkNames({ id });
    const pipeline = [{ $match: { _id: id } }, { $unset: "meta" }, ...join];
    const rows = await this.#chats
      .aggregate<HeadDocument & { entry?: StoredEntry }>(pipeline, { session, batchSize })
      .toArray();
    if (!rows[0]) throw chatNotFound(id);
    return { chat: withId(rows[0]), entries: rows.flatMap(({ entry }) => entry ?? []) };
  }

  async scan({ session }: Transaction, { after, active, count }: ChatScan): Promise<StoredChat[]> {
    const only = active === undefined ? {} : { active };
    const filter: Filter<ChatDocument> = {
      $or: [
        { ...only, updatedAt: { $lt: after.updatedAt } },
        { ...only, updatedAt: after.updatedAt, _id: { $lt: after.id } },
      ],
    };
    const found = await this.#chats
      .find(filter, { session, sort: { updatedAt: -1, _id: -1 }, limit: count, batchSize })
      .toArray();
    return found.map(withId);
  }

  async insert({ session }: Transaction, { id, ...chat }: StoredChat): Promise<void> {
    await this.#chats.insertOne({ _id: id, key: new ObjectId(), ...chat }, { session });
  }

  /** Writes what a commit can change. Of two commits to one chat, this makes one start again. */
  toAdvance(head: ChatHead, meta: string | undefined): Write {
    const { id, updatedAt, lastSeq, lastCommitId, active, files } = head;
    const $set = { updatedAt, lastSeq, lastCommitId, active, files, ...(meta && { meta }) };
    const filter: Document = { _id: id };
    return { namespace: this.#chats.namespace, name: "updateOne", filter, update: { $set } };
  }

  async setLease({ session }: Transaction, id: string, lease: Lease): Promise<void> {
    await this.#chats.updateOne({ _id: id }, { $set: { lease } }, { session });
  }

  /** In no transaction: one over all of an owner's chats would conflict with each of its commits. */
  async renewLeases(owner: string, ttlMs: number): Promise<string[]> {
    checkNames({ owner });
    await this.#chats.updateMany({ "lease.owner": owner }, [
      { $set: { "lease.expiresAt": { $add: [this.#now(), leaseExpiry(0, ttlMs)] } } },
    ]);
    return this.#chats.distinct("_id", { "lease.owner": owner });
  }

  async delete({ session }: Transaction, id: string): Promise<void> {
    await this.#chats.deleteOne({ _id: id }, { session });
  }
}
