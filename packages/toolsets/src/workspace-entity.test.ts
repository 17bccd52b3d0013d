import { FarhandError, type Json } from "@farhand/core";
import { expect, test, vi } from "vitest";
import { startSource } from "../test/fixture.ts";
import { toolsetLimits } from "./limits.ts";

type Source = Awaited<ReturnType<typeof startSource>>;

const update = (source: Source, ...changes: Json[]) =>
  source.call("workspaces_entity_update", {
    "update-metadata": { comment: { text: "A test." } },
    changes,
  });
const add = (data: Json, id?: string) => ({
  "entity-change-mode": "replace",
  "entity-id": id,
  data,
});
const change = (read: { entityId: string; concurrencyTag: string }, data: Json) => ({
  "entity-change-mode": Array.isArray(data) ? "json-patch" : "replace",
  "entity-id": read.entityId,
  "concurrency-tag": read.concurrencyTag,
  data,
});
const dataOf = async ({ entities }: Source) => (await entities.list()).map(({ data }) => data);

test("adds, replaces, patches and deletes", async () => {
  await using source = await startSource();
  const { entityId } = await source.call("workspaces_entity_generate_guid");
  const added = await update(source, add({ n: 1 }, entityId.toUpperCase()));
  const replaced = await update(source, change(added.results[0], { n: 2, other: true }));
  const patch = [{ op: "replace", path: "/n", value: 3 }];
  const { changeId, results } = await update(source, change(replaced.results[0], patch));

  const query = { "get-entity": [{ "entity-id": entityId }], properties: ["n"] };
  const { concurrencyTag } = results[0];
  expect((await source.call("workspaces_entity_get", query)).batches[0].entities).toEqual([
    { entityId, concurrencyTag, changeId, modifiedTime: expect.any(String), data: { n: 3 } },
  ]);
  expect(await source.entities.get(entityId)).toMatchObject({
    comment: "A test.",
    chatId: source.root,
  });
  await update(source, change(results[0], null));
  expect(await dataOf(source)).toEqual([]);
});

test("a stale or missing tag is a conflict, also once the entity is deleted and added anew", async () => {
  await using source = await startSource();
  const [first] = (await update(source, add({ n: 1 }))).results;
  await expect(update(source, add({ n: 2 }, first.entityId))).rejects.toThrow(/Conflict.*exists/);
  await update(source, change(first, null));
  await expect(update(source, change(first, { n: 2 }))).rejects.toThrow(/Conflict.*no longer/);
  await update(source, add({ n: 3 }, first.entityId));
  await expect(update(source, change(first, { n: 4 }))).rejects.toThrow(/Conflict.*has changed/);
  expect(await dataOf(source)).toEqual([{ n: 3 }]);
});

test("one bad change leaves all of its update unapplied, and is named", async () => {
  await using source = await startSource();
  const [a, b] = (await update(source, add({ name: "a" }), add({ name: "b" }))).results;
  const before = await source.entities.list();
  const deep = JSON.parse(`${'{"a":'.repeat(70)}1${"}".repeat(70)}`);
  for (const [bad, message] of [
    [change({ ...b, concurrencyTag: "old" }, {}), /changes\[2\]: Conflict/],
    [change(b, [{ op: "remove", path: "/missing" }]), /changes\[2\]: Patch operation 0/],
    [change(b, [{ op: "replace", path: "", value: 1 }]), /expected object/],
    [change(a, {}), /changed twice/],
    [add({ name: "b" }), /named b/],
    [add({ name: "/b" }), /no empty part/],
    [add({ text: "é".repeat(toolsetLimits.entityBytes / 2) }), /256 KiB/],
    [add(deep), /64 deep/],
    [add(JSON.parse('{"__proto__":{}}')), /reserved/],
  ] as const) {
    const refused = update(source, change(a, null), add({ name: "c" }), bad);
    await expect(refused).rejects.toThrow(message);
    await expect(refused).rejects.toThrow(/^No change was applied/);
  }
  expect(await source.entities.list()).toEqual(before);
});

