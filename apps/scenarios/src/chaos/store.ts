import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout } from "node:timers/promises";
import type { Store } from "@farhand/core";
import { MongoStore } from "@farhand/store-mongo";
import { SqliteStore } from "@farhand/store-sqlite";
import { startMongo } from "../support/mongod.ts";
import { until } from "./until.ts";
import { type ChatWrite, recordWrites } from "./writers.ts";

export type StoreKind = "sqlite" | "mongo";

export interface BreakableStore extends AsyncDisposable {
  /** For `--store`. */
  url: string;
  /** For looking at it behind the sources' backs. */
  open(): Promise<Store>;
  /** Takes no write for `ms`. With `crash`, a server is killed rather than frozen. */
  outage(ms: number, crash: boolean): Promise<void>;
  /** Kills the primary of several members, and brings it back after `meanwhile`. */
  losePrimary(meanwhile: () => Promise<void>): Promise<void>;
  /** Every lease and commit so far, from a store that keeps a log of its own. */
  writes?(): Promise<ChatWrite[]>;
  /** Whether some process holds a lock that would keep every other source out. */
  isLocked(): boolean;
}

export async function startStore(
  kind: StoreKind,
  directory: string,
  members: number,
): Promise<BreakableStore> {
  return kind === "sqlite" ? sqliteStore(join(directory, "store.db")) : mongoStore(members);
}

const sqliteBusy = 5;

function sqliteStore(path: string): BreakableStore {
  /** Closing the database frees the lock. */
  function lock(database: DatabaseSync): boolean {
    try {
      database.exec("BEGIN IMMEDIATE");
      return true;
    } catch (error) {
      if (((error as { errcode: number }).errcode & 0xff) === sqliteBusy) return false;
      throw error;
    }
  }
  return {
    url: path,
    open: () => SqliteStore.open(path),
    async outage(ms) {
      using database = new DatabaseSync(path);
      if (!(await until(() => lock(database), 30_000))) {
        throw new Error("The source never let go of the store's write lock.");
      }
      await setTimeout(ms);
    },
    losePrimary: () => Promise.reject(new Error("SQLite has no primary.")),
    isLocked() {
      using database = new DatabaseSync(path);
      return !lock(database);
    },
    async [Symbol.asyncDispose]() {},
  };
}

async function mongoStore(members: number): Promise<BreakableStore> {
  const mongo = await startMongo({ members });
  const url = mongo.url();
  return {
    url,
    open: () => MongoStore.open(url),
    async outage(ms, crash) {
      if (crash) await mongo.stop();
      else await mongo.freeze();
      await setTimeout(ms);
      await mongo.start();
    },
    async losePrimary(meanwhile) {
      await mongo.killPrimary();
      await meanwhile();
      await mongo.start();
    },
    writes: await recordWrites(url),
    isLocked: () => false,
    [Symbol.asyncDispose]: () => mongo.close(),
  };
}
