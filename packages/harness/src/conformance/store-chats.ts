import type { Store } from "@farhand/core";
import type { ChatQuery } from "@farhand/core/store";
import { expect } from "vitest";
import {
  expectRefusal,
  listPaths,
  notice,
  outcomeOf,
  readText,
  type StoreTest,
  write,
} from "./store-fixture.ts";

async function listPages(store: Store, query: ChatQuery): Promise<string[][]> {
  const { chats, next } = await store.listChats(query);
  const rest = next === undefined ? [] : await listPages(store, { ...query, cursor: next });
  return [chats.map(({ id }) => id), ...rest];
}

export function testChats(test: StoreTest): void {
  test("a new chat is free, inactive and empty", async ({ store }) => {
    const created = await store.createChat("chat", { title: "Hello" });
    expect(created).toEqual({
      id: "chat",
      createdAt: 1000,
      updatedAt: 1000,
      lastSeq: 0,
      lastCommitId: null,
      active: false,
      meta: { title: "Hello" },
      lease: { owner: null, epoch: 0, expiresAt: expect.any(Number) },
    });
    expect(await store.getChat("chat")).toEqual(created);
    expect(await store.readEvents("chat", { limit: 10 })).toEqual([]);
    expect(await store.listFiles("chat")).toEqual([]);
  });

  test("of several who create one chat, one succeeds", async ({ store }) => {
    const outcomes = await Promise.all(
      [0, 1, 2].map((n) => outcomeOf(store.createChat("chat", n))),
    );
    expect(outcomes.toSorted()).toEqual(["already_exists", "already_exists", "ok"]);
    expect((await store.getChat("chat"))?.meta).toBe(outcomes.indexOf("ok"));
  });

  test("a missing chat is not found", async ({ store, commit }) => {
    expect(await store.getChat("chat")).toBeUndefined();
    await store.releaseLease("chat", 0);
    await expectRefusal(commit({}), "not_found");
    await expectRefusal(store.deleteChat("chat", 0), "not_found");
    await expectRefusal(store.acquireLease("chat", "ann", 1), "not_found");
    await expectRefusal(store.readEvents("chat", { limit: 1 }), "not_found");
    await expectRefusal(store.listFiles("chat"), "not_found");
    await expectRefusal(store.readFile("chat", "a", 0, 1), "not_found");
  });

  test("chats are listed by page, most recently updated first", async ({ store, time }) => {
    expect(await store.listChats({ limit: 2 })).toEqual({ chats: [] });
    for (const id of ["a", "b", "c", "d"]) {
      time.now++;
      await store.createChat(id, id);
    }
    time.now++;
    await store.commit("b", { id: "1", epoch: 0, active: true });
    expect(await listPages(store, { limit: 3 })).toEqual([["b", "d", "c"], ["a"]]);
    expect(await listPages(store, { limit: 4 })).toEqual([["b", "d", "c", "a"]]);
    expect(await listPages(store, { limit: 2, active: true })).toEqual([["b"]]);
    expect(await listPages(store, { limit: 2, active: false })).toEqual([["d", "c"], ["a"]]);
    expect((await store.listChats({ limit: 1 })).chats).toEqual([await store.getChat("b")]);
  });

  test("chats of the same age are each listed once", async ({ store }) => {
    const ids = ["A", "a", "b", "é", "😀", "\uffff"];
    for (const id of ids) await store.createChat(id, null);
    expect((await listPages(store, { limit: 1 })).flat().sort()).toEqual(ids);
  });

  test("a cursor outlives the chat that it points at", async ({ store, time }) => {
    await store.createChat("old", null);
    time.now++;
    await store.createChat("new", null);
    const { next } = await store.listChats({ limit: 1 });
    await store.deleteChat("new", 0);
    expect(await listPages(store, { limit: 5, cursor: next })).toEqual([["old"]]);
  });

  test("a made-up cursor or limit is refused", async ({ store }) => {
    for (const cursor of ["", "nonsense", '[{"$gt":0},""]']) {
      await expectRefusal(store.listChats({ limit: 1, cursor }), "invalid_input");
    }
    for (const limit of [0, -1, 1.5, NaN]) {
      await expectRefusal(store.listChats({ limit }), "invalid_input");
    }
  });

  test("a deleted chat leaves nothing to its namesake, and spares others", async ({ store }) => {
    for (const id of ["other", "chat"]) {
      await store.createChat(id, null);
      await store.commit(id, { id: "1", epoch: 0, events: [notice(1)], files: [write("d/a", id)] });
    }
    await store.deleteChat("chat", 0);
    expect(await listPages(store, { limit: 5 })).toEqual([["other"]]);

    await store.createChat("chat", null);
    expect(await store.readEvents("chat", { limit: 5 })).toEqual([]);
    expect(await listPaths(store)).toEqual([]);
    const events = [notice(1, "again")];
    await store.commit("chat", { id: "1", epoch: 0, events, files: [write("d/a", "x")] });
    expect(await store.readEvents("chat", { limit: 5 })).toEqual(events);
    expect(await readText(store, "d/a")).toBe("x");
    expect(await store.readEvents("other", { limit: 5 })).toEqual([notice(1)]);
    expect(await readText(store, "d/a", "other")).toBe("other");
  });

  test("a closed store says so, and may be closed again", async ({ store, commit }) => {
    await store.close();
    await store.close();
    await expectRefusal(store.getChat("chat"), "closed");
    await expectRefusal(commit({}), "closed");
    await expectRefusal(store.listRecords("pairings"), "closed");
  });
}

