import { storeClosed } from "@farhand/core/store";
import { abortable } from "@farhand/core/support";
import type {
  AnyClientBulkWriteModel,
  ClientSession,
  Document,
  MongoClient,
  Timestamp,
} from "mongodb";
import { createClient } from "./client.ts";
import { Deadline } from "./deadline.ts";
import { explain, isServerError, unwrap } from "./failure.ts";
import { checkServer, type Collections, collectionsOf, ensureFormat } from "./format.ts";

export type Write = AnyClientBulkWriteModel<Document>;

/** The collections, and the session that each call on them must be given. */
export interface Transaction extends Collections {
  session: ClientSession;
  deadline: Deadline;
}

/** A transaction that has been idle this long, while another waits, is taken to have lost its client. */
const abandonedAfterMs = 2000;

/** A database in the store's format. Reach it inside `call` or `transact`. */
export class Connection {
  readonly collections: Collections;
  readonly #client: MongoClient;
  readonly #closed = new AbortController();
  readonly closed: AbortSignal = this.#closed.signal;
  #closing: Promise<void> | undefined;

  private constructor(client: MongoClient, collections: Collections) {
    this.#client = client;
    this.collections = collections;
  }

  static async open(url: string): Promise<Connection> {
    const { client, database } = createClient(url);
    const connection = new Connection(client, collectionsOf(database));
    try {
      await connection.call(() => client.connect().then(() => checkServer(database)));
      await connection.call(() => ensureFormat(database));
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  /** The primary's place in its log of operations. */
  operationTime(): Promise<Timestamp> {
    return this.call(
      async () => (await this.#client.db("admin").command({ ping: 1 })).operationTime,
    );
  }

  /** Runs `task` against a deadline. A task that misses it is left to end by itself. */
  async call<T>(task: (deadline: Deadline) => Promise<T>): Promise<T> {
    if (this.#closing) throw storeClosed();
    using deadline = new Deadline();
    return await abortable(task(deadline), deadline.signal).catch((error: unknown) => {
      throw this.#closing ? storeClosed() : explain(error);
    });
  }

  /**
   * Runs `task` on one snapshot, again after a conflict or a change of primary, and resolves once
   * a majority has the result. Reads go through here too: a plain read could show a write that a
   * failover then undoes, and a majority read on a new primary could miss one that was confirmed.
   */
  transact<T>(task: (transaction: Transaction) => Promise<T>): Promise<T> {
    return this.call((deadline) =>
      this.#client.withSession((session) => {
        const attempt = () => this.#attempt(task, { ...this.collections, session, deadline });
        return session.withTransaction(attempt, { readConcern: { level: "snapshot" } });
      }),
    );
  }

  /** Writes to any number of collections in one round trip. */
  async write({ session }: Transaction, writes: Write[]): Promise<void> {
    await this.#client.bulkWrite(writes, { session });
  }

  close(): Promise<void> {
    this.#closed.abort();
    return (this.#closing ??= this.#client.close());
  }

  async #attempt<T>(
    task: (transaction: Transaction) => Promise<T>,
    transaction: Transaction,
  ): Promise<T> {
    const { deadline } = transaction;
    deadline.allow(0);
    try {
      const result = await task(transaction);
      // The caller has been told of failure and has moved on: this must not land after its next write.
      deadline.signal.throwIfAborted();
      return result;
    } catch (error) {
      deadline.lastFailure = unwrap(error);
      if (
        isServerError(deadline.lastFailure, "WriteConflict") &&
        deadline.elapsedMs > abandonedAfterMs
      ) {
        // Without the right to do so, the server's own timeout frees the chat in the end.
        await this.#abortAbandoned().catch(() => {});
      }
      throw deadline.lastFailure;
    }
  }

  /**
   * A process that dies inside a transaction leaves its chat locked for a minute. This aborts such
   * transactions of this store. It is safe if their client lives after all, which then retries.
   */
  async #abortAbandoned(): Promise<void> {
    const admin = this.#client.db("admin");
    const abandoned = await admin
      .aggregate<{ lsid: { id: unknown } }>([
        { $currentOp: { idleSessions: true } },
        {
          $match: {
            type: "idleSession",
            appName: this.#client.options.appName,
            "transaction.timeInactiveMicros": { $gt: abandonedAfterMs * 1000 },
          },
        },
      ])
      .toArray();
    // An empty list would mean every session.
    if (abandoned.length === 0) return;
    await admin.command({ killSessions: abandoned.map(({ lsid }) => ({ id: lsid.id })) });
  }
}
