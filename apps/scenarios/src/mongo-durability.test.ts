import { inspect } from "node:util";
import { hasCode, type Store } from "@farhand/core";
import { MongoStore } from "@farhand/store-mongo";
import { MongoClient, ObjectId } from "mongodb";
import { beforeAll, describe, expect, test } from "vitest";
import { type Mongo, startMongo } from "./support/mongod.ts";
import { countWholeCommits, numberedCommit } from "./support/numbered-commits.ts";

/** Commits as a source does: the same commit again for as long as the store is unavailable. */
function streamCommits(store: Store, chatId: string) {
  const stream = { confirmed: 0, isWanted: true };
  async function run(): Promise<void> {
    while (stream.isWanted) {
      try {
        await store.commit(chatId, numberedCommit(chatId, stream.confirmed + 1));
        stream.confirmed++;
      } catch (error) {
        if (!hasCode(error, "store_unavailable")) throw error;
      }
    }
  }
  return Object.assign(stream, { chatId, ended: run() });
}

describe.concurrent("when servers fail", () => {
  test("a change of primary loses and doubles nothing", async ({ expect }) => {
    await using mongo = await startMongo({ members: 3 });
    await using store = await MongoStore.open(mongo.url());
    const chats = await Promise.all(["a", "b", "c"].map((id) => store.createChat(id, 0)));
    const streams = chats.map(({ id }) => streamCommits(store, id));
    async function progress(): Promise<void> {
      for (const stream of streams) {
        const goal = stream.confirmed + 10;
        const reached = expect.poll(() => stream.confirmed).toBeGreaterThan(goal);
        await Promise.race([reached, stream.ended]);
      }
    }

    await progress();
    await mongo.stepDown();
    await progress();
    await mongo.killPrimary();
    await progress();
    for (const stream of streams) stream.isWanted = false;
    for (const stream of streams) {
      await stream.ended;
      expect(await countWholeCommits(store, stream.chatId)).toBe(stream.confirmed);
    }
  });

  test.for(["stop", "freeze"] as const)(
    "an outage by %s is reported, and heals",
    async (fail, { expect }) => {
      await using mongo = await startMongo();
      await using store = await MongoStore.open(mongo.url());
      const commit = (n: number) => store.commit("chat", numberedCommit("chat", n));
      await store.createChat("chat", 0);
      await commit(1);

      await mongo[fail]();
      const calls = [
        commit(2),
        store.getChat("chat"),
        store.renewLeases("ann", 1),
        MongoStore.open(mongo.url()),
      ];
      const failure = { reason: { code: "store_unavailable" } };
      expect(await Promise.allSettled(calls)).toMatchObject(calls.map(() => failure));

      await mongo.start();
      await expect.poll(() => commit(2).then(() => "stored")).toBe("stored");
      expect(await countWholeCommits(store, "chat")).toBe(2);
    },
  );
});

test("a standalone server is refused, with the cure", async () => {
  await using mongo = await startMongo({ standalone: true });
  await expect(MongoStore.open(mongo.url())).rejects.toMatchObject({
    code: "unsupported",
    message: expect.stringContaining("--replSet"),
  });
});

