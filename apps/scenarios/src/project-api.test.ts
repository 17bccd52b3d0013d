import { hash, randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { FarhandClient } from "@farhand/client";
import { createSource } from "@farhand/kit";
import { createApi, Tokens } from "@farhand/server";
import { MemoryStore } from "@farhand/store-memory";
import { afterAll, expect, test } from "vitest";
import { startApi } from "./support/api.ts";

const world = await startApi();
afterAll(() => world[Symbol.asyncDispose]());
const { client, source, directory, url, token } = world;
await writeFile(join(directory, "a.txt"), "a\n");

const packOf = (bytes) => ({ id: hash("sha256", bytes), size: bytes.length });

test("an upload goes on after each cut, and sends only what the store lacks", async () => {
  const bytes = randomBytes(3 * 2 ** 20);
  const pack = packOf(bytes);
  async function* readPack(_, from) {
    for (let at = from; at < bytes.length; at += 65_536) yield bytes.subarray(at, at + 65_536);
  }
  const offsets = [];
  const cutting = new FarhandClient({
    url,
    token,
    async fetch(target, init) {
      if (init.method !== "PUT") return fetch(target, init);
      offsets.push(Number(new URL(target).searchParams.get("from")));
      const body = (await buffer(init.body)).subarray(0, 2 ** 20);
      await (await fetch(target, { ...init, body })).text();
      throw new Error("The connection was reset.");
    },
  });
  await cutting.uploadPacks([pack], readPack);
  expect(offsets).toEqual([0, 2 ** 20, 2 ** 21]);
  expect(packOf(await buffer(source.chats.projects.read(pack)))).toEqual(pack);
  await cutting.uploadPacks([pack], readPack);
  expect(offsets).toHaveLength(3);
});

test("bytes that are not the pack's are not kept", async () => {
  const pack = packOf(Buffer.from("true"));
  const other = () => ReadableStream.from([Buffer.from("else")]);
  await expect(client.uploadPacks([pack], other)).rejects.toThrow(pack.id);
  expect(await client.heldPacks([pack])).toEqual([0]);
});

test("a token reaches the source's directories only by its scope, and within the roots", async () => {
  const [inside, outside] = [directory, dirname(directory)].map((path) => ({ worker: null, path }));
  const forbidden = { code: "forbidden" };
  await expect(client.captureProject(outside)).rejects.toMatchObject(forbidden);
  await expect(client.inspectDirectory({ path: outside.path })).rejects.toMatchObject(forbidden);
  await expect(client.createChat({ worktree: true, cwd: outside.path })).rejects.toMatchObject(
    forbidden,
  );
  await expect(client.createChat({ project: directory })).rejects.toThrow(/own machine/);
  const reader = new FarhandClient({ url, token: await client.createToken("reader", "read") });
  await expect(reader.captureProject(inside)).rejects.toMatchObject(forbidden);

  const store = new MemoryStore();
  await using chatless = await createSource({ store });
  const tokens = new Tokens(store);
  const api = createApi(chatless, { tokens });
  const caller = new FarhandClient({
    url: "http://localhost",
    token: await tokens.create("app", "full"),
    fetch: (target, init) => api(new Request(target, init)),
  });
  await expect(caller.captureProject(inside)).rejects.toThrow(/runs no chats itself/);
  await expect(caller.inspectDirectory({ path: directory })).rejects.toThrow(
    /runs no chats itself/,
  );
  const capture = await chatless.chats.projects.capture(directory);
  const id = await chatless.chats.add({ agent: world.agent, pool: "*", project: capture });
  await expect(caller.sync(id, { from: directory, given: { capture } })).rejects.toThrow(
    /runs no chats itself/,
  );
});

test("attempts are found by their group, and a chat by the start of its id", async () => {
  const project = await client.captureProject({ worker: null, path: directory });
  for (const [id, number] of [
    ["try-b", 2],
    ["try-a", 1],
    ["try", 3],
  ]) {
    const attempt = { group: "task", number, of: 3 };
    await source.chats.add({ id, agent: world.agent, project, attempt });
  }
  await source.chats.add({ id: "the-task", agent: world.agent });
  const found = await Array.fromAsync(client.chats({ search: "task" }));
  const numbers = Object.fromEntries(found.map(({ id, attempt }) => [id, attempt?.number]));
  expect(numbers).toStrictEqual({ "try-a": 1, "try-b": 2, try: 3, "the-task": undefined });
  expect(await client.countChanges(["try", "the-task", "none"])).toEqual({
    try: { files: 0, additions: 0, deletions: 0 },
  });

  expect((await client.findChat("try")).id).toBe("try");
  expect((await client.findChat("th")).id).toBe("the-task");
  await expect(client.findChat("try-")).rejects.toThrow(/Several chats start with try-: try-/);
  await expect(client.fullId("t")).rejects.toThrow(/Several chats/);
  await expect(client.findChat("task")).rejects.toMatchObject({ code: "not_found" });
});
