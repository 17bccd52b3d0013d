import { join } from "node:path";
import type { ChatEvent, Store } from "@farhand/core";
import { startMongo } from "@farhand/scenarios/support/mongod";
import { MongoStore } from "@farhand/store-mongo";
import { SqliteStore } from "@farhand/store-sqlite";
import { against, figure, interleaved, printRow, timed } from "./report.ts";
import type { Stage } from "./stage.ts";

/** A store with `count` chats, one of which has `count` events. Returns the two reads to time. */
async function filled(store: Store, count: number) {
  const meta = { title: "A chat with a title of the usual length", notes: "x".repeat(600) };
  for (let done = 0; done < count; done += 50) {
    await Promise.all(
      Array.from({ length: 50 }, (_, index) => store.createChat(`chat${done + index}`, meta)),
    );
  }
  for (let done = 0; done < count; done += 1000) {
    const events = Array.from({ length: 1000 }, (_, index): ChatEvent => {
      return {
        type: "notice",
        chatId: "chat0",
        seq: done + index + 1,
        at: 0,
        level: "info",
        text: "word ".repeat(40),
      };
    });
    await store.commit("chat0", { id: `commit${done}`, epoch: 0, events });
  }
  let cursor: string | undefined;
  for (let done = 0; done < count / 2; done += 500)
    cursor = (await store.listChats({ limit: 500, cursor })).next;
  return {
    lastPage: () =>
      timed(async () =>
        store.readEvents("chat0", {
          after: ((await store.getChat("chat0"))?.lastSeq ?? 0) - 100,
          limit: 100,
        }),
      ),
    middlePage: () => timed(() => store.listChats({ limit: 100, cursor })),
  };
}

export async function paging(stage: Stage): Promise<void> {
  const mongo = stage.use(await startMongo());
  const stores = {
    SQLite: async () => SqliteStore.open(join(await stage.directory(), "store.db")),
    MongoDB: () => MongoStore.open(mongo.url()),
  };
  for (const [name, open] of Object.entries(stores)) {
    const [small, large] = [
      await filled(stage.use(await open()), 1000),
      await filled(stage.use(await open()), 100_000),
    ];
    for (const [read, what] of [
      ["lastPage", "Last page of 100,000 events"],
      ["middlePage", "A page of 100,000 chats"],
    ] as const) {
      const [smallMs = 0, largeMs = 0] = await interleaved(101, small[read], large[read]);
      printRow(
        `${what}, ${name}`,
        `${figure(largeMs)} ms; of 1,000, ${figure(smallMs)}`,
        against(largeMs / smallMs, "≤", 2),
      );
    }
  }
}
