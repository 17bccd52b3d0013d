import { setImmediate } from "node:timers/promises";
import { foldTranscript, isLive } from "@farhand/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ChatFeed } from "./feed.ts";

const notice = (text) => ({ type: "notice", level: "info", text });
const delta = (messageId, offset, text) => {
  return { type: "message.delta", messageId, kind: "text", offset, text };
};
const waiting = { type: "turn.waiting", reason: "worker", detail: "Worker box is offline." };
/** More than any reader may have waiting. */
const flood = notice("x".repeat(4 * 1024 * 1024 + 1));

function openFeed() {
  const log = [];
  const pagesRead = [];
  const feed = new ChatFeed(0, async (after) => {
    pagesRead.push(after);
    return log.slice(after, after + 3);
  });
  const commit = (body) => {
    const event = { ...body, chatId: "chat", turnId: "turn" };
    if (!isLive(event)) event.seq = log.push(event);
    return event;
  };
  const publish = (...bodies) => bodies.forEach((body) => feed.publish(commit(body)));
  return { feed, log, pagesRead, commit, publish };
}

/** A reader that takes events only when it is told to. */
function follow(feed, after = 0) {
  const events = feed.read(after);
  const seen = [];
  let pending;
  async function take(count = Infinity) {
    for (let taken = 0; taken < count; taken++) {
      const next = await Promise.race([(pending ??= events.next()), setImmediate()]);
      if (!next) break;
      pending = undefined;
      seen.push(next.value);
    }
    return seen;
  }
  return take;
}

test("a reader that keeps up never reads the store", async () => {
  const { feed, pagesRead, publish } = openFeed();
  const take = follow(feed);
  await take();
  publish(delta("m", 0, "a"), notice("one"));
  expect(await take()).toMatchObject([{ text: "a" }, { seq: 1 }]);
  expect(pagesRead).toEqual([]);
});

test("a late reader gets the log after its place, the text so far, and the wait", async () => {
  const { feed, publish } = openFeed();
  publish(notice("one"), notice("two"), delta("m", 0, "Hel"), delta("m", 3, "lo"), waiting);
  expect(await follow(feed, 1)()).toMatchObject([{ seq: 2 }, delta("m", 0, "Hello"), waiting]);
});

test("an event that is committed and not yet published comes once, in its place", async () => {
  const { feed, commit, publish } = openFeed();
  publish(notice("one"));
  const second = commit(notice("two"));
  const take = follow(feed);
  await take();
  publish(delta("m", 0, "a"));
  feed.publish(second);
  expect(await take()).toMatchObject([{ seq: 1 }, { text: "a" }, { seq: 2 }]);
});

test("text and waits that are sent again are shown once", async () => {
  const { feed, publish } = openFeed();
  const take = follow(feed);
  await take();
  publish(delta("m", 0, "Hel"), delta("m", 0, "He"), delta("m", 2, "llo"), delta("n", 5, "gap"));
  publish(waiting, waiting);
  expect(await take()).toMatchObject([delta("m", 0, "Hel"), delta("m", 3, "lo"), waiting]);
});

test.for([
  { what: "many events", bodies: Array(2500).fill(notice("x")) },
  { what: "much text", bodies: [flood, notice("x")] },
])("a reader that is too $what behind is sent to the store", async ({ bodies }) => {
  const { feed, log, pagesRead, publish } = openFeed();
  const take = follow(feed);
  await take();
  publish(...bodies);
  expect((await take()).map(({ seq }) => seq)).toEqual(log.map(({ seq }) => seq));
  expect(pagesRead).not.toEqual([]);
});

test("a reader that fell behind learns that a wait is over", async () => {
  const { feed, publish } = openFeed();
  const take = follow(feed);
  publish(waiting);
  await take();
  publish(flood, { type: "turn.resumed" });
  expect((await take()).map(({ type }) => type)).toEqual([
    "turn.waiting",
    "notice",
    "turn.resumed",
  ]);
});

test("however a reader stalls, it ends with no gap, no repeat and the same tree", async () => {
  const step = fc.record({
    action: fc.constantFrom("stream", "stream", "complete", "discard", "flood", "end", "read"),
    slot: fc.nat(1),
    count: fc.nat(4),
  });
  const steps = fc.array(step, { maxLength: 60, size: "max" });
  const property = fc.asyncProperty(steps, async (plan) => {
    const { feed, log, commit } = openFeed();
    const take = follow(feed);
    const published = [];
    const emit = (body) => {
      published.push(commit(body));
      feed.publish(published.at(-1));
    };
    let open = [];
    for (const [index, { action, slot, count }] of plan.entries()) {
      const { messageId = `m${index}`, text = "" } = open[slot] ?? {};
      if (action === "read") await take(count);
      else if (action === "flood") emit(flood);
      else if (action === "stream") {
        emit(delta(messageId, text.length, `${index},`));
        open[slot] = { messageId, text: `${text}${index},` };
      } else if (action === "end") {
        emit({ type: "turn.ended", status: "completed", text: "" });
        open = [];
      } else {
        const type = action === "complete" ? "message.completed" : "message.discarded";
        emit({ type, messageId, kind: "text", text });
        open[slot] = undefined;
      }
    }

    const seen = await take();
    expect(seen.flatMap(({ seq }) => seq ?? [])).toEqual(log.map(({ seq }) => seq));
    const lengths = new Map();
    for (const { messageId, offset, text } of seen.filter(({ type }) => type === "message.delta")) {
      expect(offset).toBe(lengths.get(messageId) ?? 0);
      lengths.set(messageId, offset + text.length);
    }
    // A message that is still streaming stands wherever its reader first met it.
    const shown = (events) => {
      const nodes = foldTranscript(events).children.filter(({ type }) => type !== "notice");
      const streaming = nodes.filter(({ state }) => state === "streaming");
      return [nodes.filter((node) => !streaming.includes(node)), new Set(streaming)];
    };
    expect(shown(seen)).toEqual(shown(published));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("after a close, a reader gets what is left and then the reason", async () => {
  const { feed, publish } = openFeed();
  const events = feed.read(0);
  const first = events.next();
  publish(notice("last words"));
  feed.close("closed");
  expect((await first).value).toMatchObject({ seq: 1 });
  await expect(events.next()).rejects.toBe("closed");
});

test("a waiting reader stops when its signal aborts", async () => {
  const stop = new AbortController();
  const next = openFeed().feed.read(0, stop.signal).next();
  stop.abort("enough");
  await expect(next).rejects.toBe("enough");
});