export function testLeases(test: StoreTest): void {
  test("a lease keeps others out until it expires", async ({ store, time }) => {
    const taken = await store.acquireLease("chat", "ann", 500);
    expect(taken.lease).toEqual({ owner: "ann", epoch: 1, expiresAt: 1500 });
    expect(await store.getChat("chat")).toEqual(taken);
    time.now = 1499;
    await expectRefusal(store.acquireLease("chat", "bob", 500), "conflict");
    time.now = 1500;
    const { lease, updatedAt } = await store.acquireLease("chat", "bob", 500);
    expect(lease).toEqual({ owner: "bob", epoch: 2, expiresAt: 2000 });
    expect(updatedAt).toBe(1000);
  });

  test("its owner, or one who replaces that owner, takes it at once", async ({ store }) => {
    await store.acquireLease("chat", "ann", 500);
    expect((await store.acquireLease("chat", "ann", 500)).lease.epoch).toBe(2);
    await expectRefusal(store.acquireLease("chat", "bob", 500, "eve"), "conflict");
    expect((await store.acquireLease("chat", "bob", 500, "ann")).lease.epoch).toBe(3);
  });

  test("of several who want a free lease, one gets it", async ({ store }) => {
    const owners = ["ann", "bob", "eve"];
    const outcomes = await Promise.all(
      owners.map((owner) => outcomeOf(store.acquireLease("chat", owner, 500))),
    );
    expect(outcomes.toSorted()).toEqual(["conflict", "conflict", "ok"]);
    const owner = owners[outcomes.indexOf("ok")];
    expect((await store.getChat("chat"))?.lease).toMatchObject({ owner, epoch: 1 });
  });

  test("renewing extends one owner's leases and no others", async ({ store, time }) => {
    const owners = { a: "ann", b: "ann", c: "bob" };
    for (const [id, owner] of Object.entries(owners)) {
      await store.createChat(id, null);
      await store.acquireLease(id, owner, 500);
    }
    time.now = 1400;
    expect((await store.renewLeases("ann", 500)).sort()).toEqual(["a", "b"]);
    const chats = await Promise.all(Object.keys(owners).map((id) => store.getChat(id)));
    expect(chats.map((chat) => chat?.lease)).toEqual([
      { owner: "ann", epoch: 1, expiresAt: 1900 },
      { owner: "ann", epoch: 1, expiresAt: 1900 },
      { owner: "bob", epoch: 1, expiresAt: 1500 },
    ]);
  });

  test("only the current epoch can release, and the epoch stays", async ({ store }) => {
    await store.acquireLease("chat", "ann", 500);
    await store.releaseLease("chat", 0);
    expect((await store.getChat("chat"))?.lease.owner).toBe("ann");
    await store.releaseLease("chat", 1);
    expect((await store.getChat("chat"))?.lease).toMatchObject({ owner: null, epoch: 1 });
    expect((await store.acquireLease("chat", "bob", 500)).lease.epoch).toBe(2);
  });

  test("a later owner fences the earlier; time does not", async ({ store, time, commit }) => {
    await store.acquireLease("chat", "ann", 500);
    time.now = 9000;
    await commit({ epoch: 1, meta: "late" });
    await store.acquireLease("chat", "bob", 500);
    for (const epoch of [1, 3]) {
      await expectRefusal(commit({ epoch, meta: "fenced" }), "fenced");
      await expectRefusal(store.deleteChat("chat", epoch), "fenced");
    }
    expect((await store.getChat("chat"))?.meta).toBe("late");
  });

  test("a commit that races a takeover lands before it or never", async ({ store, commit }) => {
    for (let epoch = 0; epoch < 10; epoch++) {
      const [outcome, taken] = await Promise.all([
        outcomeOf(commit({ epoch, meta: epoch })),
        store.acquireLease("chat", "ann", 500),
      ]);
      expect(outcome).toBe(taken.meta === epoch ? "ok" : "fenced");
      expect(await store.getChat("chat")).toEqual(taken);
    }
  });
}
