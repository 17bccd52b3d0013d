import { describe, expect, test } from "vitest";
import { connect, prompt, requestFor } from "../test/fixture.ts";
import { decode, encode, services, toSourceSchema } from "./wire.ts";

const refusal = (code) => expect.objectContaining({ code });
const ended = (turnId) => ({ events: [{ type: "turn.ended", turnId }] });

test("the back end gets the request and the acknowledgements, and says what it holds", async () => {
  await using worker = await connect();
  const { session, run } = worker.open();
  session.ack((await run("one")).cursor);
  expect(worker.sessions).toMatchObject([{ request: requestFor(worker.boot) }]);
  await expect.poll(() => worker.sessions[0].acked).toBe(1);
  expect(await worker.client.held()).toEqual([{ key: "chat" }]);
});

describe("fences", () => {
  test("a prompt meant for another boot never runs", async () => {
    await using worker = await connect();
    const { run } = worker.open({}, requestFor("an earlier boot"));
    await expect(run("one")).rejects.toEqual(refusal("session_lost"));
    expect(worker.sessions).toEqual([]);
  });

  test("a later owner takes over the same session, and the earlier cannot come back", async () => {
    await using worker = await connect();
    const earlier = worker.open({ epoch: 1 });
    await earlier.run("one");
    const later = worker.open({ epoch: 2 });
    expect(await later.run("one")).toMatchObject(ended("one"));
    await expect(earlier.run("stale")).rejects.toEqual(refusal("fenced"));
    await expect(worker.open({ epoch: 1 }).run("stale")).rejects.toEqual(refusal("fenced"));

    expect(await later.run("two")).toMatchObject(ended("two"));
    expect(worker.sessions).toMatchObject([{ commands: [{ id: "one" }, { id: "two" }] }]);
  });

  test("a later placement stops the earlier session for good", async () => {
    await using worker = await connect();
    const earlier = worker.open({ placement: 1 });
    await earlier.run("one");
    await worker.open({ placement: 2 }).run("two");
    await expect(earlier.next()).rejects.toEqual(refusal("fenced"));
    await expect(worker.open({ placement: 1 }).run("one")).rejects.toEqual(refusal("session_lost"));
    expect(worker.sessions.map(({ closed }) => closed)).toEqual([true, false]);
  });

  test("forgetting spares the current placement, and stops an earlier one", async () => {
    await using worker = await connect();
    const { run, next } = worker.open({ placement: 2 });
    await run("one");
    await worker.client.forget("chat", 2);
    expect(await run("two")).toMatchObject(ended("two"));
    await worker.client.forget("chat", 3);
    await expect(next()).rejects.toEqual(refusal("fenced"));
    expect(worker.sessions[0].closed).toBe(true);
    expect(worker.forgotten.at(-1)).toEqual(["chat", 3]);
  });

  test("an opening that arrives after its chat was forgotten is refused", async () => {
    await using worker = await connect();
    await worker.client.forget("chat", 2);
    await expect(worker.open({ placement: 1 }).run("one")).rejects.toEqual(refusal("session_lost"));
    expect(await worker.open({ placement: 2 }).run("two")).toMatchObject(ended("two"));
  });

  test.for([
    ["behind what was acknowledged", { n: 0 }, "conflict"],
    ["ahead of what was sent", { n: 3 }, "session_lost"],
    ["in a session that the worker never had", { key: "other", n: 1 }, "session_lost"],
  ])("a cursor %s is refused", async ([, place, code]) => {
    await using worker = await connect();
    const { session, run } = worker.open();
    session.ack((await run("one")).cursor);
    await run("two");
    await expect(worker.open(place).next()).rejects.toEqual(refusal(code));
    expect(await run("three")).toMatchObject(ended("three"));
  });
});

describe("a session that its source has closed", () => {
  async function leave(worker, session) {
    await session.close();
    await expect.poll(() => worker.timers.size).toBe(1);
    for (const { fire } of worker.timers) fire();
  }

  test("is stopped once all is committed, and is never remade", async () => {
    await using worker = await connect();
    const { session, run } = worker.open();
    session.ack((await run("one")).cursor);
    await leave(worker, session);
    expect(worker.sessions[0].closed).toBe(true);
    await expect(worker.open().run("one")).rejects.toEqual(refusal("session_lost"));
  });

  test("is kept while it has output that is not committed", async () => {
    await using worker = await connect();
    const { session, run } = worker.open();
    await run("one");
    await leave(worker, session);
    expect(await worker.open().next()).toMatchObject(ended("one"));
  });

  test("is kept while its turn runs", async () => {
    await using worker = await connect((_, { output }) =>
      output.push({ type: "tool.requested", callId: "c" }),
    );
    const { session, run } = worker.open();
    session.ack((await run("one")).cursor);
    await leave(worker, session);
    worker.sessions[0].output.push({ type: "turn.ended", turnId: "one", status: "completed" });
    expect(await worker.open({ n: 1 }).next()).toMatchObject(ended("one"));
  });
});

test("a full outbox holds the back end until an acknowledgement makes room", async () => {
  await using worker = await connect(undefined, { outbox: { memoryBytes: 1, diskBytes: 0 } });
  const { session, run, next } = worker.open();
  const { cursor } = await run("one");
  session.send(prompt("two"));
  await expect.poll(() => worker.sessions[0].commands).toHaveLength(2);
  expect(worker.sessions[0].yielded).toHaveLength(1);
  session.ack(cursor);
  expect(await next()).toMatchObject(ended("two"));
});

test("a worker that stops ends its sessions, and opens no more", async () => {
  await using worker = await connect();
  const { run, next } = worker.open();
  await run("one");
  await worker.listener.close();
  await expect(next()).rejects.toEqual(refusal("session_lost"));
  await expect(worker.open({ key: "other" }).run("one")).rejects.toEqual(refusal("session_lost"));
  expect(worker.sessions).toMatchObject([{ closed: true }]);
});

test("a provider with no back end is named", async () => {
  await using worker = await connect(undefined, { backends: {} });
  await expect(worker.open().run("one")).rejects.toMatchObject({
    code: "unsupported",
    message: expect.stringContaining("github-copilot"),
  });
});

const opening = (boot, key = "bad") =>
  encode({ type: "open", request: requestFor(boot, { key }), acked: 0 });

test.for([
  ["garbage", () => [Buffer.from("no")], "no readable header"],
  ["a command first", () => [encode({ type: "command", command: prompt("t") })], "begin with open"],
  ["a key that is a path", (boot) => [opening(boot, "../out")], "request.key"],
  ["a second opening", (boot) => [opening(boot), opening(boot)], "opened twice"],
  [
    "a bad command",
    (boot) => [opening(boot), encode({ type: "command", command: {} })],
    "command.type",
  ],
])("%s fails only its own chat, with a clear error", async ([, messages, text]) => {
  await using worker = await connect();
  const { run } = worker.open();
  await run("one");

  const link = await worker.pair.peer.connected();
  const channel = link.open(services.chat);
  for (const message of messages(worker.boot)) await channel.send(message);
  expect(await Array.fromAsync(channel, (bytes) => decode(toSourceSchema, bytes))).toEqual([
    { type: "error", error: { code: "protocol", message: expect.stringContaining(text) } },
  ]);
  expect(await run("two")).toMatchObject(ended("two"));
  expect(link.closed.aborted).toBe(false);
});
