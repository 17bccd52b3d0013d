import { hash } from "node:crypto";
import { mkdir, mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FarhandClient } from "@farhand/client";
import { GitHubAuth } from "@farhand/github-auth";
import { LoopbackGitHub } from "@farhand/harness";
import { withPage } from "@farhand/server";
import { MemoryStore } from "@farhand/store-memory";
import { Ajv2020 } from "ajv/dist/2020.js";
import { afterAll, expect, test } from "vitest";
import { hold, startApi } from "./support/api.ts";
import { bash, stalled } from "./support/replies.ts";
import { startSource } from "./support/sources.ts";

const github = await LoopbackGitHub.start({ interval: 0.05 });
const scratch = await mkdtempDisposable(join(tmpdir(), "farhand-"));
const auth = new GitHubAuth({ file: join(scratch.path, "github.json"), env: github.env });
const world = await startApi(
  { auth, hosts: ["Farhand.test"], origins: ["https://app.test/"] },
  { listen: { port: 0 } },
);
const { client, model, url } = world;
const headers = { authorization: `Bearer ${world.token}` };
afterAll(() => Promise.all([world, github, scratch].map((one) => one[Symbol.asyncDispose]())));

const document = await (await fetch(`${url}/v1/openapi.json`, { headers })).json();
const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    path,
    method: method.toUpperCase(),
    ...operation,
  })),
);

async function firstMessages(response, count) {
  let text = "";
  const found = () => [...text.matchAll(/^data: (.*)\n/gm)].map(([, data]) => JSON.parse(data));
  for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
    text += piece;
    if (found().length >= count) break;
  }
  return found();
}

