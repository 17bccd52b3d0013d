import { systemClock } from "@farhand/core";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TurnTimer } from "./turn-timer.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function start(excused) {
  const timeouts = [];
  const options = { clock: systemClock, silenceMs: 90_000, promptMs: 300_000 };
  const timer = new TurnTimer({
    ...options,
    isStillWorking: async () => excused,
    onTimeout: (what) => timeouts.push(what),
  });
  const after = async (seconds) => (await vi.advanceTimersByTimeAsync(seconds * 1000), timeouts);
  return { timer, after };
}

test("a silence counts from the last word", async () => {
  const { timer, after } = start(false);
  await after(80);
  timer.heard();
  expect(await after(89)).toEqual([]);
  expect(await after(1)).toEqual(["was silent for 90 s"]);
});

test("a tool may be silent, but the prompt has a limit, less the time spent waiting for a person", async () => {
  const { timer, after } = start(true);
  await after(200);
  const person = Promise.withResolvers();
  void timer.pausedFor(person.promise);
  expect(await after(86_400)).toEqual([]);
  person.resolve();
  expect(await after(99)).toEqual([]);
  expect(await after(1)).toEqual(["took over 300 s for one prompt"]);
});
