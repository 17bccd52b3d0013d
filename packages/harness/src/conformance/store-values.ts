import type { ChatEvent, Json } from "@farhand/core";
import { expect } from "vitest";
import {
  expectRefusal,
  listPaths,
  MiB,
  outcomeOf,
  readText,
  type StoreTest,
  withChat,
  write,
} from "./store-fixture.ts";

export function testRecords(test: StoreTest): void {
  test("a record changes only from the version that was read", async ({ store }) => {
    await expectRefusal(store.putRecord("c", "k", "early", 1), "conflict");
    expect(await store.putRecord("c", "k", "one", 0)).toBe(1);
    await expectRefusal(store.putRecord("c", "k", "again", 0), "conflict");
    expect(await store.putRecord("c", "k", null, 1)).toBe(2);
    await expectRefusal(store.deleteRecord("c", "k", 1), "conflict");
    expect(await store.getRecord("c", "k")).toEqual({ key: "k", version: 2, value: null });

    await store.deleteRecord("c", "k", 2);
    expect(await store.getRecord("c", "k")).toBeUndefined();
    await expectRefusal(store.deleteRecord("c", "k", 2), "conflict");
    expect(await store.putRecord("c", "k", "anew", 0)).toBe(1);
  });

  test("of several who write one version, one succeeds", async ({ store }) => {
    for (const version of [0, 1]) {
      const outcomes = await Promise.all(
        [0, 1, 2].map((n) => outcomeOf(store.putRecord("c", "k", n, version))),
      );
      expect(outcomes.toSorted()).toEqual(["conflict", "conflict", "ok"]);
      expect((await store.getRecord("c", "k"))?.value).toBe(outcomes.indexOf("ok"));
    }
  });

  test("a collection lists its own records, sorted as JavaScript sorts", async ({ store }) => {
    const keys = ["b/c", "\uffff", "😀", "B", "10", "9"];
    for (const key of keys) await store.putRecord("a", key, key, 0);
    await store.putRecord("a/b", "c", "other", 0);
    const sorted = keys.toSorted().map((key) => ({ key, version: 1, value: key }));
    expect(await store.listRecords("a")).toEqual(sorted);
    expect(await store.listRecords("none")).toEqual([]);
  });
}

/** Parsed, because `__proto__` in a literal is no key. */
const awkward: Json = JSON.parse(String.raw`{
  "text": ["\u0000", "a\u0000b", "\ud800", "\udc00x", "\u2028\u2029", "\ufeff", "😀", "e\u0301", ""],
  "$x": { "$gt": "", "$date": 0 }, "a.b": 1, "__proto__": { "polluted": true }, "_id": null,
  "": 0, "\u0000": 0, "\ud800": 0, "numbers": [0.1, 1e308, 5e-324, 9007199254740993, -1]
}`);

const unknownEvent = (data: Json): ChatEvent => {
  return { type: "unknown", kind: "test", data, chatId: "chat", seq: 1, at: 0.5 };
};

export function testValues(test: StoreTest): void {
  test("any JSON comes back exactly", async ({ store, commit }) => {
    const expectSame = (actual: unknown, expected: unknown) =>
      expect(JSON.stringify(actual)).toBe(JSON.stringify(expected));
    await store.createChat("chat", awkward);
    expectSame((await store.getChat("chat"))?.meta, awkward);
    await commit({ events: [unknownEvent(awkward)], meta: [awkward] });
    expectSame((await store.getChat("chat"))?.meta, [awkward]);
    expectSame(await store.readEvents("chat", { limit: 1 }), [unknownEvent(awkward)]);
    await store.putRecord("c", "k", awkward, 0);
    expectSame((await store.getRecord("c", "k"))?.value, awkward);
  });

  test("ids, owners, keys and paths are data, whatever they look like", async ({ store }) => {
    const names = [
      "a",
      "A",
      "a\0b",
      "$key",
      "a.b",
      "__proto__",
      "' OR 1 --",
      "%",
      "1",
      "01",
      "\ufeffa",
    ];
    for (const name of names) {
      await store.createChat(name, name);
      await store.acquireLease(name, name, 500);
      const files = [write(name.replace("\0", ""), "text")];
      await store.commit(name, { id: name, epoch: 1, files });
      await store.putRecord(name, name, name, 0);
    }
    for (const name of names) {
      const chat = { id: name, meta: name, lastCommitId: name, lease: { owner: name } };
      expect(await store.getChat(name)).toMatchObject(chat);
      expect(await listPaths(store, name)).toEqual([name.replace("\0", "")]);
      expect(await store.listRecords(name)).toEqual([{ key: name, version: 1, value: name }]);
    }
  });

  withChat(test)("a name that is no well-formed text is refused", async ({ store, commit }) => {
    const operator: string = JSON.parse('{ "$ne": "" }');
    for (const name of [operator, "\ud800", "x".repeat(513)]) {
      await expectRefusal(store.createChat(name, null), "invalid_input");
      await expectRefusal(store.getChat(name), "invalid_input");
      await expectRefusal(store.deleteChat(name, 0), "invalid_input");
      await expectRefusal(store.acquireLease("chat", name, 1), "invalid_input");
      await expectRefusal(store.renewLeases(name, 1), "invalid_input");
      await expectRefusal(commit({ id: name }), "invalid_input");
      await expectRefusal(store.getRecord("c", name), "invalid_input");
      await expectRefusal(store.listRecords(name), "invalid_input");
    }
  });

  withChat(test)("meta and records hold 1 MiB, but not any size", async ({ store, commit }) => {
    await commit({ meta: "€".repeat(MiB) });
    const huge = "€".repeat(6 * MiB);
    await expectRefusal(commit({ meta: huge }), "limit_exceeded");
    await expectRefusal(store.createChat("other", huge), "limit_exceeded");
    await expectRefusal(store.putRecord("c", "k", huge, 0), "limit_exceeded");
  });

  withChat(test)("no value is shared with the caller", async ({ store, commit }) => {
    const value = ["kept"];
    const change = write("a", "kept");
    await commit({ meta: value, events: [unknownEvent(value)], files: [change] });
    await store.putRecord("c", "k", value, 0);
    const readAll = () =>
      Promise.all([
        store.getChat("chat"),
        store.readEvents("chat", { limit: 1 }),
        store.listFiles("chat"),
        store.readFile("chat", "a", 0, 4),
        store.getRecord("c", "k"),
      ]);
    const results = await readAll();
    const before = JSON.stringify(results);
    scribbleOn([value, change, results]);
    expect(JSON.stringify(await readAll())).toBe(before);
    expect(await readText(store, "a")).toBe("kept");
  });
}

function scribbleOn(value: unknown): void {
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    scribbleOn(item);
    Reflect.set(value, key, 99);
  }
}
