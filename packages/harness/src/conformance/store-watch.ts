import type { Store } from "@farhand/core";
import type { ChatChange } from "@farhand/core/store";
import { expect, vi } from "vitest";
import { notice, type StoreTest, withChat } from "./store-fixture.ts";

async function watch(store: Store) {
  const changes: ChatChange[] = [];
  const watching = await store.watchChats((change) => changes.push(change));
  const told = (change: ChatChange) =>
    vi.waitFor(() => expect(changes).toContainEqual(change), { timeout: 20_000, interval: 5 });
  return { changes, told, [Symbol.dispose]: () => watching[Symbol.dispose]() };
}

export function testWatching(test: StoreTest): void {
  test("tells of each change in order, and of no renewal", async ({ store, commit, time }) => {
    using watching = await watch(store);
    await store.createChat("chat", null);
    await store.acquireLease("chat", "ann", 500);
    time.now += 100;
    await store.renewLeases("ann", 500);
    await commit({ epoch: 1, events: [notice(1)] });
    await store.releaseLease("chat", 1);
    await store.deleteChat("chat", 1);
    await watching.told({ kind: "deleted", id: "chat" });
    const kinds = ["written", "lease", "written", "lease", "deleted"];
    expect(watching.changes).toEqual(kinds.map((kind) => ({ kind, id: "chat" })));
  });

  withChat(test)("a change can be read by the time it is told", async ({ store, commit }) => {
    const reads: Promise<number | undefined>[] = [];
    using _reader = await store.watchChats(() =>
      reads.push(store.getChat("chat").then((chat) => chat?.lastSeq)),
    );
    await commit({ events: [notice(1)] });
    await vi.waitFor(async () => expect(await reads.at(-1)).toBe(1), { timeout: 20_000 });
    await Promise.all(reads);
  });

  test("a watcher that has left is told nothing", async ({ store }) => {
    const left = await watch(store);
    using staying = await watch(store);
    left[Symbol.dispose]();
    await store.createChat("chat", null);
    await staying.told({ kind: "written", id: "chat" });
    expect(left.changes).toEqual([]);
  });
}
