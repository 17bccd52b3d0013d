import { systemClock as clock } from "@farhand/core";
import { expect, test, vi } from "vitest";
import { Silence } from "./silence.ts";

function start() {
  vi.useFakeTimers();
  const silence = new Silence(15_000, clock, () => {});
  const lost = vi.fn();
  for (const name of ["a", "b"]) silence.linked(name);
  silence.watch("a", lost);
  return { silence, lost, [Symbol.dispose]: () => vi.useRealTimers() };
}

test("a worker is lost after a whole silence, and each word from it starts that afresh", () => {
  using watched = start();
  const { silence, lost } = watched;
  silence.unlinked("a", false);
  vi.advanceTimersByTime(14_000);
  silence.linked("a");
  vi.advanceTimersByTime(60_000);
  silence.unlinked("a", false);
  vi.advanceTimersByTime(14_900);
  expect([lost.mock.calls.length, silence.isLost("a")]).toEqual([0, false]);
  vi.advanceTimersByTime(1000);
  expect([lost.mock.calls.length, silence.isLost("a")]).toEqual([1, true]);
});

test("time with no worker linked, or with the source asleep, does not count", () => {
  using watched = start();
  const { silence, lost } = watched;
  silence.unlinked("a", false);
  silence.unlinked("b", false);
  vi.advanceTimersByTime(3_600_000);
  silence.linked("b");
  vi.setSystemTime(Date.now() + 3_600_000);
  vi.advanceTimersByTime(5000);
  expect([lost.mock.calls.length, silence.isLost("a")]).toEqual([0, false]);
});

test("a source that takes a turn over waits out the lease that another may have given", () => {
  using watched = start();
  const { silence } = watched;
  silence.unlinked("a", true);
  vi.advanceTimersByTime(60_000);
  const lost = vi.fn();
  silence.watch("a", lost);
  vi.advanceTimersByTime(14_900);
  expect(lost).not.toHaveBeenCalled();
});
