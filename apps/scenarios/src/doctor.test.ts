import { writeFileSync } from "node:fs";
import { mkdir, open, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import { agentFor, LoopbackGitHub, offlineEnvironment, startScriptedModel } from "@farhand/harness";
import { createWorker } from "@farhand/kit";
import { inspectSqlite, SqliteStore } from "@farhand/store-sqlite";
import { Hub } from "@farhand/transport";
import { MongoClient } from "mongodb";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { Cluster } from "./support/cluster.ts";
import { startMongo } from "./support/mongod.ts";
import { issueCertificate, startConnectProxy } from "./support/private-network.ts";
import { type Farhand, freePort } from "./support/processes.ts";

const key = "sk-not-for-a-bug-report";
const behind = { runtime: "unreached", "sign-in": "unreached", model: "unreached" };
const whole = { worker: "ok", runtime: "ok", "sign-in": "ok", model: "ok" };

let cluster: Cluster;
const resources = new AsyncDisposableStack();
afterAll(() => resources.disposeAsync());
beforeAll(async () => {
  cluster = resources.use(
    await Cluster.start(({ body, headers }) => {
      if (body.model === "locked")
        return { error: { status: 401, message: `\x1b[2JBad ${headers.authorization}` } };
      if (body.model === "busy") return { error: { status: 429, message: "Slow down" } };
      return body.model === "scripted"
        ? "OK"
        : { error: { status: 404, message: "No such model" } };
    }),
  );
});

async function directory(name: string) {
  const path = join(cluster.directory, name);
  await mkdir(path, { mode: 0o700 });
  return path;
}

function agent(name: string, model: object, more = {}) {
  const path = join(cluster.directory, `${name}.json`);
  writeFileSync(path, JSON.stringify(agentFor("", { model, ...more })));
  return ["--agent", path];
}

/** `states` has the last finding of each hop, and `fault` the only one that is broken. */
async function doctor(home: string, args: string[] = [], env = {}) {
  const command = cluster.spawnIn(home, ["doctor", "--json", ...args], env);
  const code = await command.exited;
  const [{ ok, findings }] = command.lines;
  const faults = findings.filter(({ state }) => state === "broken");
  expect([code, faults.length]).toEqual(ok ? [0, 0] : [1, 1]);
  expect(command.stdout + command.stderr).not.toMatch(new RegExp(`${key}|gho_`));
  const states = Object.fromEntries(findings.map(({ hop, state }) => [hop, state]));
  return { ok, findings, states, fault: faults[0] };
}

const broken = (hop: string, seen: RegExp, cure: RegExp, states = {}) => ({
  fault: { hop, seen: expect.stringMatching(seen), cure: expect.stringMatching(cure) },
  states,
});

test.concurrent("a new machine is told its next step, and stays empty", async () => {
  const user = await directory("fresh");
  const command = cluster.spawnIn(user, ["doctor"], { FARHAND_HOME: join(user, "data") });
  expect(await command.exited).toBe(1);
  expect(command.stdout).toMatch(/ok +runtime +Copilot runtime \d/);
  expect(command.stdout).toMatch(/to do +sign-in .*\n +\$ farhand login\n/);
  expect(command.stdout).not.toContain("BROKEN");
  expect(await readdir(user)).not.toContain("data");
});

test.concurrent("a store that is damaged, foreign or newer is named, and left as it was", async () => {
  const spoilers = {
    async damaged(path) {
      await using file = await open(path, "r+");
      await file.write(Buffer.alloc(4096, 0xff), 0, 4096, 3 * 4096);
    },
    "not a Farhand store": (path) => writeFile(path, "My shopping list"),
    "has format 3"(path) {
      using database = new DatabaseSync(path);
      database.exec("PRAGMA user_version = 3");
    },
  };
  const trials = Object.entries(spoilers).map(async ([words, spoil]) => {
    const home = await directory(words);
    const path = join(home, "farhand.db");
    await (await SqliteStore.open(path)).close();
    await spoil(path);
    const before = await readFile(path);
    const cure = /^(mv|git pull) /;
    expect(await doctor(home)).toMatchObject(broken("store", new RegExp(words), cure, behind));
    expect((await readFile(path)).equals(before)).toBe(true);
    expect(await readdir(home)).toEqual(["farhand.db"]);
  });
  await Promise.all(trials);
  expect(() => inspectSqlite(cluster.directory)).toThrow("not a Farhand store");
});

test.concurrent("an empty MongoDB is not made a store, and a stopped one is named", async () => {
  await using mongo = await startMongo();
  const home = await directory("mongo");
  const url = mongo.url("doctor");
  await using model = await startScriptedModel(() => "OK");
  const args = ["--store", url, ...agent("own", agentFor(model.url).model)];
  expect(await doctor(home, args)).toMatchObject({ ok: true, states: { store: "note", ...whole } });
  await using client = new MongoClient(url);
  expect(await client.db().listCollections().toArray()).toEqual([]);
  await client.close();
  await mongo.stop();
  const withPassword = url.replace("://", `://user:${key}@`);
  expect(await doctor(home, ["--store", withPassword])).toMatchObject(
    broken("store", /MongoDB is unavailable/, /mongod/, behind),
  );
});

test.concurrent("a sign-in is tried without a prompt, and named once it has expired", async () => {
  await using github = await LoopbackGitHub.start({ script: () => "OK" });
  const home = await directory("signed");
  const [listed, unknown] = ["scripted", "other"].map((id) =>
    agent(id, { provider: "copilot-api", id: id === "scripted" ? "${MODEL}" : id }),
  );
  const by = (token: string) => ({
    ...github.env,
    MODEL: "scripted",
    GITHUB_COPILOT_OAUTH_TOKEN: token,
  });
  const [good, expired] = [by(github.issueToken()), by(github.issueToken("octocat", -1))];
  expect(
    await Promise.all([
      doctor(home, listed, good),
      doctor(home, unknown, good),
      doctor(home, listed, expired),
      doctor(home, [...listed, "--ask-model"], good),
    ]),
  ).toMatchObject([
    { ok: true, states: whole },
    broken("model", /no model other/, /farhand models/),
    broken("sign-in", /no longer takes it/, /farhand login/, { model: "unreached" }),
    { ok: true, states: whole },
  ]);
  expect(github.model.requests).toHaveLength(1);
});

test.concurrent("a running turn outlives checks of a backup and of a dead link, behind a local proxy", async () => {
  await using own = await Cluster.start(() => "OK");
  const serve = await own.serve();
  const box = await own.addWorker("box");
  const backup = join(own.directory, "backup.db");
  {
    using database = new DatabaseSync(join(own.home, "farhand.db"), { readOnly: true });
    database.prepare("VACUUM INTO ?").run(backup);
  }
  const [asked, answer] = [Promise.withResolvers<void>(), Promise.withResolvers<string>()];
  own.model.enqueue(() => (asked.resolve(), answer.promise));
  const run = own.run("Think.", "box");
  await Promise.all([asked.promise, run.printed(/turn\.started/)]);
  const check = () => doctor(own.home, ["--store", backup, "--agent", "agent.json"]);
  expect(await check()).toMatchObject({ ok: true, states: { link: "note", worker: "unreached" } });
  box.link.blackHole();
  expect(await doctor(own.home)).toMatchObject(
    broken("worker", /no answer|offline/i, /on box/, behind),
  );
  box.link.heal();
  await run.kill();
  await serve.kill("SIGTERM");
  expect(await check()).toMatchObject({ ok: true, states: whole });
  answer.resolve("Thought.");
  const attached = await own.cli("attach", run.lines[0].chatId, "--json");
  expect(attached.lines.at(-1)).toMatchObject({ status: "completed", text: "Thought." });
});

// Beside the tests above, one of which spends its time waiting for MongoDB.
describe.concurrent("a source and a worker", () => {
  const inTurn = { concurrent: false };
  let serve: Farhand;
  let box: { home: string; process: Farhand };
  const good = ["--worker", "box", "--agent", "agent.json"];
  const onSource = (...args: string[]) => doctor(cluster.home, args);
  const server = async () =>
    JSON.parse(await readFile(join(cluster.home, "serve.json"), "utf8")).api;
  beforeAll(async () => {
    serve = await cluster.serve();
    const home = await directory("box");
    const code = (await cluster.cli("pair", "box")).stdout;
    box = { home, process: cluster.spawnIn(home, ["worker", "--join", code]) };
    await box.process.printed(/is online/);
  });

  test("are healthy from either machine and from afar, and are not disturbed", inTurn, async () => {
    const { url, token } = await server();
    const afar = ["--server", url, "--agent", join(cluster.home, "agent.json")];
    const homebound = {
      metadata: { "trust-profile": { "hosting-workspaces-client-instances": ["."] } },
    };
    const asked = cluster.model.requests.length;
    expect(
      await Promise.all([
        onSource(...good),
        onSource(...agent("homebound", agentFor(cluster.model.url).model, homebound)),
        doctor(cluster.directory, afar, { FARHAND_TOKEN: token }),
        doctor(box.home),
        doctor(cluster.directory, afar, { FARHAND_TOKEN: key }),
      ]),
    ).toMatchObject([
      { ok: true, states: { store: "ok", link: "ok", ...whole } },
      { ok: true, states: whole },
      { ok: true, states: whole },
      { ok: true, states: { link: "ok", worker: "ok", runtime: "ok", "sign-in": "note" } },
      broken("source", /token/, /token create/, behind),
    ]);
    expect(cluster.model.requests.slice(asked).map(({ body }) => body.tools)).toEqual([[], [], []]);
    const chats = await fetch(`${url}/v1/chats`, { headers: { authorization: `Bearer ${token}` } });
    expect(await chats.json()).toEqual({ chats: [] });
    await expect.poll(() => readdir(join(box.home, "workers/box/chats"))).toEqual([]);
    expect(serve.stderr).not.toContain("link ended");
  });

  test("name the sign-in, the model or the ACP agent", inTurn, async () => {
    const connection = { endpoint: cluster.model.url, apiKey: key };
    const nowhere = { ...connection, endpoint: `http://127.0.0.1:${await freePort()}/v1` };
    const reports = await Promise.all([
      onSource(),
      onSource(...agent("refused", { id: "scripted", connection: nowhere })),
      onSource(...agent("locked", { id: "locked", connection })),
      onSource(...agent("unknown", { id: "unknown", connection })),
      onSource(...agent("absent", { id: "auto", provider: "acp", agent: "absent" })),
      onSource(...agent("busy", { id: "busy", connection })),
      onSource(...agent("untrusted", { id: "auto" }, { metadata: { "trust-profile": "absent" } })),
    ]);
    expect(reports).toMatchObject([
      broken("sign-in", /not signed in/, /share-login box/, { runtime: "ok", model: "unreached" }),
      broken("model", /refused/i, /connection\.endpoint/),
      broken("model", /401/, /connection\.apiKey/),
      broken("model", /404/, /model\.id/),
      broken("runtime", /no ACP agent named absent/, /--acp/),
      broken("model", /429/, /later/),
      broken("agent", /absent/, /untrusted\.json/),
    ]);
    expect(reports[2].fault.seen).not.toContain("\x1b");
  });

  test("name a runtime that cannot start, and a worker that is not paired", inTurn, async () => {
    const home = await directory("bare");
    const env = { ...offlineEnvironment(home), COPILOT_CLI_PATH: join(home, "missing") };
    await using backend = new CopilotSdkChatClient({ directory: home, env });
    await using worker = await createWorker({
      directory: join(home, "workers", "bare"),
      join: (await cluster.cli("pair", "bare")).stdout,
      backends: { "github-copilot": backend },
    });
    await worker.connected();
    expect(await onSource("--worker", "bare")).toMatchObject(
      broken("runtime", /did not start/, /on bare/, { worker: "ok", model: "unreached" }),
    );
    await cluster.cli("unpair", "bare");
    expect(await Promise.all([onSource("--worker", "bare"), doctor(home)])).toMatchObject([
      broken("worker", /No worker is paired/, /pair bare/, behind),
      broken("link", /no longer paired/, /pair bare/, { worker: "unreached", ...behind }),
    ]);
  });

  test("name a proxy, a certificate and a version that keep a worker out", inTurn, async () => {
    const files = await issueCertificate(cluster.directory, "hub.test");
    const tls = { cert: await readFile(files.cert), key: await readFile(files.key) };
    await using proxy = await startConnectProxy("hub.test");
    await using hub = await Hub.start({ listen: { port: 0 }, tokens: [key.repeat(2)], tls });
    const later = new WebSocketServer({ host: "127.0.0.1", port: await freePort() });
    using _closing = { [Symbol.dispose]: () => later.close() };
    later.on("connection", (socket) => socket.send(Buffer.from("farhand/99 {}\n")));
    const keys = JSON.parse(await readFile(join(box.home, "workers/box/key.json"), "utf8"));
    const dialling = async (name: string, url: string, env = {}) => {
      const home = await directory(name);
      await mkdir(join(home, "workers/box"), { recursive: true });
      const moved = { ...keys, joined: { ...keys.joined, url } };
      await writeFile(join(home, "workers/box/key.json"), JSON.stringify(moved));
      return doctor(home, [], env);
    };
    const secure = `wss://hub.test:${new URL(hub.url).port}`;
    expect(
      await Promise.all([
        dialling("proxied", secure, { https_proxy: proxy.address }),
        dialling("untrusting", secure, { https_proxy: proxy.url }),
        dialling("older", `ws://127.0.0.1:${later.options.port}`),
      ]),
    ).toMatchObject([
      broken("link", /wants a user and a password/, /HTTPS_PROXY/, behind),
      broken("link", /certificate/, /NODE_EXTRA_CA_CERTS/, behind),
      broken("link", /on the worker.*speaks 99/, /git pull/, behind),
    ]);
  });

  test("name a worker whose join code leads nowhere", inTurn, async () => {
    const home = await directory("astray");
    await using _worker = await createWorker({
      directory: join(home, "workers", "astray"),
      join: (await cluster.cli("pair", "astray", "--url", `ws://127.0.0.1:${await freePort()}`))
        .stdout,
      backends: {},
    });
    expect(await doctor(home)).toMatchObject(
      broken("link", /not yet linked/, /pair astray --url/, behind),
    );
  });

  test("name a serve that has died, and do without one that was stopped", inTurn, async () => {
    const { url, token } = await server();
    await serve.kill();
    expect(
      await Promise.all([
        onSource(),
        doctor(box.home),
        doctor(cluster.directory, ["--server", url], { FARHAND_TOKEN: token }),
      ]),
    ).toMatchObject([
      broken("source", /was killed/, /farhand serve/, { store: "ok", ...behind }),
      broken("link", /ECONNREFUSED/, /farhand serve/, behind),
      broken("source", /ECONNREFUSED/, /farhand serve/, behind),
    ]);
    const lost = cluster.spawnIn(box.home, ["chats", "--server", url], { FARHAND_TOKEN: token });
    await lost.printed(/cannot be reached.*\n`farhand doctor`/);
    await (await cluster.serve()).kill("SIGTERM");
    expect(await onSource(...good)).toMatchObject({
      ok: true,
      states: { source: "note", ...whole },
    });
  });

  test("name a secret that is not the store's, and make no other", inTurn, async () => {
    const path = join(cluster.home, "secret");
    const secret = await readFile(path);
    await rm(path);
    expect(await onSource()).toMatchObject(broken("store", /secret/, /FARHAND_SECRET/, behind));
    await writeFile(path, secret, { flag: "wx" });
  });

  test("name a hub that is down or refuses, and a worker that is offline", inTurn, async () => {
    const listen = { host: "127.0.0.1", port: await freePort() };
    const token = key.repeat(2);
    await using hub = await Hub.start({ listen, tokens: [token] });
    await box.process.kill("SIGHUP");
    cluster.env = { FARHAND_HUB_TOKEN: token };
    serve = await cluster.serve("--hub", hub.url);
    const home = await directory("far");
    await using worker = await createWorker({
      directory: join(home, "workers", "far"),
      join: (await cluster.cli("pair", "far")).stdout,
      backends: {},
    });
    await worker.connected();
    await worker.close();
    const both = () => Promise.all([onSource("--worker", "far"), doctor(home)]);
    expect(await both()).toMatchObject([
      broken("worker", /Offline/, /farhand worker/, { hub: "ok", ...behind }),
      broken("worker", /not running/, /farhand worker/, { hub: "ok", link: "ok", ...behind }),
    ]);
    await hub.close();
    const down = broken("hub", /ECONNREFUSED/, /farhand hub/, { worker: "unreached", ...behind });
    expect(await both()).toMatchObject([down, down]);
    await using _other = await Hub.start({ listen, tokens: ["x".repeat(32)] });
    const refused = broken("hub", /does not admit/, /FARHAND_HUB_TOKEN/, behind);
    expect(await both()).toMatchObject([refused, refused]);
    await serve.kill("SIGTERM");
    serve = await cluster.serve();
    expect(await onSource("--worker", "far")).toMatchObject(
      broken("link", /without --hub/, /serve --hub ws:/, { worker: "unreached", ...behind }),
    );
  });
});
