import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { ManualClock } from "../../core/test/manual-clock.ts";
import { BodyBudget } from "./body-budget.ts";

const piece = Buffer.alloc(2 ** 20, "x");

/** A body that counts the MiB that were taken of it. With `last`, it ends so; without, never. */
function upload(mebibytes, { last, signal } = {}) {
  const sent = { taken: 0 };
  async function* pieces() {
    for (; sent.taken < mebibytes; sent.taken++) yield piece;
    yield* last ?? (await new Promise(() => {}));
  }
  const body = ReadableStream.from(pieces());
  const request = new Request("http://here", { method: "POST", body, duplex: "half", signal });
  return Object.assign(sent, { request });
}

test("past the budget only the oldest body is read, and small ones never wait", async () => {
  const budget = new BodyBudget();
  const uploads = Array.from({ length: 5 }, () => upload(30, { last: [] }));
  const shares = uploads.map(({ request }) => budget.share(request));
  const texts = shares.map((share) => share.text());
  await texts[0];
  await setImmediate();
  expect(uploads.reduce((sum, { taken }) => sum + taken, 0)).toBeLessThan(64 + 30);

  using small = budget.share(new Request("http://here", { method: "POST", body: "{}" }));
  expect(await small.text()).toBe("{}");
  for (const [index, share] of shares.entries()) {
    expect((await texts[index]).length).toBe(30 * piece.length);
    share[Symbol.dispose]();
  }
});

test("a sender that falls silent is refused, and one that leaves stops waiting", async () => {
  const clock = new ManualClock();
  const budget = new BodyBudget(clock);
  const left = new AbortController();
  const read = (...args) =>
    budget
      .share(upload(...args).request)
      .text()
      .catch((error) => error);
  const [silent, waiting] = [read(40), read(40, { signal: left.signal })];
  await setImmediate();
  left.abort("gone");
  expect(await waiting).toMatchObject({ code: "invalid_input" });
  clock.advance(60_000);
  expect(await silent).toMatchObject({ code: "limit_exceeded" });
});

test.for([
  { bytes: 1, others: 2, outcome: "limit_exceeded" },
  { bytes: 1, others: 1, outcome: "read" },
  { bytes: piece.length, others: 2, outcome: "read" },
])("$bytes bytes each 40 s, ahead of $others large bodies: $outcome", async (given) => {
  const clock = new ManualClock();
  const budget = new BodyBudget(clock);
  const read = async ({ request }) => {
    using share = budget.share(request);
    return await share.text().then(
      () => "read",
      ({ code }) => code,
    );
  };
  let sender;
  const body = new ReadableStream({ start: (out) => (sender = out).enqueue(piece) });
  const slow = read({ request: new Request("http://a", { method: "POST", body, duplex: "half" }) });
  await setImmediate();
  const others = Array.from({ length: given.others }, () => read(upload(33, { last: [] })));
  for (let sent = 0; sent < 3; sent++) {
    await setImmediate();
    clock.advance(40_000);
    sender.enqueue(piece.subarray(0, given.bytes));
  }
  sender.close();
  expect(await slow).toBe(given.outcome);
  for (const other of others) expect(await other).toBe("read");
});

test("a connection that is cut mid-body is the sender's fault", async () => {
  const body = new ReadableStream({ pull: (out) => out.error({ code: "ECONNRESET" }) });
  const request = new Request("http://here", { method: "POST", body, duplex: "half" });
  using share = new BodyBudget().share(request);
  await expect(share.text()).rejects.toMatchObject({ code: "invalid_input" });
});

test("an import counts for its unfinished line alone", async () => {
  const budget = new BodyBudget(new ManualClock());
  const drain = async ({ request }) => {
    for await (const _ of budget.share(request).lines());
  };
  await drain(upload(60, { last: [Buffer.from("\n")] }));
  const [first, second] = [upload(60), upload(60)];
  for (const one of [first, second]) {
    void drain(one);
    await setImmediate();
  }
  expect([first.taken, second.taken]).toEqual([60, 4]);
});
