import { text } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { FarhandClient, followChat } from "@farhand/client";
import { foldTranscript, systemClock } from "@farhand/core";
import { startFaultyLink } from "@farhand/harness";
import { afterAll, expect, test, vi } from "vitest";
import { addTurns, hold, startApi } from "./support/api.ts";
import { bash, call, stalled } from "./support/replies.ts";

const world = await startApi();
const { client, model, store } = world;
afterAll(() => world[Symbol.asyncDispose]());

const whole = async (id) => foldTranscript(await Array.fromAsync(client.history(id)));
const isIdle = ({ turn, nodes }) => !turn && nodes.at(-1)?.type === "turn-end";
const run = (id, text) => world.source.chats.use(id, (chat) => chat.run(text));

async function behindLink(clock?) {
  const link = await startFaultyLink({ target: world.url.replace("http", "ws") });
  const url = link.url.replace("ws", "http");
  return Object.assign(link, { client: new FarhandClient({ url, token: world.token, clock }) });
}

test("a long chat opens by its last page, and its pages add up to the whole", async () => {
  const { id } = await client.createChat();
  model.enqueue("First.");
  await client.send(id, { text: "Go.", plan: "The plan." });
  await expect.poll(async () => (await client.getChat(id)).status).toBe("completed");
  await (await world.source.openChat(id)).close();
  await addTurns(store, id, 60);
  await addTurns(store, id, 1, 4500);
  await addTurns(store, id, 60);

  const view = client.watch(id);
  using held = hold(view);
  const first = await held.until(({ loaded }) => loaded);
  const { children, usage, cwd } = await whole(id);
  expect(usage.inputTokens).toBeGreaterThan(0);
  expect(first).toMatchObject({ hasEarlier: true, plan: "The plan.", usage, cwd });
  expect(first.nodes.length).toBeLessThan(110);
  expect(first.nodes[0]).toMatchObject({ role: "user" });
  while (view.snapshot().hasEarlier) await Promise.all([view.loadEarlier(), view.loadEarlier()]);
  const { nodes } = view.snapshot();
  expect(nodes).toEqual(children);
  expect(new Set(nodes.map(({ key }) => key)).size).toBe(nodes.length);
  expect(nodes.at(-2)).toBe(first.nodes.at(-2));
});

test("a late reader sees the approval, the queue and the output so far", async () => {
  const { id } = await client.createChat();
  model.enqueue(bash("echo early; touch mark; sleep 60"));
  const turn = await client.send(id, { text: "Go.", approve: "ask" });
  const queued = await client.send(id, { text: "Later." });
  using early = hold(client.watch(id));
  const asking = await early.until(({ waiting, approvals }) => waiting && approvals[0]);
  expect(asking).toMatchObject({ waiting: { reason: "approval" }, queue: [{ text: "Later." }] });
  // Every page and terminal asks this as it opens, so it must not read all the chats.
  using listing = vi.spyOn(store, "listChats");
  expect((await client.chatPage({ status: "waiting" })).chats).toMatchObject([{ id }]);
  expect(listing.mock.calls.filter(([{ active }]) => !active)).toEqual([]);

  const chat = await client.getChat(id);
  const failing = await followChat(client, chat, { onAsk: () => Promise.reject(new Error("No.")) });
  await expect(Array.fromAsync(failing)).rejects.toThrow("No.");
  let withdrawal;
  async function onAsk({ requestId }, withdrawn) {
    withdrawal = withdrawn;
    await client.answer(id, requestId, { approved: true });
  }
  for await (const { type } of await followChat(client, chat, { onAsk })) {
    if (type !== "tool.output") continue;
    expect(withdrawal.aborted).toBe(true);
    break;
  }
  const running = await early.until(({ nodes }) => nodes[1].liveOutput);
  expect(running.approvals).toEqual([]);
  expect(running.nodes[0]).toBe(asking.nodes[0]);
  expect(asking.nodes[1].approvals[0].answer).toBeUndefined();

  using late = hold(client.watch(id));
  const joined = await late.until(({ nodes }) => nodes[1]?.liveOutput);
  expect(joined.nodes[1].liveOutput.trim()).toBe("early");
  await client.removeQueued(id, queued.id);
  await client.abort(id, turn.id);
  expect((await late.until(isIdle)).nodes).toEqual((await early.until(isIdle)).nodes);
});