test("every operation answers as the OpenAPI document says", async () => {
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(document, "api");
  const faultsOf = ({ $ref }, value) => (ajv.validate(`api${$ref}`, value) ? null : ajv.errors);
  const unused = new Set(operations.map(({ operationId }) => operationId));
  const params = {};
  async function use(name, body?, { query = "", status = /^20/, messages = 1, meanwhile } = {}) {
    const { path, method, requestBody, responses } = operations.find(
      ({ operationId }) => operationId === name,
    );
    unused.delete(name);
    const json = requestBody?.content["application/json"];
    if (json) expect(faultsOf(json.schema, body), name).toBeNull();
    const target = `${url}/v1${path.replace(/{(\w+)}/g, (_, key) => params[key])}${query}`;
    const response = await fetch(target, {
      method,
      headers,
      body: json ? JSON.stringify(body) : body,
    });
    expect(`${response.status} ${name}`).toMatch(status);
    if (response.status === 204) return undefined;
    const type = response.headers.get("content-type").split(";")[0];
    const { schema } = responses[response.ok ? response.status : "default"].content[type];
    if (!schema) return response.text();
    await meanwhile?.();
    const values =
      type === "application/json"
        ? [await response.json()]
        : await firstMessages(response, messages);
    for (const value of values) expect(faultsOf(schema, value), name).toBeNull();
    return values[0];
  }

  const chat = await use("createChat", { checkpoints: true, cwd: world.directory });
  expect(
    faultsOf({ $ref: "#/components/schemas/ChatDetail" }, { ...chat, status: "odd" }),
  ).not.toBeNull();
  Object.assign(params, { id: chat.id, name: "box", callId: "none" });
  using held = hold(client.watch(chat.id));
  model.enqueue(bash("echo hi > made.txt"), "Done.", "Again.");
  const attachments = [{ name: "a.txt", mimeType: "text/plain", data: "aGk=" }];
  const turn = await use("send", { text: "Go.", approve: "ask", attachments });
  params.turnId = (await use("send", { text: "Later." })).id;
  const { approvals, nodes, lastSeq } = await held.until((now) => now.approvals[0]);
  Object.assign(params, {
    requestId: approvals[0].requestId,
    attachmentId: nodes[0].attachments[0].id,
  });
  await use("followChat", undefined, { messages: lastSeq + 1 });
  const feeds = ["chats", "workers", "layout", "entities"].map((kind) => ({ kind }));
  await use(
    "followFeeds",
    { feeds: [...feeds, { kind: "chat", id: chat.id }, { kind: "chat", id: "none" }] },
    { messages: 7 },
  );
  await use("readQueue");
  await use("followList", undefined, { meanwhile: () => use("editQueued", { text: "Sooner." }) });
  await use("removeQueued");
  await use("tighten", { approve: "ask" });
  await use("reply", { text: "Yes." });
  await use("answer", { approved: true });
  const { checkpoints } = await held.until((now) => now.checkpoints[turn.id]?.to);
  const { files } = await use("readChanges", undefined, {
    query: `?${new URLSearchParams(checkpoints[turn.id]).toString()}`,
  });
  expect(files).toContainEqual(expect.objectContaining({ path: "made.txt" }));
  expect(await use("readFile", undefined, { query: "?path=made.txt" })).toBe("hi\n");
  await use("useChat", {
    id: chat.id,
    messages: [{ id: "m", role: "user", parts: [{ type: "text", text: "More." }] }],
  });
  const { counts } = await use("countChanges", { ids: [chat.id] });
  expect(counts[chat.id]).toMatchObject({ files: 1, additions: 1 });
  await use("inspectDirectory");
  await use("captureProject", { worker: null, path: world.directory });
  await use("sealFiles", { files: [{ path: ".env", mode: 0o600, data: "" }] });
  params.packId = hash("sha256", "pack");
  await use("appendPack", "pack", { query: "?size=4" });
  expect(await use("heldPacks", { packs: [{ id: params.packId, size: 4 }] })).toEqual({
    held: [4],
  });
  const { last } = await use("readResult");
  expect(await use("readCheckpoints")).toMatch(/^FHCP/);
  await use("readPack", undefined, { status: /^403/ });
  await use("noteApplied", { place: "elsewhere", id: last, lacking: { paths: [], more: 0 } });
  await mkdir(join(world.directory, "into"));
  const applied = await use("applyChat", { into: join(world.directory, "into") });
  expect(applied).toMatchObject({ outcome: "merged", added: { paths: ["made.txt"] } });
  await use("syncChat", {}, { status: /^400/ });
  await use("updateChat", { model: "other" });
  await use("move", { to: "nowhere" }, { status: /^[45]/ });
  params.saveId = "0123456789";
  await use("listSaves");
  await use("recover", {}, { status: /^404/ });
  await use("discardSave", undefined, { status: /^404/ });
  await use("pair", {});
  await use("shareLogin", { shared: true });
  const { userCode } = await use("startLogin", {});
  github.settle(userCode, "approve", "mona");
  await expect.poll(async () => (await use("pollLogin")).state).toBe("done");
  expect((await use("readLogin")).status.account).toBe("mona");
  await use("logout");
  expect((await use("listModels")).backends).toMatchObject([
    { backend: "github-copilot", error: { code: "not_signed_in" } },
  ]);
  await use("verifyModels", {});
  await use("checkSource");
  await use("checkChat", { worker: "nowhere" });
  await use("createToken", { name: "box", scope: "read" });
  params.tabId = (await use("openTab", { target: { kind: "chat", chatId: chat.id } })).id;
  params.entityId = (await use("readWorkspace")).layout.selectedPaneId;
  const plain = `listChats getChat readEvents readHistory readAttachment abort whoAmI listAgents listWorkers
    listTokens revokeToken unpair selectTab closeTab selectPane closePane resumeUseChat readUseChat stopUseChat describe`;
  for (const name of plain.split(/\s+/)) await use(name);
  await client.pair("box", { pool: true });
  await use("revokePool");
  const exported = await use("exportChat");
  await use("removeChat");
  await use("importChat", exported, { query: "?trusted=true" });
  expect([...unused]).toEqual([]);
});

