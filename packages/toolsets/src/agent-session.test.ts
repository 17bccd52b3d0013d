import { type Json, systemClock } from "@farhand/core";
import type { ClientEvent } from "@farhand/core/chat";
import { expect, test, vi } from "vitest";
import { agent, startSource } from "../test/fixture.ts";

const go = { initial_message: "Go." };

/** A source with one child, whose first turn is running. */
async function startChild(options?: Parameters<typeof startSource>[0]) {
  const source = await startSource(options);
  const id = await source.child(go, { approve: "ask" });
  await source.client.say(id);
  const tool = (name: string, input = {}, caller?: Parameters<typeof source.call>[2]) =>
    source.call(`agent_session_${name}`, { session_id: id, ...input }, caller);
  return { ...source, id, tool };
}

test("a child has its parent's definition or a registered one, and never the model's", async () => {
  const agents = vi.fn((name: string) => (name === "critic" ? { ...agent, name } : undefined));
  await using source = await startSource({ agents });
  const create = (input: Json) => source.call("agent_session_create", input);
  expect(await create({})).toMatchObject({ definition: "lead", worker: "one", status: "idle" });
  expect(await create({ definition: "critic", worker: "two" })).toMatchObject({
    definition: "critic",
    worker: "two",
  });
  await expect(create({ definition: "other" })).rejects.toThrow(/No agent is registered/);
  await expect(create({ definition: "../critic" })).rejects.toThrow(/No agent is registered/);
  await expect(create({ definition: { kind: "prompt" } })).rejects.toThrow(/Invalid input/);
  await expect(create({ worker: "." })).rejects.toThrow(/on the source/);
  expect(agents.mock.calls).toEqual([["critic"], ["other"]]);
});

test("a message never acts with a freer mode than the turn that sent it", async () => {
  await using child = await startChild();
  const send = (approve: "none" | "all") =>
    child.tool("send", { text: `From ${approve}.`, immediacy: "immediate" }, { approve });
  expect(await send("none")).toMatchObject({ delivery: "queued" });
  expect(await send("all")).toMatchObject({ delivery: "immediate" });
  await expect
    .poll(() => child.client.commands)
    .toMatchObject([{}, { type: "steer", text: "From all." }]);
  const steerId = child.client.commands.find((sent) => sent.type === "steer")?.steerId ?? "";
  await child.client.say(child.id, { type: "steer.taken", steerId });
  await child.client.finish(child.id, "Done.");
  await expect
    .poll(() => child.client.prompts(child.id))
    .toMatchObject([
      { text: "Go.", approve: "ask" },
      { text: "From none.", approve: "none" },
    ]);
});

test("wait returns the last answer once the queue is empty, and reports a failure", async () => {
  await using child = await startChild();
  await child.tool("send", { text: "More." });
  const waiting = child.tool("wait");
  await child.client.finish(child.id, "First.");
  await expect.poll(() => child.client.prompts(child.id)).toHaveLength(2);
  expect(await child.tool("get")).toMatchObject({ is_busy: true, last_turn: { text: "First." } });
  await child.client.finish(child.id, "x".repeat(20_000), "failed");
  expect(await waiting).toMatchObject({
    status: "error",
    timed_out: false,
    last_turn: { status: "failed", truncated: true, text: expect.stringMatching(/^x{16383}…$/) },
  });
  expect((await child.call("agent_session_list", { status: "error" })).sessions).toHaveLength(1);
  expect((await child.call("agent_session_list", { status: "idle" })).sessions).toEqual([]);
});

test("wait and get say which approval a child waits for, and which calls run", async () => {
  await using child = await startChild();
  const attention = child.tool("wait", { wait_for_idle: false });
  const calls = Array.from({ length: 13 }, (_, n): ClientEvent => {
    return { type: "tool.started", callId: `${n}`, name: "bash", input: { n } };
  });
  await child.client.say(
    child.id,
    ...calls,
    { type: "tool.ended", callId: "12", status: "succeeded", output: "" },
    { type: "approval.requested", requestId: "r", kind: "shell", subject: "make" },
  );
  const waiting_for = { reason: "approval", detail: expect.stringContaining("make") };
  expect(await attention).toMatchObject({ waiting_for, timed_out: false });
  expect(await child.tool("wait", { timeout_seconds: 0.01 })).toMatchObject({
    waiting_for,
    timed_out: true,
  });
  const { running } = await child.tool("get");
  expect(running).toHaveLength(10);
  expect(running.at(-1).preview).toBe('bash {"n":11}');
});

test("wait says that a child waits for its worker", async () => {
  await using source = await startSource();
  const session_id = await source.child();
  source.client.away = true;
  await source.call("agent_session_send", { session_id, text: "Go." });
  const report = await source.call("agent_session_wait", { session_id, wait_for_idle: false });
  expect(report).toMatchObject({ status: "running", waiting_for: { reason: "worker" } });
});

