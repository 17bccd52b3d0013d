import { expect, test } from "vitest";
import { operations } from "./operations.ts";
import { simulate } from "./run.ts";

const { SEED, SEEDS = "2000" } = process.env;

/** Runs that never got to these would prove little. */
const states = [
  "a turn ends as completed",
  "a turn ends as aborted",
  "a turn ends as interrupted",
  "a turn loses its worker",
  "a turn goes on in a new session",
  "a call is interrupted",
  "a chat moves with its files",
  "a worker acts on a turn that has ended",
  "a worker reports calls that went unheard",
  "a checkpoint stands in for lost files",
  "a source takes up an open turn",
  "a source that has lost its lease tries to write",
  "a commit whose answer was lost is made again",
  "a copy changes worker",
  "a copy is evicted",
  "a copy is made again",
  "a copy is given newer edits",
  "a pack goes on to a worker from where it was cut",
  "a pack goes on to the store from where it was cut",
  "a pack is deleted",
  "packs or copies are left for a sweep",
];

const seeds = SEED ? [Number(SEED)] : Array.from({ length: Number(SEEDS) }, (_, at) => at + 1);

test(`${SEED ? "one seed" : "every seed"} keeps the guarantees`, { timeout: 0 }, async () => {
  const failures: string[] = [];
  const seedsWith: Record<string, number> = {};
  for (const seed of seeds) {
    const { failure, trace } = await simulate(seed);
    if (SEED) process.stdout.write(`${trace.text}\n`);
    if (failure) failures.push(`SEED=${seed} ${failure}`);
    for (const kind of trace.reached) seedsWith[kind] = (seedsWith[kind] ?? 0) + 1;
  }
  const tally = Object.entries(seedsWith).map(([kind, count]) => `${kind}: ${count}\n`);
  if (process.env.SEEDS) process.stdout.write(tally.sort().join(""));
  expect(failures).toEqual([]);
  const isRare = (kind: string) => (seedsWith[kind] ?? 0) < Math.floor(seeds.length / 400);
  expect([...Object.keys(operations), ...states].filter(isRare)).toEqual([]);
});

test("a seed gives the same trace each time, whatever ran before it", async () => {
  const traces = new Map<number, string>();
  for (let seed = 1; seed <= 50; seed++) traces.set(seed, (await simulate(seed)).trace.text);
  for (const [seed, text] of [...traces].reverse())
    expect((await simulate(seed)).trace.text).toBe(text);
});