test("every operation needs a token, and a read-only one changes nothing", async () => {
  const reader = await client.createToken("reader", "read");
  for (const { path, method, security } of operations) {
    const statusWith = async (token) =>
      (
        await fetch(`${url}/v1${path}`, {
          method,
          headers: token ? { authorization: `Bearer ${token}` } : {},
        })
      ).status;
    expect([await statusWith(), await statusWith(`${reader}x`)], path).toEqual([401, 401]);
    if (method !== "GET" && !["/live", "/change-counts"].includes(path))
      expect(security).toEqual([{ token: ["full"] }]);
    if (security[0].token[0] === "full") expect(await statusWith(reader), path).toBe(403);
  }
  expect(JSON.stringify(await world.store.listRecords("api-tokens"))).not.toContain(
    reader.split(".")[2],
  );
  await expect(client.createToken("reader", "full")).rejects.toMatchObject({
    code: "already_exists",
  });

  using held = hold(new FarhandClient({ url, token: reader }).watchChats());
  await held.until(({ loaded }) => loaded);
  await client.revokeToken("reader");
  const { connection } = await held.until((now) => now.connection.state === "failed");
  expect(connection.error.code).toBe("unauthorized");
});

test("only listed names and origins are served", async () => {
  const ask = (host, origin?, method = "GET") =>
    world.api(
      new Request(`http://${host}/v1/me`, {
        method,
        headers: { ...headers, ...(origin && { origin }) },
      }),
    );
  for (const host of ["localhost:1", "[::1]", "farhand.test"])
    expect((await ask(host, `http://${host}`)).status).toBe(200);
  expect((await ask("other.test", "http://other.test")).status).toBe(403);
  for (const origin of ["https://other.test", "http://localhost:2", "null"])
    expect((await ask("localhost:1", origin)).status).toBe(403);
  for (const method of ["OPTIONS", "GET"]) {
    const response = await ask("localhost", "https://app.test", method);
    expect([response.ok, response.headers.get("access-control-allow-origin")]).toEqual([
      true,
      "https://app.test",
    ]);
  }
});

test("the page needs no token, may load nothing from elsewhere, and ends at its directory", async () => {
  await writeFile(join(world.directory, "index.html"), "The page");
  await writeFile(join(world.directory, "../beside.txt"), "Private");
  const serve = withPage(world.api, world.directory);
  const get = (path, host = "localhost") => serve(new Request(`http://${host}${path}`));
  const page = await get("/");
  expect(await page.text()).toBe("The page");
  expect(page.headers.get("content-security-policy")).toMatch(
    /^default-src 'none'; script-src 'self';/,
  );
  const refused = await Promise.all([
    get("/..%2fbeside.txt"),
    get("/v1/me"),
    get("/", "other.test"),
  ]);
  expect(refused.map(({ status }) => status)).toEqual([404, 401, 403]);
});

test("a stream resumes from Last-Event-ID, and a token cannot name the source's files", async () => {
  const { id } = await client.createChat({ agent: "usual" });
  const response = await fetch(`${url}/v1/chats/${id}/stream?after=0`, {
    headers: { ...headers, "last-event-id": "1" },
  });
  expect(await firstMessages(response, 1)).toMatchObject([{ seq: 2 }]);
  await expect(client.createChat({ origin: "agent.yaml" })).rejects.toThrow(/own machine/);
  await expect(client.updateChat(id, { sourceCwd: "." })).rejects.toThrow(/own machine/);
  await expect(client.createChat({ agent: "other" })).rejects.toThrow(/This source has: usual/);
});

test("a key makes one chat, prompt and steering message, across sources and restarts", async () => {
  const store = new MemoryStore();
  await using a = await startSource(store);
  await using b = await startSource(store);
  const settings = { agent: world.agent };
  const key = { idempotencyKey: "once" };
  const [{ id }, again] = await Promise.all(
    [a, b].map((source) => source.client.createChat(settings, key)),
  );
  expect(again.id).toBe(id);
  model.enqueue(stalled("Working"));
  const repeat = async (source) => [
    (await source.client.createChat(settings, key)).id,
    await source.client.send(id, { text: "Go." }, key),
    await source.client.send(id, { text: "Left.", steer: true }, key),
  ];
  const first = await repeat(a);
  expect(await repeat(b)).toEqual(first);
  await Promise.all([a.close(), b.close()]);
  await using c = await startSource(store);
  expect(await repeat(c)).toEqual(first);
  const types = (await Array.fromAsync(c.client.history(id))).map(({ type }) => type);
  expect(types.filter((type) => /defined|turn\.(started|steered|queued)/.test(type))).toEqual([
    "chat.defined",
    "turn.started",
    "turn.steered",
  ]);
  expect(await Array.fromAsync(c.client.chats())).toHaveLength(1);
});
