import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { ManualClock } from "../../test/manual-clock.ts";
import { BatchQueue } from "./batch-queue.ts";
import { limits } from "../support/limits.ts";

const MiB = 1024 * 1024;
const at = (n) => ({ placement: 3, boot: "boot", n });
const notice = (text) => ({ type: "notice", level: "info", text });
const delta = (messageId, offset, text) => {
  return { type: "message.delta", messageId, kind: "text", offset, text };
};
const output = (callId, text) => ({ type: "tool.output", callId, text });
const write = (path, size) => ({ op: "write", path, offset: 0, data: new Uint8Array(size), size });

function open(start = 0) {
  const clock = new ManualClock();
  const queue = new BatchQueue(at(start), clock);
  const batches = queue[Symbol.asyncIterator]();
  return { clock, queue, next: async () => (await batches.next()).value };
}

const isPending = (promise) => Promise.race([promise.then(() => false), setImmediate(true)]);

test("ordinary events wait 16 ms for company", async () => {
  const { clock, queue, next } = open();
  const batch = next();
  queue.push(notice("a"));
  clock.advance(15);
  expect(await isPending(batch)).toBe(true);
  queue.push(notice("b"));
  clock.advance(1);
  expect(await batch).toEqual({ events: [notice("a"), notice("b")], files: [], cursor: at(1) });
});

test("file changes and usage wait longer, for something that a reader would see", async () => {
  const { clock, queue, next } = open();
  const batch = next();
  await queue.pushFiles([write("a", 1)]);
  queue.push({ type: "usage.reported", model: "m", usage: {} });
  clock.advance(99);
  expect(await isPending(batch)).toBe(true);
  clock.advance(1);
  expect(await batch).toMatchObject({ events: [{ model: "m" }], files: [{ path: "a" }] });
});

test("many streaming chats share a slower beat", async () => {
  const clock = new ManualClock();
  const batches = Array.from({ length: 200 }, () => {
    const queue = new BatchQueue(at(0), clock);
    queue.push(notice("a"));
    return queue[Symbol.asyncIterator]().next();
  });
  for (let beat = 0; beat < 4; beat++) {
    expect(await isPending(Promise.race(batches))).toBe(true);
    clock.advance(16);
  }
  expect(await isPending(Promise.all(batches))).toBe(false);
});

test.for([
  delta("m", 0, "first"),
  { type: "tool.requested", callId: "c" },
  { type: "approval.requested", requestId: "q", kind: "shell", subject: "make" },
  { type: "turn.ended", turnId: "t", status: "completed" },
])("$type goes at once, with what came before it", async (event) => {
  const { queue, next } = open();
  await queue.pushFiles([{ op: "mkdir", path: "a" }]);
  queue.push(notice("before"), event);
  expect(await next()).toMatchObject({ events: [notice("before"), event], files: [{ path: "a" }] });
});

test("only neighbours of one message or call are merged, and never in place", async () => {
  const { queue, next } = open();
  const first = delta("m", 0, "a");
  queue.push(first, delta("m", 1, "b"), delta("n", 0, "x"), delta("m", 2, "c"));
  queue.push(output("c", "1"), output("c", "2"), output("d", "3"));
  expect((await next()).events).toEqual([
    delta("m", 0, "ab"),
    delta("n", 0, "x"),
    delta("m", 2, "c"),
    output("c", "12"),
    output("d", "3"),
  ]);
  expect(first.text).toBe("a");
});

test("a slow reader gets fewer batches, numbered on from the start", async () => {
  const { clock, queue, next } = open(40);
  for (const text of ["a", "b"]) {
    queue.push(notice(text));
    clock.advance(100);
  }
  const first = await next();
  queue.push(delta("m", 0, "c"));
  expect([first, await next()]).toMatchObject([
    { events: [notice("a"), notice("b")], cursor: at(41) },
    { events: [{ text: "c" }], cursor: at(42) },
  ]);
});

test("a full batch goes without waiting", async () => {
  const { queue, next } = open();
  queue.push(notice("x".repeat(MiB)), notice("next"));
  expect((await next()).events.length).toBe(1);
});

test("the changes of one operation stay together, unless they are very large", async () => {
  const { queue, next } = open();
  const paths = async () => (await next()).files.map(({ path }) => path);
  await queue.pushFiles([write("a", 2 * MiB), write("b", 2 * MiB)]);
  await queue.pushFiles([write("c", limits.fileChangeBytes), write("d", MiB)]);
  expect([await paths(), await paths(), await paths()]).toEqual([["a", "b"], ["c"], ["d"]]);
});

test.for(["a read", "the end"])("a writer far ahead is held until %s", async (release) => {
  const { queue, next } = open();
  for (let batch = 0; batch < 16; batch++) await queue.pushFiles([write("a", MiB)]);
  const held = queue.pushFiles([write("a", MiB)]);
  expect(await isPending(held)).toBe(true);
  if (release === "a read") await next();
  else queue.end();
  expect(await isPending(held)).toBe(false);
});

test("files count as committed only once their batch is acknowledged", async () => {
  const { queue } = open();
  const { signal } = new AbortController();
  await queue.filesCommitted(signal);
  await queue.pushFiles([write("a", MiB)]);
  await queue.pushFiles([write("b", MiB)]);
  queue.push(notice("no files"));
  expect(queue.filesAt).toEqual(at(2));

  const committed = queue.filesCommitted(signal);
  queue.ack(at(1));
  expect(await isPending(committed)).toBe(true);
  await expect(queue.filesCommitted(AbortSignal.abort("stop"))).rejects.toBe("stop");
  queue.ack(at(2));
  queue.ack(at(1));
  expect(await isPending(committed)).toBe(false);
});

test("a call that started just before the end is still told of, in one last batch", async () => {
  const { queue, next } = open();
  const started = { type: "tool.started", callId: "new", name: "bash", input: {} };
  const ended = (callId) => ({ type: "tool.ended", callId, status: "succeeded", output: "" });
  await queue.pushFiles([write("a", MiB)]);
  queue.push(ended("old"), notice("unread"), started, ended("new"));
  queue.end();
  expect(await next()).toEqual({ events: [started, ended("new")], files: [], cursor: at(1) });
  expect(await next()).toBeUndefined();
});

test("the end wakes the reader, drops what is unread and leaves no timer", async () => {
  const { clock, queue, next } = open();
  const batch = next();
  queue.push(notice("unread"));
  queue.end();
  expect(await batch).toBeUndefined();
  expect(clock.timers.size).toBe(0);
});