describe("on a healthy server", () => {
  let mongo: Mongo;
  beforeAll(async () => {
    mongo = await startMongo();
    return () => mongo.close();
  });

  /** A store with a chat of one commit, and a client that looks behind it. */
  async function openBoth() {
    const url = mongo.url();
    const store = await MongoStore.open(url);
    const client = await MongoClient.connect(url, {
      appName: `farhand:${new URL(url).pathname.slice(1)}`,
    });
    await store.createChat("chat", 0);
    await store.commit("chat", numberedCommit("chat", 1));
    const close = () => store.close().then(() => client.close());
    return { url, store, client, database: client.db(), [Symbol.asyncDispose]: close };
  }

  test("stores that start at once share the default database", async () => {
    const open = () => MongoStore.open(mongo.url(""));
    const [first, second] = await Promise.all([open(), open()]);
    await first.createChat("chat", 0);
    await Promise.all([first.close(), second.close()]);
    await using named = await MongoStore.open(mongo.url("farhand"));
    expect(await named.getChat("chat")).toBeDefined();
  });

  test("a newer format, or a stranger's database, is refused untouched", async () => {
    await using client = await MongoClient.connect(mongo.url());
    for (const [collection, code] of [
      ["farhand", "version_mismatch"],
      ["events", "invalid_input"],
    ] as const) {
      const database = client.db(code);
      await database
        .collection<{ _id: string; version: number }>(collection)
        .insertOne({ _id: "format", version: 3 });
      await expect(MongoStore.open(mongo.url(code))).rejects.toMatchObject({ code });
      expect(await database.listCollections().toArray()).toMatchObject([{ name: collection }]);
      expect(await database.collection(collection).indexes()).toMatchObject([{ name: "_id_" }]);
      expect(await database.collection(collection).find().toArray()).toEqual([
        { _id: "format", version: 3 },
      ]);
    }
  });

  test.each([
    ["ann:hunter2@", "", "unauthorized"],
    ["ann:hunter2@", "&nonsense=1", "invalid_input"],
    ["ann:hunter2%@", "", "invalid_input"],
    ["ann:hunter2:x@", "", "invalid_input"],
    [":hunter2@", "", "invalid_input"],
    ["ann:hunter2@[", "", "invalid_input"],
    ["127.0.0.1:1/hunter2@", "", "invalid_input"],
  ])("no error shows the password in %s%s", async (credentials, options, code) => {
    const url = mongo.url().replace("//", `//${credentials}`) + options;
    const error: unknown = await MongoStore.open(url).catch((reason: unknown) => reason);
    expect(error).toMatchObject({ code });
    expect(inspect(error, { depth: null, showHidden: true })).not.toContain("hunter2");
  });

  test("a transaction whose process died does not lock the chat", async () => {
    await using both = await openBoth();
    const session = both.client.startSession();
    session.startTransaction();
    await both.database.collection("chats").updateOne({}, { $set: { lastSeq: 99 } }, { session });
    expect(await both.store.acquireLease("chat", "heir", 1000)).toMatchObject({ lastSeq: 1 });
  });

  test("a deletion removes every document, if need be at the next start", async () => {
    await using both = await openBoth();
    const { database } = both;
    const remains = () =>
      Promise.all(
        ["events", "entries", "chunks", "trash"].map((name) =>
          database.collection(name).countDocuments(),
        ),
      );
    await both.store.deleteChat("chat", 0);
    expect(await remains()).toEqual([0, 0, 0, 0]);

    // What a process that died just after the deleting transaction leaves.
    const chat = new ObjectId();
    await database.collection("events").insertOne({ chat, seq: 1 });
    await database.collection("trash").insertOne({ _id: chat });
    await using _restarted = await MongoStore.open(both.url);
    await expect.poll(remains).toEqual([0, 0, 0, 0]);
  });

  test("the usual calls touch no more documents in a large store than in a small one", async () => {
    await using both = await openBoth();
    const { store, database } = both;
    const mkdir = (path: string) => ({ op: "mkdir", path }) as const;
    async function measure(n: number): Promise<{ commands: number; examined: number }> {
      await database.command({ profile: 2 });
      await store.commit("chat", numberedCommit("chat", n));
      const files = [mkdir("a"), { op: "rename", path: "a", to: `b${n}` } as const];
      await store.commit("chat", { id: "rename", epoch: 0, files });
      await store.readEvents("chat", { after: n - 2, limit: 2 });
      const { next } = await store.listChats({ limit: 1 });
      await store.listChats({ limit: 1, cursor: next });
      await store.listChats({ limit: 1, active: true });
      await database.command({ profile: 0 });
      const profile = database.collection<{ keysExamined?: number; docsExamined?: number }>(
        "system.profile",
      );
      const calls = await profile.find().toArray();
      await profile.drop();
      const examined = calls.reduce(
        (sum, call) => sum + (call.keysExamined ?? 0) + (call.docsExamined ?? 0),
        0,
      );
      return { commands: calls.length, examined };
    }

    for (const id of ["x", "y", "z"]) await store.createChat(id, 0);
    const small = await measure(2);
    const files = Array.from({ length: 500 }, (_, n) => mkdir(`many/${n}`));
    await store.commit("chat", { id: "many", epoch: 0, files });
    for (let n = 3; n < 200; n++) {
      await Promise.all([
        store.commit("chat", numberedCommit("chat", n)),
        store.createChat(`${n}`, 0),
      ]);
    }
    const large = await measure(200);
    expect(small.examined).toBeGreaterThan(0);
    expect(large.commands).toBe(small.commands);
    expect(large.examined).toBeLessThan(small.examined * 1.5);
  });
});