test("a view that is cut off mid-message, and then for a whole turn, ends up the same", async () => {
  await using link = await behindLink();
  const { id } = await client.createChat();
  using held = hold(link.client.watch(id));
  const gate = Promise.withResolvers();
  model.enqueue(stalled("Half", gate.promise, " and half."), "Second.");
  await client.send(id, { text: "Go." });
  const streaming = await held.until(({ nodes }) => nodes[1]?.text === "Half");
  link.cut();
  await held.until(({ connection }) => connection.state === "reconnecting");
  const back = await held.until(({ connection }) => connection.state === "live");
  expect(back.nodes.map(({ text }) => text)).toEqual(["Go.", "Half"]);

  link.down();
  gate.resolve();
  await run(id, "Again.");
  link.heal();
  const { nodes, usage } = await held.until((now) => isIdle(now) && now.nodes.length === 6);
  expect(await whole(id)).toMatchObject({ children: nodes, usage });
  expect(nodes[1]).toMatchObject({ key: streaming.nodes[1].key, text: "Half and half." });
});

test("a connection that goes silent is given up", async () => {
  await using link = await behindLink({
    ...systemClock,
    after: (ms, then) => systemClock.after(ms / 25, then),
  });
  using held = hold(link.client.watchWorkers());
  await held.until(({ loaded }) => loaded);
  link.blackHole();
  const { connection } = await held.until((now) => now.connection.state === "reconnecting");
  expect(connection.error.message).toMatch(/stopped answering/);
  link.heal();
  await held.until((now) => now.connection.state === "live");
});

test("views share a connection, a list follows its filter, and a deleted chat fails alone", async () => {
  let open = 0;
  const counting = new FarhandClient({
    ...world,
    fetch(url, init) {
      open++;
      init.signal.addEventListener("abort", () => open--);
      return fetch(url, init);
    },
  });
  const tools = [{ kind: "workspace-gui" }];
  const { id } = await client.createChat({ agent: { ...world.agent, tools } });
  using list = hold(counting.watchChats({ search: "ZÜRICH tab", status: "completed" }));
  using chat = hold(counting.watch(id));
  using workspace = hold(counting.watchWorkspace());
  expect((await list.until(({ loaded }) => loaded)).chats).toEqual([]);
  model.enqueue(call("open_tab", { target: "url", url: "https://example.test/" }), "Done.");
  await run(id, "A tab about Zürich");
  expect((await list.until(({ chats }) => chats[0])).chats).toMatchObject([{ id }]);
  expect(await Array.fromAsync(client.chats({ search: "zürich" }))).toMatchObject([{ id }]);
  const { layout } = await workspace.until((now) => now.layout.panes[0]?.tabs[0]);
  await client.closeTab(layout.panes[0].tabs[0].id);
  await workspace.until((now) => now.layout.panes[0].tabs.length === 0);
  expect(open).toBe(1);

  await client.removeChat(id);
  const { connection } = await chat.until((now) => now.connection.state === "failed");
  expect(connection.error.code).toBe("not_found");
  expect((await list.until(({ chats }) => !chats[0])).connection.state).toBe("live");
  expect(await Array.fromAsync(client.chats({ search: "zürich" }))).toEqual([]);
});

test("a search pages through its matches, and a live list grows on request", async () => {
  const agent = { ...world.agent, name: "numerous" };
  const ids = [];
  while (ids.length < 130) ids.push(await world.source.chats.add({ agent }));
  const { chats, next } = await client.chatPage({ search: "numerous" });
  const rest = await client.chatPage({ search: "numerous", cursor: next });
  expect([...chats, ...rest.chats].map(({ id }) => id).sort()).toEqual(ids.sort());
  expect(rest.next).toBeUndefined();

  const view = client.watchChats({ search: "numerous" });
  using held = hold(view);
  expect(await held.until(({ loaded }) => loaded)).toMatchObject({ chats, hasMore: true });
  view.loadMore();
  expect((await held.until(({ hasMore }) => !hasMore)).chats).toHaveLength(130);
});

test("a download or a stream that is read late is whole, though garbage was collected meanwhile", async () => {
  const { id } = await client.createChat();
  const exported = await client.exportChat(id);
  const events = await client.follow(id, 0);

  setFlagsFromString("--expose-gc");
  for (let round = 0; round < 3; round++) await setImmediate(runInNewContext("gc")());

  expect(await text(exported)).toContain('"sha256"');
  expect((await events[Symbol.asyncIterator]().next()).value).toMatchObject({ seq: 1 });
});
