import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Clock, Store } from "@farhand/core";
import { MemoryStore } from "@farhand/store-memory";
import { MongoStore } from "@farhand/store-mongo";
import { SqliteStore } from "@farhand/store-sqlite";
import { afterAll, beforeAll } from "vitest";
import { type Mongo, startMongo } from "./mongod.ts";

/** Ways to open a new, empty store of each kind, for the tests of the file that calls this. */
export function everyStore(): {
  name: string;
  open: (options?: { clock: Clock }) => Promise<Store>;
}[] {
  const scratch = mkdtempDisposableSync(join(tmpdir(), "farhand-stores-"));
  afterAll(() => scratch.remove());
  let mongo: Mongo;
  beforeAll(async () => {
    mongo = await startMongo();
    return () => mongo.close();
  });
  return [
    { name: "MemoryStore", open: async (options) => new MemoryStore(options) },
    {
      name: "SqliteStore",
      open: (options) => SqliteStore.open(join(scratch.path, crypto.randomUUID()), options),
    },
    { name: "MongoStore", open: (options) => MongoStore.open(mongo.url(), options) },
  ];
}
