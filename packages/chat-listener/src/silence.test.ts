import { systemClock as clock } from "@farhand/core";
import { expect, test, vi } from "vitest";
import { Silence } from "./silence.ts";
import { ToolLease } from "./tool-lease.ts";

function start() {
  vi.useFakeTimers();
  const silence = new Silence(15_000, clock, () => {});
  const lost = vi.fn();
  for (const name of ["a", "b"]) silence.heard(name);
  silence.watch("a", lost);
  return { silence, lost, [Symbol.dispose]: () => vi.useRealTimers() };
}

test("a worker is lost after a whole silence, and each word from it starts that afresh", () => {
  using watched = start();
  const { silence, lost } = watched;
  silence.fell("a", false);
  vi.advanceTimersByTime(14_000);
  silence.heard("a");
  vi.advanceTimersByTime(60_000);
  silence.fell("a", false);
  vi.advanceTimersByTime(14_900);
  expect([lost.mock.calls.length, silence.isLost("a")]).toEqual([0, false]);
  vi.advanceTimersByTime(1000);
  expect([lost.mock.calls.length, silence.isLost("a")]).toEqual([1, true]);
});

test("time with no worker linked, or with the source asleep, does not count", () => {
  using watched = start();
  const { silence, lost } = watched;
  silence.fell("a", false);
  silence.fell("b", false);
  vi.advanceTimersByTime(3_600_000);
  silence.heard("b");
  vi.setSystemTime(Date.now() + 3_600_000);
  vi.advanceTimersByTime(5000);
  expect([lost.mock.calls.length, silence.isLost("a")]).toEqual([0, false]);
});

test("a source that takes a turn over waits out the lease that another may have given", () => {
  using watched = start();
  const { silence } = watched;
  silence.fell("a", true);
  vi.advanceTimersByTime(60_000);
  const lost = vi.fn();
  silence.watch("a", lost);
  vi.advanceTimersByTime(14_900);
  expect(lost).not.toHaveBeenCalled();
});

test("a lease runs from its asking, so a grant that lay in a buffer is worth nothing", async () => {
  using _timers = start();
  const asked = [];
  const lease = new ToolLease(({ at }) => asked.push(at), clock);
  const started = vi.fn();
  lease.renew();
  const waiting = lease.wait().then(started);
  await vi.advanceTimersByTimeAsync(11_000);
  lease.granted(asked[0], 10_000);
  await vi.advanceTimersByTimeAsync(0);
  expect(started).not.toHaveBeenCalled();
  lease.granted(asked.at(-1), 10_000);
  await waiting;

  vi.setSystemTime(Date.now() + 10_000);
  const refused = lease.wait();
  lease.end();
  lease.refuse();
  await expect(refused).rejects.toMatchObject({ code: "fenced" });
});
