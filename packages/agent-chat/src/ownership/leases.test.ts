import { hostname } from "node:os";
import { systemClock } from "@farhand/core";
import { MemoryStore } from "@farhand/store-memory";
import { expect, test, vi } from "vitest";
import { Leases } from "./leases.ts";

async function setUp() {
  const time = { now: 0 };
  const clock = { ...systemClock, now: () => time.now };
  const store = new MemoryStore({ clock });
  await store.createChat("chat", null);
  const source = () => new Leases(store, clock, 1000, "an address");
  return { time, store, source, chat: () => store.getChat("chat") };
}

test("a lease is sure from when its renewal was sent, not from the answer", async () => {
  const { time, store, source, chat } = await setUp();
  const leases = source();
  await leases.hold(await chat());
  const renew = store.renewLeases.bind(store);
  vi.spyOn(store, "renewLeases").mockImplementation((...args) => {
    time.now += 900;
    return renew(...args);
  });
  time.now = 500;
  await leases.renew();
  expect(leases.allSure).toBe(true);
  time.now = 1500;
  expect(leases.allSure).toBe(false);
});

test("neither another chat's lease nor a renewal vouches for one that was taken", async () => {
  const { time, store, source, chat } = await setUp();
  const leases = source();
  const { lost, forget } = await leases.hold(await chat());
  time.now = 1000;
  await store.acquireLease("chat", "a rival", 1000);
  await leases.hold(await store.createChat("other", null));
  expect(leases.allSure).toBe(false);
  await leases.renew();
  expect([lost.aborted, leases.allSure]).toEqual([true, false]);
  forget();
  expect(leases.allSure).toBe(true);
});

test("after an outage, a lapsed lease is left to its owner for a moment", async () => {
  const { time, source, chat } = await setUp();
  const [owner, rival] = [source(), source()];
  await owner.hold(await chat());
  for (time.now of [5000, 5200, 5400]) {
    await expect(rival.acquire(await chat())).rejects.toMatchObject({ code: "conflict" });
    await rival.renew();
  }
  time.now = 5600;
  expect((await rival.acquire(await chat())).lease.epoch).toBe(2);
});

test("a process on another machine of the same name is not taken for dead", async () => {
  const { store, source, chat } = await setUp();
  await store.acquireLease("chat", `${hostname()}/99999999/another-boot/random/`, 1000);
  await expect(source().acquire(await chat())).rejects.toMatchObject({ code: "conflict" });
});
