import { Serial } from "@farhand/core/support";
import type { ObjectId } from "mongodb";
import type { Connection, Transaction } from "./connection.ts";

/**
 * Removes what deleted chats leave behind, which may be too much for a transaction. Nothing refers
 * to those documents any more, so this can take its time, be cut off, or run in two processes.
 */
export class Trash {
  readonly #connection: Connection;
  readonly #serial = new Serial();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  async add({ session }: Transaction, chat: ObjectId): Promise<void> {
    await this.#connection.collections.trash.insertOne({ _id: chat }, { session });
  }

  /** Never throws. After 5 s it resolves and works on; what it fails at is left for next time. */
  async empty(): Promise<void> {
    await this.#connection.call(() => this.#serial.run(() => this.#sweep())).catch(() => {});
  }

  async #sweep(): Promise<void> {
    const { trash, events, entries, chunks } = this.#connection.collections;
    // A deletion that only the primary knows of could yet be undone.
    for (const { _id: chat } of await trash.find({}, { readConcern: "majority" }).toArray()) {
      for (const collection of [entries, chunks, events]) await collection.deleteMany({ chat });
      await trash.deleteOne({ _id: chat });
    }
  }
}
