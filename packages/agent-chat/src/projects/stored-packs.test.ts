import { hash, randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { FarhandError, systemClock } from "@farhand/core";
import { MemoryStore } from "@farhand/store-memory";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fuzzing } from "../../../core/test/fuzzing.ts";
import { initialState } from "../log/state.ts";
import { Leases } from "../ownership/leases.ts";
import { StoredPacks } from "./stored-packs.ts";

const never = new AbortController().signal;
const day = 24 * 60 * 60_000;

function setUp() {
  const time = { now: 0 };
  const clock = { now: () => time.now, after: (_, run) => systemClock.after(0, run) };
  const store = new MemoryStore({ clock });
  const source = () => new StoredPacks(store, new Leases(store, clock), clock);
  return { time, store, source, packs: source() };
}

/** `cutAt` ends a read with an error at that offset. */
function packOf(bytes) {
  const reads = [];
  const reader = (cutAt = Infinity) =>
    async function* (_, from) {
      reads.push(from);
      yield bytes.subarray(from, cutAt);
      if (cutAt < bytes.length) throw new FarhandError("link_down", "Cut.");
    };
  return { pack: { id: hash("sha256", bytes), size: bytes.length }, bytes, reader, reads };
}

const isWhole = async (packs, { pack, bytes }) =>
  (await buffer(packs.read(pack, 0, never))).equals(bytes);

test("a pack that was cut goes on where it stopped, on another source too", async () => {
  const { packs, source } = setUp();
  const one = packOf(randomBytes(5 * 2 ** 20 + 7));
  await expect(packs.put(one.pack, one.reader(4_500_000), never)).rejects.toThrow("Cut.");
  expect(await packs.held(one.pack)).toBe(4_500_000);
  await source().put(one.pack, one.reader(), never);
  await packs.put(one.pack, one.reader(), never);
  expect(one.reads).toEqual([0, 4_500_000]);
  expect(await isWhole(packs, one)).toBe(true);
});

test("bytes that do not have the hash are refused, and the right ones are taken afterwards", async () => {
  const { packs } = setUp();
  const [right, wrong] = [packOf(Buffer.from("right")), packOf(Buffer.from("wrong"))];
  await expect(packs.put(right.pack, wrong.reader(), never)).rejects.toThrow("its hash");
  expect(await packs.held(right.pack)).toBe(0);
  await packs.put(right.pack, right.reader(), never);
  expect(await isWhole(packs, right)).toBe(true);
});

test("a worker that names a stored pack with a false size does not spoil it", async () => {
  const { packs } = setUp();
  const [right, longer] = [packOf(Buffer.from("right")), packOf(Buffer.from("right, and more"))];
  await packs.put(right.pack, right.reader(), never, "chat");
  const claimed = { ...right.pack, size: longer.pack.size };
  await expect(packs.put(claimed, longer.reader(), never)).rejects.toThrow("its hash");
  expect(await isWhole(packs, right)).toBe(true);
});

test("a day after it was stored, a pack goes unless a chat that exists needs it", async () => {
  const { packs, store, time } = setUp();
  await store.createChat("made", initialState("made"));
  const all = ["made", "never made", undefined].map((user) => ({
    user,
    ...packOf(Buffer.from(`for ${user}`)),
  }));
  for (const { pack, reader, user } of all) await packs.put(pack, reader(), never, user);
  const keptAt = async (now) => {
    time.now = now;
    await packs.sweep();
    return Promise.all(all.map(async ({ pack }) => (await packs.held(pack)) > 0));
  };
  expect(await keptAt(day - 1)).toEqual([true, true, true]);
  expect(await keptAt(day)).toEqual([true, false, false]);
  expect(await store.listRecords("pack-users")).toHaveLength(1);
});

test("however two sources interleave, a chat keeps its packs until it releases them", async () => {
  const use = fc.record({ source: fc.nat(1), pack: fc.nat(1), releases: fc.boolean() });
  const uses = fc.array(use, { minLength: 2, maxLength: 5 });
  const property = fc.asyncProperty(fc.scheduler(), uses, async (scheduler, chats) => {
    const { store, packs } = setUp();
    const slow = new Proxy(store, {
      get:
        (_, name) =>
        (...args) =>
          scheduler.schedule(Promise.resolve()).then(() => store[name](...args)),
    });
    const clock = {
      now: () => 0,
      after: (_, run) => (void scheduler.schedule(Promise.resolve()).then(run), () => {}),
    };
    const sources = [0, 1].map(() => new StoredPacks(slow, new Leases(slow, clock), clock));
    const both = ["one", "two"].map((text) => packOf(Buffer.from(text)));
    const lives = chats.map(async ({ source, pack: at, releases }, n) => {
      await sources[source].put(both[at].pack, both[at].reader(), never, `chat ${n}`);
      expect(await isWhole(packs, both[at])).toBe(true);
      if (releases) await sources[source].release([both[at].pack], `chat ${n}`);
    });
    await scheduler.waitFor(Promise.all(lives));
    for (const { pack: at, releases } of chats)
      if (!releases) expect(await isWhole(packs, both[at])).toBe(true);
  });
  await fc.assert(property, fuzzing(1, 300));
});