test("of two sources that write with one tag, one wins, and other writes are all kept", async () => {
  await using one = await startSource();
  await using two = await startSource({ store: one.store });
  const [read] = (await update(one, add({ n: 0 }))).results;
  const rivals = [one, two, one, two];
  const outcomes = await Promise.allSettled(rivals.map((by) => update(by, change(read, { n: 1 }))));
  expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  await Promise.all(rivals.map((by) => update(by, add({}))));
  expect(await dataOf(two)).toHaveLength(5);
});

test("a write whose outcome is unknown says so, and is not repeated", async () => {
  await using source = await startSource();
  const outage = new FarhandError("store_unavailable", "The store is away.");
  vi.spyOn(source.store, "putRecord").mockRejectedValueOnce(outage);
  await expect(update(source, add({}))).rejects.toThrow(/either whole or not at all/);
  expect(await dataOf(source)).toEqual([]);
});

test("finds entities by name, type and place", async () => {
  await using source = await startSource();
  const names = ["p", "p/a", "p/a/x", "p/b", "pq"];
  const typed = names.map((name) =>
    add({ name, "entity-types": name.includes("a") ? ["task"] : [] }),
  );
  const { results } = await update(source, ...typed, add({}));
  const { batches } = await source.call("workspaces_entity_get", {
    "get-entity": [
      { "entity-name": "p" },
      { "entity-name": "p", "enumerate-children": "children" },
      { "entity-id": results[0].entityId, "enumerate-children": "all-children" },
      { "entity-type-names": ["task"] },
      { "enumerate-children": "children" },
      { "entity-id": results[5].entityId, "enumerate-children": "all-children" },
    ],
  });
  type Batch = { entities: { data: { name: string } }[] };
  expect(batches.map(({ entities }: Batch) => entities.map(({ data }) => data.name))).toEqual([
    ["p"],
    ["p/a", "p/b"],
    ["p/a", "p/a/x", "p/b"],
    ["p/a", "p/a/x"],
    ["p", "pq"],
    [],
  ]);
});

test("bounds the count of entities, and reads many by page", async () => {
  await using source = await startSource();
  const empty = { mode: "replace", data: {} } as const;
  const all = Array.from({ length: toolsetLimits.entities }, () => empty);
  await source.entities.update(all, { comment: "" });
  await expect(update(source, add({}))).rejects.toThrow(/at most 5000 entities/);
  const { batches } = await source.call("workspaces_entity_get", {
    "get-entity": [{}, { skip: 4900 }],
  });
  expect(batches[0]).toMatchObject({
    totalMatching: 5000,
    nextSkip: 200,
    entities: { length: 200 },
  });
  expect(batches[1]).toEqual({
    totalMatching: 5000,
    entities: expect.objectContaining({ length: 100 }),
  });
});

test("bounds the size of all entities, and of one answer", async () => {
  await using source = await startSource();
  const large = add({ text: "x".repeat(250 * 1024) });
  await update(source, ...Array.from({ length: 14 }, () => large));
  await expect(update(source, large)).rejects.toThrow(/KiB in all/);
  const { batches } = await source.call("workspaces_entity_get", { "get-entity": [{}] });
  expect(batches[0]).toMatchObject({ totalMatching: 14, nextSkip: 4 });
});

test("a watcher sees changes from this source and from another, until the toolsets close", async () => {
  await using one = await startSource();
  await using two = await startSource({ store: one.store });
  const lists = one.entities.watch();
  expect((await lists.next()).value).toEqual([]);
  await update(one, add({}));
  expect((await lists.next()).value).toHaveLength(1);
  const next = lists.next();
  await update(two, add({}));
  expect((await next).value).toHaveLength(2);
  const last = lists.next();
  await one.close();
  expect((await last).done).toBe(true);
});
