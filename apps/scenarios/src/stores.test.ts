import { randomUUID } from "node:crypto";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeStore } from "@farhand/harness/conformance";
import { MemoryStore } from "@farhand/store-memory";
import { MongoStore } from "@farhand/store-mongo";
import { SqliteStore } from "@farhand/store-sqlite";
import { afterAll, beforeAll } from "vitest";
import { type Mongo, startMongo } from "./support/mongod.ts";

const scratch = mkdtempDisposableSync(join(tmpdir(), "farhand-stores-"));
afterAll(() => scratch.remove());

let mongo: Mongo;
beforeAll(async () => {
  mongo = await startMongo();
  return () => mongo.close();
});

describeStore("MemoryStore", async (options) => new MemoryStore(options));
describeStore("SqliteStore", (options) =>
  SqliteStore.open(join(scratch.path, randomUUID()), options),
);
describeStore("MongoStore", (options) => MongoStore.open(mongo.url(), options));
