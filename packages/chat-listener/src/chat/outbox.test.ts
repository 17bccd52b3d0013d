import { mkdtempDisposable, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { Outbox } from "./outbox.ts";

async function open(limits) {
  const scratch = await mkdtempDisposable(join(tmpdir(), "farhand-"));
  const directory = join(scratch.path, "outbox");
  const outbox = new Outbox(directory, limits);
  onTestFinished(() => outbox.close().then(() => scratch.remove()));
  const add = async (...texts) => {
    for (const text of texts) await outbox.add(Buffer.from(text));
  };
  const read = (...numbers) =>
    Promise.all(numbers.map(async (n) => (await outbox.get(n))?.toString()));
  return { outbox, directory, add, read };
}

test("a message is kept until it is acknowledged", async () => {
  const { outbox, add, read } = await open({ memoryBytes: 100, diskBytes: 100 });
  await add("one", "two");
  outbox.ack(1);
  outbox.ack(0);
  expect(await read(1, 2, 3)).toEqual([undefined, "two", undefined]);
});

test("an acknowledgement cannot reach ahead of what was added", async () => {
  const { outbox, add, read } = await open({ memoryBytes: 100, diskBytes: 100 });
  await add("one");
  outbox.ack(Number.MAX_SAFE_INTEGER);
  await add("two");
  expect([outbox.acked, await read(2)]).toEqual([1, ["two"]]);
});

test("past its memory it spills to a file with no name, and past that it is full", async () => {
  const { outbox, directory, add, read } = await open({ memoryBytes: 3, diskBytes: 8 });
  await add("one", "two");
  expect([outbox.full, await readdir(directory)]).toEqual([false, []]);
  await add("three");
  expect([outbox.full, await read(3, 1, 2)]).toEqual([true, ["three", "one", "two"]]);

  outbox.ack(3);
  await setImmediate();
  await add("four", "five");
  expect([outbox.full, await read(4, 5)]).toEqual([false, ["four", "five"]]);
});

test("a disk that fails loses nothing, holds the writer back, and is tried again", async () => {
  const { outbox, directory, add, read } = await open({ memoryBytes: 3, diskBytes: 100 });
  await writeFile(directory, "in the way");
  await add("one", "two");
  expect([outbox.full, await read(1, 2)]).toEqual([true, ["one", "two"]]);
  outbox.ack(2);
  expect(outbox.full).toBe(false);

  await rm(directory);
  await add("three", "four");
  expect([outbox.full, await read(3, 4)]).toEqual([false, ["three", "four"]]);
});

test("acknowledgements that race with spills never lose a later message", async () => {
  const steps = fc.array(fc.tuple(fc.string(), fc.nat(3)), { maxLength: 20, size: "max" });
  const property = fc.asyncProperty(steps, async (plan) => {
    const { outbox, add, read } = await open({ memoryBytes: 8, diskBytes: 1000 });
    for (const [index, [text, behind]] of plan.entries()) {
      const adding = add(text);
      outbox.ack(index - behind);
      await adding;
      const kept = plan.slice(outbox.acked, index + 1).map(([message]) => message);
      expect(await read(...kept.map((_, n) => outbox.acked + n + 1))).toEqual(kept);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
