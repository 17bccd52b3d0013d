import { defineTool, FarhandError } from "@farhand/core";
import { expect, test, vi } from "vitest";
import { startSource } from "../test/fixture.ts";
import { toolsetLimits } from "./limits.ts";

/** The root has asked, in a turn of mode `ask`, to hear when a child in mode `all` is done. */
async function startWaiting() {
  const source = await startSource();
  const session_id = await source.child({ initial_message: "Go." }, { approve: "all" });
  const ask = () =>
    source.call("agent_session_on_complete", { session_id, message: "Look." }, { approve: "ask" });
  await ask();
  const pending = () => source.store.listRecords("completion-notices");
  /** The prompts that the root has stored, once no notice is pending. */
  async function delivered(chatId = source.root) {
    await expect.poll(pending).toEqual([]);
    const events = await source.store.readEvents(chatId, { limit: 1000 });
    const prompts = events.filter(
      (event) => event.type === "turn.queued" || event.type === "turn.started",
    );
    return [...new Map(prompts.map((event) => [event.turnId, event])).values()];
  }
  return { ...source, id: session_id, ask, pending, delivered };
}

test("waits for the child, and has the mode of the turn that asked", async () => {
  await using source = await startWaiting();
  await source.call("agent_session_wait", { session_id: source.id, timeout_seconds: 0.05 });
  expect((await source.chats.get(source.root)).status).toBe("new");
  await source.client.finish(source.id, "Done.");
  expect(await source.delivered()).toMatchObject([{ text: "Look.", approve: "ask" }]);
  await source.ask();
  expect(await source.delivered()).toHaveLength(2);
});

test("survives a restart, and is left alone by a source that does not resume", async () => {
  await using first = await startWaiting();
  const { store, client } = first;
  await client.say(first.id);
  await first.close();
  {
    await using passing = await startSource({ store, client, resume: false });
    await passing.call("agent_session_acquire", { session_id: first.id }, { from: first.root });
    await client.finish(first.id, "Done.");
    await passing.call("agent_session_wait", { session_id: first.id }, { from: first.root });
  }
  expect(await first.pending()).toHaveLength(1);
  await using _next = await startSource({ store, client });
  expect(await first.delivered()).toMatchObject([{ text: "Look.", approve: "ask" }]);
});

test("is not sent again by a source that finds it sent but not yet crossed off", async () => {
  await using first = await startWaiting();
  const { store, client } = first;
  const outage = new FarhandError("store_unavailable", "The store is away.");
  const deleting = vi.spyOn(store, "deleteRecord").mockRejectedValue(outage);
  await client.finish(first.id, "Done.");
  await client.finish(first.root, "Seen.");
  await first.close();
  deleting.mockRestore();
  expect(await first.pending()).toHaveLength(1);
  await using _next = await startSource({ store, client });
  expect(await first.delivered()).toHaveLength(1);
});

test("waits while the parent lacks the tools that a program gave it", async () => {
  await using source = await startWaiting();
  const tools = [defineTool({ name: "own", description: "", handler: () => "" })];
  await (await source.chats.open(source.root, { tools })).close();
  await source.client.finish(source.id, "Done.");
  const looks = vi.spyOn(source.store, "getRecord");
  const attempts = () => looks.mock.calls.filter(([name]) => name === "completion-notices").length;
  await expect.poll(attempts).toBeGreaterThan(1);
  expect((await source.chats.get(source.root)).status).toBe("new");
  await source.chats.open(source.root, { tools });
  expect(await source.delivered()).toHaveLength(1);
});

test("says so if the child is deleted", async () => {
  await using source = await startWaiting();
  await source.call("agent_session_wait", { session_id: source.id, timeout_seconds: 0.05 });
  await source.chats.remove(source.id);
  expect(await source.delivered()).toMatchObject([
    { text: expect.stringMatching(/^Look.*deleted/s) },
  ]);
});

test("is dropped if the parent is deleted", async () => {
  await using source = await startWaiting();
  await source.chats.remove(source.root);
  await source.client.finish(source.id, "Done.");
  await expect.poll(source.pending).toEqual([]);
});

test("does not wake a chat that was disposed", async () => {
  await using source = await startWaiting();
  const from = source.id;
  const session_id = await source.child({ initial_message: "Go." }, { from });
  await source.call("agent_session_on_complete", { session_id, message: "Wake." }, { from });
  await source.call("agent_session_stop", { session_id: from, dispose: true });
  expect(await source.delivered(from)).toMatchObject([{ text: "Go." }]);
});

test("bounds how many a chat has waiting", async () => {
  await using source = await startWaiting();
  await Promise.allSettled(Array.from({ length: 40 }, source.ask));
  expect(await source.pending()).toHaveLength(toolsetLimits.noticesPerChat);
});

test("tightening the chat reaches its child, and the notice that waits for it", async () => {
  await using source = await startWaiting();
  await source.client.say(source.id);
  await source.chats.tighten(source.root, "none");

  const ofChild = await source.store.readEvents(source.id, { limit: 1000 });
  expect(ofChild.at(-1)).toMatchObject({ type: "turn.tightened", approve: "none" });
  await source.client.finish(source.id, "Done.");
  expect(await source.delivered()).toMatchObject([{ text: "Look.", approve: "none" }]);
});
