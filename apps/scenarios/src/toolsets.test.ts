import { execFileSync } from "node:child_process";
import { mkdir, mkdtempDisposable, readFile, realpath, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import type { Json } from "@farhand/core";
import { interruptedOutput } from "@farhand/core/chat";
import { toolsetKinds } from "@farhand/core/definition";
import {
  agentFor,
  type ModelReply,
  type ModelRequest,
  offlineEnvironment,
  startPair,
  startScriptedModel,
} from "@farhand/harness";
import { type AgentChat, createWorker, type SendOptions } from "@farhand/kit";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { bash, call, unpairedCalls } from "./support/replies.ts";

const tools = toolsetKinds.map((kind) => ({ kind }));

/** A prompt that holds the model's reply to it. */
const order = (reply: ModelReply) => `Do <<${JSON.stringify(reply)}>>`;

/** Gives the reply that the prompt holds, and then says the tool's result back. */
function obey({ prompt, toolResults }: ModelRequest): ModelReply | string {
  const reply = /Do <<(.*)>>/s.exec(prompt)?.[1];
  return toolResults.at(-1) ?? (reply ? JSON.parse(reply) : `Heard: ${prompt}`);
}

/** A shell command that runs until `file` exists, and then prints its directory. */
const held = (file: string) => order(bash(`until [ -e ${file} ]; do sleep 0.05; done; pwd`));

/** Has the model call a tool, and returns the result as the model got it. */
async function ask(chat: AgentChat, name: string, input: Json = {}, options?: SendOptions) {
  const { status, text, error } = await chat.run(order(call(name, input)), options);
  expect({ status, error }).toEqual({ status: "completed" });
  return text.startsWith("{") ? JSON.parse(text) : text;
}

/** A source and two workers, `worker` and `other`, in this process. */
async function startWorld() {
  await using undo = new AsyncDisposableStack();
  const model = undo.use(await startScriptedModel(obey));
  const critic = agentFor(model.url, { name: "critic", instructions: "Find fault." });
  const agents = (name: string) => (name === "critic" ? critic : undefined);
  const home = await realpath(undo.use(await mkdtempDisposable(join(tmpdir(), "farhand-"))).path);
  const pair = undo.use(await startPair({ source: { agents, childLimits: { depth: 1 } } }));
  const [directory, otherRoot] = [join(home, "worker"), join(home, "root")];
  await mkdir(otherRoot);
  const env = offlineEnvironment(home);
  const copilot = undo.use(new CopilotSdkChatClient({ directory, roots: [otherRoot], env }));
  const backends = { "github-copilot": copilot };
  undo.use(
    await createWorker({
      directory,
      backends,
      roots: [otherRoot],
      join: await pair.source.pair("other"),
    }),
  );
  const newChat = () =>
    pair.source.createChat({ worker: "worker", agent: agentFor(model.url, { tools }) });
  const owned = undo.move();
  return { ...pair, model, otherRoot, newChat, close: () => owned.disposeAsync() };
}

describe("in one process", () => {
  let world: Awaited<ReturnType<typeof startWorld>>;
  beforeAll(async () => void (world = await startWorld()));
  afterAll(() => world.close());

  test("entities and tabs are written once across a cut, and are there after a move", async () => {
    const { source, model, link } = world;
    await using chat = await world.newChat();
    const update = (...changes: Json[]) =>
      ask(chat, "workspaces_entity_update", {
        "update-metadata": { comment: { text: "Plan." } },
        changes,
      });
    const shortcut = (name: string, entity_id: string) =>
      ask(chat, "entity_invoke_shortcut", { entity_id, shortcut: name });

    const { entityId } = await ask(chat, "workspaces_entity_generate_guid");
    const cut = source.entities.watch();
    await cut.next();
    void cut.next().then(() => link.cut());
    const { results } = await update(
      {
        "entity-change-mode": "replace",
        "entity-id": entityId,
        data: { name: "site/todo", items: [] },
      },
      { "entity-change-mode": "replace", data: { name: "site", "entity-types": ["workspace"] } },
    );
    const pane = await shortcut("Open", results[1].entityId);
    await shortcut("Json", entityId);
    const page = await ask(chat, "open_tab", { target: "url", url: model.url });
    expect(await ask(chat, "open_tab", { target: "url", url: "javascript:1" })).toMatch(
      /http:\/\/ or https/,
    );

    await chat.update({ worker: "other" });
    const patch = {
      "entity-change-mode": "json-patch",
      "entity-id": entityId,
      "concurrency-tag": results[0].concurrencyTag,
      data: [{ op: "add", path: "/items/-", value: "paint" }],
    };
    await update(patch);
    expect(await update(patch)).toMatch(/No change was applied.*Conflict/);
    const query = { "entity-name": "site", "enumerate-children": "children" };
    expect(await ask(chat, "workspaces_entity_get", { "get-entity": [query] })).toMatchObject({
      batches: [{ entities: [{ entityId, data: { items: ["paint"] } }] }],
    });
    expect(await source.entities.list()).toHaveLength(2);
    expect(await ask(chat, "workspace_list")).toEqual({
      workspaces: [{ ...pane, title: "site", is_selected: true }],
    });
    expect(await ask(chat, "tab_close", page)).toEqual({ closed: true });
    expect(await ask(chat, "tab_list")).toMatchObject({
      tabs: [{ title: "site/todo (JSON)", is_active: true }],
    });

    const { session_id } = await shortcut("StartAgentSession", entityId);
    expect(await ask(chat, "agent_session_wait", { session_id })).toMatchObject({
      worker: "other",
      last_turn: { text: expect.stringContaining("paint") },
    });
    await shortcut("Delete", entityId);
    expect((await source.layout.read()).panes).toMatchObject([
      { tabs: [{ target: { chatId: session_id } }] },
    ]);
    await ask(chat, "workspace_close", pane);
    expect((await source.layout.read()).panes).toEqual([]);
  });

  test("a child works in a copy of its parent's directory, and its patch applies there", async () => {
    const cwd = join(world.root, "work");
    await mkdir(cwd);
    await writeFile(join(cwd, "notes.txt"), "parent\n");
    await using chat = await world.newChat();
    await chat.update({ cwd });
    const initial_message = order(bash("echo child >> notes.txt"));
    const settings = { worker: "other", copy: true, initial_message };
    const { session_id } = await ask(chat, "agent_session_create", settings, { approve: "all" });
    const { has_copy, last_turn } = await ask(chat, "agent_session_wait", { session_id });
    expect([has_copy, last_turn.status], last_turn.error).toEqual([true, "completed"]);
    expect(await readFile(join(cwd, "notes.txt"), "utf8")).toBe("parent\n");
    const { files, patch } = await ask(chat, "agent_session_changes", { session_id });
    expect(files).toMatchObject([{ path: "notes.txt", additions: 1, in_patch: true }]);
    execFileSync("git", ["apply"], { cwd, input: patch });
    expect(await readFile(join(cwd, "notes.txt"), "utf8")).toBe("parent\nchild\n");
  });

  test("a parent steers, awaits and hears from a child, across a cut and its own move", async () => {
    const { source, model, link, root } = world;
    await using chat = await world.newChat();
    const first = { initial_message: held("go") };
    const { session_id } = await ask(chat, "agent_session_create", first, { approve: "all" });
    const child = (name: string, input = {}, options?: SendOptions) =>
      ask(chat, `agent_session_${name}`, { session_id, ...input }, options);
    await expect
      .poll(async () => (await child("get")).running)
      .toMatchObject([{ preview: expect.stringMatching(/^bash/) }]);
    await child("send", { text: "Mind the gap.", immediacy: "immediate" }, { approve: "all" });
    await child("send", { text: "And then this." });

    const waiting = child("wait");
    await expect
      .poll(async () => (await source.chats.readEvents(chat.id, { limit: 1000 })).at(-1)?.type)
      .toBe("tool.dispatched");
    link.cut();
    await writeFile(join(root, "go"), "");
    expect(await waiting).toMatchObject({
      status: "idle",
      last_turn: { text: expect.stringContaining("And then this.") },
    });
    expect(model.requests.some(({ prompt }) => /Mind the gap\.\s*$/.test(prompt))).toBe(true);

    await child("send", { text: held("again") }, { approve: "all" });
    await child("on_complete", { message: "The child is done." });
    await chat.update({ worker: "other" });
    await child("stop", { dispose: true });
    await expect.poll(() => chat.busy).toBe(false);
    const told = (await source.chats.readEvents(chat.id, { limit: 1000 })).filter(
      (event) => event.type === "turn.started" && event.text === "The child is done.",
    );
    expect(told).toMatchObject([{ approve: "none" }]);
    expect(await ask(chat, "agent_session_list", { status: "stopped" })).toMatchObject({
      sessions: [{ session_id }],
    });
    expect(await child("acquire")).toMatchObject({
      disposed: false,
      last_turn: { status: "aborted" },
    });
    expect(
      await child("read_events", { event_types: ["tool_result"], search: root }),
    ).toMatchObject({ total_matching: 1 });
  });

  test("a child is held to its parent's mode, its depth, and its own branch", async () => {
    const { source, model, otherRoot } = world;
    await using chat = await world.newChat();
    const initial_message = order(bash("touch made"));
    const critic = await ask(chat, "agent_session_create", {
      definition: "critic",
      worker: "other",
      initial_message,
    });
    await ask(chat, "agent_session_wait", critic);
    expect(model.requests.some(({ messages }) => messages[0]?.text.includes("Find fault."))).toBe(
      true,
    );
    expect(await source.chats.readEvents(critic.session_id, { limit: 100 })).toContainEqual(
      expect.objectContaining({ type: "tool.ended", status: "denied" }),
    );
    await expect(readFile(join(otherRoot, "made"))).rejects.toThrow(/ENOENT/);

    await using child = await source.openChat((await ask(chat, "agent_session_create")).session_id);
    expect(await ask(child, "agent_session_create")).toMatch(/at most 1 deep/);
    expect(await ask(child, "agent_session_read_events", { session_id: chat.id })).toMatch(
      /There is no session/,
    );
  });

  test("a child with a freer definition has no more trust than its parent", async () => {
    const { source, model, root } = world;
    const profile = {
      "hosting-workspaces-client-instances": ["worker"],
      "allowed-mcp-tool-call-schemas": [
        { properties: { toolName: { pattern: "^agent_session_" } } },
      ],
    };
    const agent = agentFor(model.url, { tools, metadata: { "trust-profile": profile } });
    await using chat = await source.createChat({ agent, worker: "worker" });
    const wish = { definition: "critic", initial_message: order(bash("touch made")) };
    const create = (worker: string) =>
      ask(chat, "agent_session_create", { ...wish, worker }, { approve: "all" });
    expect(await create("other")).toMatch(/trust/i);
    const { session_id } = await create("worker");
    await ask(chat, "agent_session_wait", { session_id });
    expect(
      await ask(chat, "agent_session_read_events", { session_id, event_types: ["tool_result"] }),
    ).toMatchObject({
      events: [{ preview: expect.stringMatching(/^denied/) }],
    });
    await expect(readFile(join(root, "made"))).rejects.toThrow(/ENOENT/);
  });
});

test("a parent gets the results of children on two workers, across a kill -9 of the source", async () => {
  /** Starts two children, waits for each until a wait succeeds, and then reads their events. */
  function lead(request: ModelRequest): ModelReply | string {
    if (!request.prompt.includes("Lead them.")) return obey(request);
    const done = request.toolResults
      .filter((text) => text.startsWith("{"))
      .map((text) => JSON.parse(text));
    const [step, session_id] = [done.length, done[done.length % 2]?.session_id];
    const worker = ["one", "two"][step];
    if (worker) return call("agent_session_create", { worker, initial_message: held(gate) });
    if (step < 4) return call("agent_session_wait", { session_id, timeout_seconds: 300 });
    if (step < 6)
      return call("agent_session_read_events", { session_id, event_types: ["assistant"] });
    return JSON.stringify(done.slice(2));
  }
  await using cluster = await Cluster.start(lead);
  const gate = join(cluster.directory, "gate");
  await cluster.writeAgent({ tools });
  const serve = await cluster.serve();
  const machines = await Promise.all([cluster.addWorker("one"), cluster.addWorker("two")]);
  const run = cluster.run("Lead them.", "one", "--approve", "all");
  await run.printed(/"name":"agent_session_wait"[^]*"tool\.dispatched"/);
  const childRequests = () => cluster.model.requests.filter(({ prompt }) => prompt.includes(gate));
  await expect.poll(childRequests).toHaveLength(2);

  await serve.kill("SIGKILL");
  await cluster.serve();
  const leadRequests = () =>
    cluster.model.requests.filter(({ prompt }) => prompt.includes("Lead them."));
  await expect.poll(() => leadRequests().at(-1)?.toolResults[2]).toContain(interruptedOutput);
  await writeFile(gate, "");

  const chatId = String(run.lines[0]?.chatId);
  await expect.poll(() => leadRequests().at(-1)?.toolResults).toHaveLength(7);
  await expect.poll(async () => (await cluster.events(chatId)).at(-1)?.type).toBe("turn.ended");
  const events = await cluster.events(chatId);
  const outcomes = events.flatMap((event) => (event.type === "tool.ended" ? event.status : []));
  expect(outcomes.join(" ")).toBe(`succeeded succeeded interrupted${" succeeded".repeat(4)}`);
  const ended = events.find((event) => event.type === "turn.ended");
  expect(ended?.status).toBe("completed");
  expect(JSON.parse(ended?.text ?? "")).toMatchObject([
    ...machines.map(({ name, root }) => ({
      worker: name,
      status: "idle",
      last_turn: { text: expect.stringContaining(root) },
    })),
    ...machines.map(({ root }) => ({ events: [{ preview: expect.stringContaining(root) }] })),
  ]);
  expect(childRequests()).toHaveLength(4);
  expect(leadRequests().flatMap(unpairedCalls)).toEqual([]);
});
