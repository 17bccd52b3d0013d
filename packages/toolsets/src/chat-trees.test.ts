import { systemClock } from "@farhand/core";
import { expect, test, vi } from "vitest";
import { agent, startSource } from "../test/fixture.ts";
import { createToolsets } from "./toolsets.ts";

const fulfilled = async (calls: Promise<string>[]) =>
  (await Promise.allSettled(calls)).flatMap((call) =>
    call.status === "fulfilled" ? call.value : [],
  );

test("a chat reaches its descendants, and every other chat as if it did not exist", async () => {
  await using source = await startSource();
  const [from, sibling] = [await source.child(), await source.child()];
  const grandchild = await source.child({}, { from });
  const stranger = await source.chats.add({ agent, worker: "one" });
  expect(await source.call("agent_session_get", { session_id: grandchild })).toMatchObject({
    status: "idle",
  });
  expect(await source.call("agent_session_get", { session_id: "." }, { from })).toMatchObject({
    session_id: from,
  });
  expect((await source.call("agent_session_list")).sessions).toMatchObject([
    { session_id: from },
    { session_id: sibling },
  ]);

  for (const tool of ["get", "send", "stop", "read_events", "wait", "on_complete", "acquire"]) {
    for (const id of [source.root, sibling, stranger, "nothing"]) {
      const input = { session_id: id, text: "Hello.", message: "Done." };
      expect(await source.attempt(`agent_session_${tool}`, input, { from })).toEqual({
        status: "failed",
        output: `There is no session ${id}. See agent_session_list.`,
      });
    }
  }
  expect(source.client.commands).toEqual([]);
});

test("limits depth, also once the chats above are deleted", async () => {
  await using source = await startSource({ childLimits: { depth: 2 } });
  const child = await source.child();
  const from = await source.child({}, { from: child });
  await expect(source.child({}, { from })).rejects.toThrow(/at most 2 deep/);
  await source.chats.remove(child);
  await expect(source.child({}, { from })).rejects.toThrow(/at most 2 deep/);
  expect(await source.call("agent_session_get", { session_id: from })).toMatchObject({
    status: "idle",
  });
});

test("limits one chat's children and the whole tree's, under calls from two sources at once", async () => {
  const childLimits = { children: 3, tree: 5 };
  await using one = await startSource({ childLimits });
  await using two = await startSource({ childLimits, store: one.store });
  const burst = (from: string) => [one, two, one, two].map((by) => by.child({}, { from }));
  const children = await fulfilled(burst(one.root));
  expect(children).toHaveLength(3);
  expect(await fulfilled(children.flatMap(burst))).toHaveLength(2);
  expect((await one.chats.list()).chats).toHaveLength(2 + 5);
});

test("a child that could not be made, or was deleted, holds no place", async () => {
  await using source = await startSource({ childLimits: { children: 1 } });
  await expect(source.child({ worker: "unknown" })).rejects.toThrow(/No such worker/);
  const session_id = await source.child();
  await source.chats.remove(session_id);
  expect((await source.call("agent_session_list")).sessions).toEqual([]);
  await expect(source.call("agent_session_get", { session_id })).rejects.toThrow(/no session/);
  await source.child();
});

test("the place that a dead source held lapses", async () => {
  const childLimits = { children: 1 };
  await using dead = await startSource({ childLimits });
  const adding = vi.spyOn(dead.chats, "addChild").mockReturnValue(new Promise(() => {}));
  void dead.child();
  await expect.poll(() => adding).toHaveBeenCalled();

  let ahead = 0;
  const clock = { ...systemClock, now: () => Date.now() + ahead };
  await using next = await startSource({ childLimits, clock, store: dead.store });
  await expect(next.child({}, { from: dead.root })).rejects.toThrow(/at most 1 children/);
  ahead = 3 * 60_000;
  await next.child({}, { from: dead.root });
});

test("a source that starts forgets only the trees whose chats are all gone", async () => {
  await using first = await startSource();
  const orphaned = await first.chats.add({ agent, worker: "one" });
  await first.child({}, { from: orphaned });
  for (const id of [await first.child(), first.root, orphaned]) await first.chats.remove(id);
  await using second = await startSource({ store: first.store });
  await expect
    .poll(() => second.store.listRecords("chat-trees"))
    .toMatchObject([{ key: orphaned }]);
});

test("refuses a limit that is no whole number", async () => {
  await using source = await startSource();
  const options = {
    chats: source.chats,
    records: source.store,
    childLimits: { depth: Number.NaN },
  };
  expect(() => createToolsets(options)).toThrow(/childLimits.depth/);
});