test("wait ends with its caller's turn or its child's deletion, and is not for oneself", async () => {
  await using child = await startChild();
  const long = { timeout_seconds: 300 };
  await expect(child.tool("wait", long, { signal: AbortSignal.timeout(20) })).rejects.toThrow(
    /abort/,
  );
  await expect(child.tool("wait", { session_id: "." })).rejects.toThrow(/itself/);
  expect(await child.tool("wait", { timeout_seconds: 0 })).toMatchObject({ timed_out: true });
  const waiting = child.tool("wait", long);
  await child.tool("get");
  await child.chats.remove(child.id);
  await expect(waiting).rejects.toThrow(/no (chat|session)/);
});

test("wait follows a child that another source holds", async () => {
  await using child = await startChild();
  await using other = await startSource({ store: child.store });
  const waiting = other.call("agent_session_wait", { session_id: child.id }, { from: child.root });
  await child.client.finish(child.id, "Done.");
  expect(await waiting).toMatchObject({ status: "idle", last_turn: { text: "Done." } });
});

test("dispose ends a whole branch and frees its places, which acquire takes back", async () => {
  await using child = await startChild({ childLimits: { children: 1 } });
  const grandchild = await child.child(go, { from: child.id });
  await child.tool("send", { text: "Queued." });
  expect(await child.tool("stop", { dispose: true })).toMatchObject({
    status: "stopped",
    disposed: true,
    queued: 0,
  });
  expect(await child.tool("get", { session_id: grandchild })).toMatchObject({
    is_busy: false,
    disposed: true,
  });
  expect(child.client.prompts(child.id)).toHaveLength(1);
  await expect(child.tool("send", { text: "Hello." })).rejects.toThrow(/acquire first/);
  await expect(child.child({}, { from: child.id })).rejects.toThrow(/was disposed/);

  const next = await child.child();
  await expect(child.tool("acquire")).rejects.toThrow(/at most 1 children/);
  await child.tool("stop", { session_id: next, dispose: true });
  expect(await child.tool("acquire")).toMatchObject({ disposed: false });
  await child.tool("send", { text: "Hello." });
});

test("a message that races a disposal does not leave the child running", async () => {
  await using child = await startChild();
  const use = child.chats.use.bind(child.chats);
  vi.spyOn(child.chats, "use").mockImplementationOnce(async (id, work) => {
    await child.tool("stop", { dispose: true });
    return use(id, work);
  });
  await expect(child.tool("send", { text: "Late." })).rejects.toThrow(/was disposed/);
  expect(await child.tool("wait")).toMatchObject({ status: "stopped", disposed: true });
});

test("a child that cannot be stopped yet keeps its place", async () => {
  const hasty = {
    ...systemClock,
    after: (ms: number, act: () => void) => systemClock.after(ms / 100, act),
  };
  await using child = await startChild({ childLimits: { children: 1 }, clock: hasty });
  child.client.away = true;
  expect(await child.tool("stop", { dispose: true })).toMatchObject({
    disposed: false,
    note: expect.any(String),
  });
  await expect(child.child()).rejects.toThrow(/at most 1 children/);
  child.client.away = false;
  await child.tool("wait");
  expect(await child.tool("stop", { dispose: true })).toMatchObject({ disposed: true });
});

test("read_events filters, and pages through events that share a millisecond", async () => {
  await using child = await startChild();
  const texts = Array.from({ length: 450 }, (_, n) => `Line ${n}`);
  const messages = texts.map((text): ClientEvent => {
    return { type: "message.completed", messageId: text, kind: "text", text };
  });
  await child.client.say(child.id, ...messages, { type: "notice", level: "warning", text: "Low." });
  await child.client.finish(child.id, `${"x".repeat(600)} Needle`);
  await child.tool("wait");

  const reads = vi.spyOn(child.store, "readEvents");
  const previews: string[] = [];
  let after_timestamp: string | undefined;
  do {
    const page = await child.tool("read_events", { after_timestamp, search: "line", limit: 200 });
    expect(page.total_matching).toBe(450 - previews.length);
    previews.push(...page.events.map(({ preview }: { preview: string }) => preview));
    after_timestamp = page.next_cursor ?? undefined;
  } while (after_timestamp);
  expect(previews).toEqual(texts);
  expect(Math.max(...reads.mock.calls.map(([, { limit }]) => limit))).toBe(200);

  const read = async (query: object) => (await child.tool("read_events", query)).events;
  expect(await read({})).toHaveLength(20);
  expect(await read({ event_types: ["user", "diagnostic"] })).toMatchObject([
    { preview: "Go." },
    { preview: "warning: Low." },
  ]);
  const [last] = await read({ search: "NEEDLE" });
  expect(last.preview).toHaveLength(500);
  expect(await read({ after_timestamp: last.timestamp })).toEqual([]);
  await expect(read({ after_timestamp: "7" })).rejects.toThrow(/ISO time/);
});
