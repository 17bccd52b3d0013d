import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { FarhandClient } from "@farhand/client";
import { agentFor } from "@farhand/harness";
import { createSource } from "@farhand/kit";
import { MemoryStore } from "@farhand/store-memory";
import { expect, test } from "vitest";
import { hold, startApi } from "./support/api.ts";
import { eventOf, startRemote } from "./support/chats.ts";
import { Cluster } from "./support/cluster.ts";
import { Farhand } from "./support/processes.ts";
import { stalled } from "./support/replies.ts";

const hook = new URL("support/later-release.ts", import.meta.url).href;
const later = { NODE_OPTIONS: `--conditions=@farhand/source --import=${hook}` };

test("a worker that was upgraded alone is named everywhere, and its prompts wait for it", async () => {
  await using cluster = await Cluster.start(() => "Done.");
  const serve = await cluster.serve();
  const { api } = JSON.parse(await readFile(join(cluster.home, "serve.json"), "utf8"));
  const client = new FarhandClient(api);
  const home = join(cluster.directory, "box");
  await mkdir(home);
  const code = await client.pair("ci", { pool: true });
  const start = (env?) =>
    cluster.spawnIn(home, ["worker", "--join", code, "--name", "box", "--root", "."], env);
  const first = start();
  await first.printed(/is online/);
  const agent = agentFor(cluster.model.url);
  const pooled = await client.createChat({ agent, pool: { name: "ci" } });
  await first.kill("SIGHUP");
  await client.send(pooled.id, { text: "Hello." });

  const upgraded = start({ ...later, FARHAND_LOG_LEVEL: "warn" });
  await upgraded.printed(
    /Upgrade Farhand on the source: it speaks protocol 1, and the worker speaks 2/,
  );
  const advice = "Upgrade Farhand on the source: it speaks protocol 1, and worker box speaks 2.";
  await serve.printed(new RegExp(advice));
  const listing = await cluster.cli("workers");
  expect(listing.stdout).toMatch(/box +other version/);
  expect(listing.stderr).toContain(advice);
  const [{ findings }] = (await cluster.cli("doctor", "--json")).lines;
  expect(findings).toContainEqual(expect.objectContaining({ state: "broken", seen: advice }));
  expect((await client.getChat(pooled.id)).waiting.detail).toContain(advice);

  await upgraded.kill("SIGHUP");
  start();
  await expect.poll(async () => (await client.getChat(pooled.id)).status).toBe("completed");
  expect((await client.workers())[0]).not.toHaveProperty("mismatch");
});

test("a running turn, a queued one and a refused prompt all say which side to upgrade", async () => {
  await using remote = await startRemote({ source: { connectMs: 1000 } });
  const [running, queued, idle] = await Promise.all([1, 2, 3].map(() => remote.newChat()));
  remote.model.enqueue(stalled("Well"));
  await eventOf(await running.send("Hello."), { type: "message.delta" });
  await remote.link.close();
  await expect.poll(() => running.waiting?.detail).toMatch(/offline/);
  await queued.send("Hello.", { waitForWorker: true });

  const keys = await readFile(join(remote.root, "../worker/key.json"), "utf8");
  await mkdir(join(remote.root, "workers/worker"), { recursive: true });
  await writeFile(
    join(remote.root, "workers/worker/key.json"),
    keys.replaceAll(remote.link.url, remote.source.url),
  );
  await using _upgraded = new Farhand(remote.root, ["worker"], later);

  const advice = "Upgrade Farhand on the source: it speaks protocol 1, and worker worker speaks 2.";
  await expect
    .poll(() => [running.waiting?.detail, queued.waiting?.detail])
    .toEqual([advice, advice]);
  await expect(idle.send("Hello.")).rejects.toMatchObject({
    code: "worker_offline",
    message: advice,
  });
});

test("a source and a later hub both say which to upgrade", async () => {
  await using cluster = await Cluster.start();
  const token = "t".repeat(32);
  const args = ["hub", "--listen", `127.0.0.1:${cluster.port}`];
  const hub = cluster.spawnIn(cluster.home, args, { ...later, FARHAND_HUB_TOKEN: token });
  await using store = new MemoryStore();
  const access = { urls: [`ws://127.0.0.1:${cluster.port}`], token };
  await hub.printed(/ws:\/\//);
  await using source = await createSource({ store, hub: access, dial: false });

  const advice = "Upgrade Farhand on the source: it speaks protocol 1, and the hub speaks 2.";
  expect(await source.links.register()).toMatchObject({
    code: "version_mismatch",
    message: advice,
  });
  await hub.printed(new RegExp(advice));
});

test("a later client is told to upgrade the source, and its views do not retry", async () => {
  await using served = await startApi();
  const { url, token, client } = served;
  const hint = /If the client is of a later release, upgrade Farhand on the source/;
  await expect(client.createChat({ colour: "red" })).rejects.toThrow(hint);
  const headers = { authorization: `Bearer ${token}` };
  expect(await (await fetch(`${url}/v1/weather`, { headers })).text()).toMatch(hint);

  const next = new FarhandClient({
    url,
    token,
    fetch: (to, init) => fetch(to.replace("/v1/", "/v2/"), init),
  });
  using view = hold(next.watchWorkers());
  const { connection } = await view.until(({ connection }) => connection.state === "failed");
  expect(connection.error).toEqual({
    code: "version_mismatch",
    message: "Upgrade Farhand on the source: it serves version 1 of the API, not 2.",
  });
});

test("a later release's kind of event is passed on and not shown, and its export says to upgrade", async () => {
  await using served = await startApi();
  const { client, store, source, agent } = served;
  const id = await source.chats.add({ agent });
  const { lease, lastSeq } = await store.acquireLease(id, "later", 60_000);
  const event = { type: "weather.changed", chatId: id, seq: lastSeq + 1, at: 0 };
  await store.commit(id, { id: "commit", epoch: lease.epoch, events: [event] });
  await store.releaseLease(id, lease.epoch);

  expect((await client.historyPage(id)).events.at(-1)).toEqual(event);
  using view = hold(client.watch(id));
  expect(await view.until(({ loaded }) => loaded)).toMatchObject({ nodes: [] });
  const exported = new Blob(await Array.fromAsync(await source.chats.export(id)));
  await using other = await createSource({ store: new MemoryStore() });
  await expect(other.chats.import(exported.stream())).rejects.toThrow(
    "If a later release wrote the export, upgrade Farhand.",
  );
});

test.for([
  ["serve.json", "serve --port 0 --listen 127.0.0.1:0"],
  ["workers/box/key.json", "worker"],
])("a later release's %s is refused, and nothing is written", async ([name, command]) => {
  await using cluster = await Cluster.start();
  const path = join(cluster.home, name);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, '{"version":2}');
  const list = () => readdir(cluster.home, { recursive: true });
  const before = await list();
  expect(await cluster.cli(...command.split(" "))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(
      `${path} has format 2, and this release reads format 1. Upgrade`,
    ),
  });
  expect([await list(), await readFile(path, "utf8")]).toEqual([before, '{"version":2}']);
});
