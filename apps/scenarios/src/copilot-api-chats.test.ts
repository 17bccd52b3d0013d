import { existsSync } from "node:fs";
import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CopilotApiChatClient } from "@farhand/copilot-api";
import { parseAgentDefinition } from "@farhand/core";
import { interruptedOutput } from "@farhand/core/chat";
import { GitHubAuth } from "@farhand/github-auth";
import { createSource, defineTool, ToolOutcome } from "@farhand/kit";
import { MemoryStore } from "@farhand/store-memory";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { eventOf } from "./support/chats.ts";
import { Cluster } from "./support/cluster.ts";
import {
  answerOf,
  apiAgent,
  callDelta,
  chunk,
  frame,
  messagesEvents,
  refusalOf,
  responsesAnswer,
  signedIn,
  startApiWorker,
  streamOf,
  threeFormats,
} from "./support/copilot-api.ts";
import { filesHolding, isRunning } from "./support/processes.ts";
import { bash, call, echoResult, unpairedCalls } from "./support/replies.ts";

const completions = "/chat/completions";
const all = { approve: "all" };
const initiators = ({ github }) =>
  github.requestsTo(completions).map(({ headers }) => headers["x-initiator"]);
const eventsOf = async (turn, type) => (await Array.fromAsync(turn)).filter((e) => e.type === type);
const toolOf = (name, handler, rest = {}) =>
  defineTool({ name, description: name, handler, ...rest });
const said = (request) => request.messages.map(({ text }) => text).join("\n");

async function historyOf({ store }, { id }) {
  return Buffer.from(await store.readFile(id, "history.jsonl", 0, 1e6)).toString();
}

/** A session with no source around it, on a machine that is not signed in. */
function openDirectly(world, { github = true, history, ...rest } = {}) {
  const env = { ...world.env, GITHUB_COPILOT_OAUTH_TOKEN: "" };
  const { directory, root, token, owned } = world;
  const auth = new GitHubAuth({ env });
  const client = owned.use(new CopilotApiChatClient({ auth, directory, roots: [root] }));
  const cursor = { placement: 1, boot: crypto.randomUUID(), n: 0 };
  const data = Buffer.from(history ?? "");
  const session = client.open({
    chatId: "chat",
    key: "chat.key",
    epoch: 0,
    cursor,
    setup: {
      definition: parseAgentDefinition(apiAgent),
      sourceTools: [],
      cwd: null,
      github: github ? { kind: "oauth", token, host: "github.com" } : undefined,
    },
    stored: { sessionId: null, filesAt: history ? cursor : null, hasHistory: Boolean(history) },
    async *readFiles() {
      yield { op: "write", path: "history.jsonl", offset: 0, data, size: data.length };
    },
    ...rest,
  });
  session.send({ type: "prompt", id: "1", turnId: "1", text: "Go.", notes: [], ...all });
  return async (onBatch = ({ cursor: at }) => session.ack(at)) => {
    const seen = [];
    for await (const batch of session) {
      seen.push(...batch.events);
      await onBatch(batch, session);
      if (seen.at(-1)?.type === "turn.ended") break;
    }
    await client.close();
    return seen;
  };
}

describe("tools", () => {
  it("run where they belong, past a bearer that expires mid-turn", async () => {
    const server = [
      process.execPath,
      fileURLToPath(new URL("support/mcp-server.ts", import.meta.url)),
    ];
    const own = toolOf("own", () => (world.github.expireBearers(), "from the worker"));
    const backend = { tools: [own], mcp: { allowCommands: [server] } };
    await using world = await startApiWorker({ backend });
    const connection = { command: server[0], args: [server[1]] };
    const mcp = { kind: "mcp", serverName: "books", runsOn: "worker", connection };
    const asked = [];
    const chat = await world.newChat(
      { tools: [{ kind: "function", name: "own" }, mcp] },
      {
        tools: [toolOf("mine", () => "from the source")],
        onApproval: ({ subject }) => (asked.push(subject), { approved: true, always: true }),
      },
    );
    const ledger = join(world.root, "ledger");
    const steps = [
      call("own"),
      call("mine"),
      call("books-record", { ledger }),
      bash("echo $PWD"),
      bash("echo $PWD"),
    ];
    world.model.enqueue(...steps, "Done.");
    const turn = await chat.send("Go.");
    const started = await eventsOf(turn, "tool.started");
    expect(started.map(({ kind, worker }) => `${kind} ${worker}`)).toEqual([
      "function worker",
      "source null",
      "mcp worker",
      "builtin worker",
      "builtin worker",
    ]);
    expect(await turn.ended()).toMatchObject({ status: "completed", text: "Done." });
    const [first, second, , fourth] = world.model.requests.at(-1).toolResults;
    expect([first, second]).toEqual(["from the worker", "from the source"]);
    expect([fourth.split("\n")[0], existsSync(ledger)]).toEqual([world.root, true]);
    expect(asked).toEqual(["books-record", "echo $PWD"]);
    expect(world.github.requestsTo("/copilot_internal/v2/token")).toHaveLength(2);
    expect(initiators(world).join(" ")).toMatch(/^user( agent)+$/);
  });

  it("obey both trust profiles, the lists, and a refusal", async () => {
    const forbid = (command) => ({
      properties: { input: { required: ["command"], properties: { command: { const: command } } } },
    });
    await using world = await startApiWorker({ backend: { trust: { deny: [forbid("touch b")] } } });
    const chat = await world.newChat(
      {
        tools: [{ kind: "github-cli-builtin-tools", "available-tools": ["bash", "view"] }],
        metadata: { "trust-profile": { "restricted-mcp-tool-call-schemas": [forbid("touch a")] } },
      },
      { onApproval: () => ({ approved: false }) },
    );
    const both = (...replies) => ({ toolCalls: replies.flatMap(({ toolCalls }) => toolCalls) });
    world.model.enqueue(
      both(bash("touch a"), bash("touch b"), call("create", { path: "c", file_text: "" })),
      "Oh.",
      bash("touch d"),
      echoResult,
      both(bash("touch e"), bash("touch f")),
      "Sorry.",
    );
    await chat.run("One.", all);
    expect(world.model.requests[1].toolResults).toEqual(
      ["trust profile", "trust profile", "no tool named"].map((text) =>
        expect.stringContaining(text),
      ),
    );
    expect((await chat.run("Two.", { approve: "none" })).text).toContain("nobody to ask");
    expect(await eventsOf(await chat.send("Three."), "approval.requested")).toHaveLength(1);
    await chat.run("Four.");
    expect(said(world.model.requests[5])).toMatch(/user rejected.*did not run.*Four/s);
    expect("abcdef".split("").filter((name) => existsSync(join(world.root, name)))).toEqual([]);
  });

  it("read nothing unasked in a directory that holds the login, nor by a link to it", async () => {
    await using world = await signedIn({ script: () => "Done." });
    const { directory, root, env, token, github } = world;
    const file = join(root, "data", "github.json");
    for (const name of ["data", "project"]) await mkdir(join(root, name));
    await writeFile(file, JSON.stringify({ version: 1, login: { host: "github.com", token } }));
    await symlink(file, join(root, "project", "AGENTS.md"));
    const auth = new GitHubAuth({ env, file });
    await using local = new CopilotApiChatClient({ auth, directory, roots: [root] });
    await using source = await createSource({ store: new MemoryStore(), local });
    const statuses = [];
    for (const [cwd, step] of [
      [".", call("view", { path: file })],
      [".", call("grep", { pattern: "gho_" })],
      ["project", call("edit", { path: file, old_str: "a wrong guess", new_str: "" })],
      ["project", call("view", { path: "." })],
    ]) {
      github.model.enqueue(step);
      const chat = await source.createChat({ agent: apiAgent, cwd });
      const [{ status }] = await eventsOf(await chat.send("Go."), "tool.ended");
      statuses.push(status);
    }
    expect.soft(statuses).toEqual(["denied", "denied", "denied", "succeeded"]);
    expect(JSON.stringify(github.model.requests)).not.toContain(token);
  });

  it("start only once the call is committed and beforeTool allows it", async () => {
    await using world = await signedIn();
    world.github.model.enqueue(bash("touch a"), bash("touch b"), echoResult);
    let [stored, committed] = ["", ""];
    const known = new Set();
    const run = openDirectly(world, {
      beforeTool: async () => {
        if (known.add(committed).size === 2) throw new Error("The lease has lapsed.");
      },
    });
    const events = await run(({ files, cursor }, session) => {
      committed = stored += files.map(({ data }) => Buffer.from(data).toString()).join("");
      session.ack(cursor);
    });
    expect([...known]).toEqual([
      expect.stringContaining("touch a"),
      expect.stringContaining("touch b"),
    ]);
    expect(events.at(-2).text).toContain("The lease has lapsed.");
    expect(["a", "b"].map((name) => existsSync(join(world.root, name)))).toEqual([true, false]);
    expect(JSON.stringify(events) + stored).not.toContain(world.token);
  });

  it("go on while the link is down, and run once", async () => {
    await using world = await startApiWorker();
    const cut = () => (world.link.down(), world.link.cut(), bash("echo ran >> ledger"));
    world.model.enqueue(cut, () => (world.link.heal(), "Done."));
    expect((await (await world.newChat()).run("Go.", all)).text).toBe("Done.");
    expect(await readFile(join(world.root, "ledger"), "utf8")).toBe("ran\n");
  });

  it("are killed by an abort, and reported as interrupted", async () => {
    await using world = await startApiWorker();
    const chat = await world.newChat();
    world.model.enqueue(bash("sleep 600 & echo $!; wait"), "I see.");
    const turn = await chat.send("Go.", all);
    const pid = Number((await eventOf(turn, { type: "tool.output" })).text);
    await chat.abort();
    expect((await turn.ended()).status).toBe("aborted");
    await expect.poll(() => isRunning(pid)).toBe(false);
    await chat.run("And?");
    expect(said(world.model.requests[1])).toContain(interruptedOutput);
  });

  it("never run on arguments that were cut off", async () => {
    await using world = await startApiWorker();
    const cut = (args, reason) => answerOf(callDelta(0, args, "mine"), chunk({}, reason), "[DONE]");
    world.github.override(completions, cut('{"a":', "tool_calls"), cut("", "length"));
    world.model.enqueue("I see.");
    let runs = 0;
    const chat = await world.newChat({}, { tools: [toolOf("mine", () => runs++)] });
    expect([(await chat.run("Go.")).text, runs]).toEqual(["I see.", 0]);
    expect(said(world.model.requests[0])).toMatch(/cut off.*output limit/s);
  });

  it("may show an image, end the turn, or clear the context", async () => {
    await using world = await startApiWorker();
    const outcome = (rest) => () => new ToolOutcome({ status: "succeeded", output: "ok", ...rest });
    const tools = [
      toolOf("look", outcome({ images: [{ mimeType: "image/png", data: "AAAA" }] })),
      toolOf("clear", outcome({ clearContext: "Afresh." }), { terminal: true }),
      toolOf("finish", outcome(), { terminal: true }),
    ];
    world.model.enqueue(call("look"), call("clear"), call("finish"));
    expect((await (await world.newChat({}, { tools })).run("Go.")).status).toBe("completed");
    const [, looked, cleared] = world.model.requests;
    expect(looked.body.messages.at(-1).content[1].image_url.url).toBe("data:image/png;base64,AAAA");
    expect(cleared.conversation).toEqual([{ role: "user", text: "Afresh." }]);
  });
});

describe("turns", () => {
  it("wait as long as Retry-After says, void a cut answer, and warn of low quota", async () => {
    await using world = await startApiWorker();
    const headers = { "x-quota-snapshot-chat": "ent=50&rem=4" };
    world.github.override(
      completions,
      refusalOf(429, {}, { "retry-after": "90" }),
      answerOf(chunk({ content: "Void" })),
      streamOf([frame(chunk({ content: "Whole." }, "stop"), "[DONE]")], { headers }),
    );
    const turn = await (await world.newChat()).send("Go.");
    const events = [];
    for await (const event of turn) {
      events.push(event);
      if (event.reason === "retry") world.clock.skip(90_000);
    }
    const of = (type) => events.filter((event) => event.type === type);
    expect(of("turn.waiting")[0].detail).toContain("again in 90 s");
    expect(of("message.discarded")).toHaveLength(1);
    expect(of("message.completed")).toMatchObject([{ text: "Whole." }]);
    expect(of("notice")).toMatchObject([{ text: expect.stringContaining("4% of") }]);
    expect(initiators(world)).toEqual(["user", "agent", "agent"]);
  });

  it("fail on a stream that stays cut, or a refused model", async () => {
    const models = [{ id: "scripted" }, { id: "dear", entitled: false }];
    await using world = await startApiWorker({ models, backend: { retries: 0 } });
    world.github.override(completions, answerOf(chunk({ content: "Half" })));
    const chat = await world.newChat();
    const turn = await chat.send("Go.");
    expect(await eventsOf(turn, "message.completed")).toMatchObject([
      { text: "Half", partial: true },
    ]);
    expect((await turn.ended()).error).toMatchObject({ code: "model_failed" });
    await chat.update({ model: "dear" });
    expect((await chat.run("Go.")).error.message).toContain("may not use copilot/dear");
    const [{ models: listed }] = await world.source.models("worker");
    expect(listed.map(({ id }) => id)).toEqual(["copilot/scripted"]);
    world.model.enqueue("Hi.");
    const [{ models: tried }] = await world.source.models("worker", { verify: true });
    expect(tried.map(({ verdict }) => verdict)).toEqual(["usable", "refused"]);
  });

  it("take a steering message, give structured output, and own up to an agent's prompt", async () => {
    await using world = await startApiWorker();
    const tools = [toolOf("wait", () => chat.steer("In French.").then(() => "ok"))];
    const chat = await world.newChat({}, { tools });
    world.model.enqueue(call("wait"), "Oui.", '{"n":1}', "Noted.");
    expect(await eventsOf(await chat.send("Go."), "steer.taken")).toHaveLength(1);
    expect(world.model.requests[1].prompt).toBe("In French.");
    expect(await chat.extract("Count.", z.object({ n: z.number() }))).toEqual({ n: 1 });
    expect(world.model.requests[2].body.response_format).toMatchObject({ type: "json_schema" });
    await chat.run("From a parent.", { automatic: true });
    expect(initiators(world)).toEqual(["user", "agent", "user", "agent"]);
  });

  it("that come of a late steering message are a person's only if it was", async () => {
    const steer = async () => {
      await chat.steer("From a parent.", { automatic: true });
      await chat.steer("From a person.");
    };
    await using world = await startApiWorker({ script: () => "Noted." });
    const chat = await world.newChat({}, { tools: [toolOf("last", steer, { terminal: true })] });
    world.model.enqueue(call("last"));
    await chat.run("Go.");
    await expect.poll(() => initiators(world)).toEqual(["user", "agent", "user"]);
  });

  it("of a child chat are an agent's", async () => {
    await using world = await startApiWorker({ script: () => "Noted." });
    const chat = await world.newChat({ tools: [{ kind: "agent-session" }] });
    world.model.enqueue(call("agent_session_create", { initial_message: "Help." }));
    await chat.run("Go.", all);
    await expect.poll(() => world.model.requests.map(({ prompt }) => prompt)).toContain("Help.");
    expect(initiators(world).join(" ")).toMatch(/^user( agent)+$/);
  });

  it("need a sign-in, and take no endpoint from a definition", async () => {
    await using world = await signedIn();
    const events = await openDirectly(world, { github: false })();
    expect(events.at(-1).error.code).toBe("not_signed_in");
    const model = { ...apiAgent.model, connection: { endpoint: world.github.model.url } };
    expect(() => parseAgentDefinition({ ...apiAgent, model })).toThrow("takes no connection");
    expect(world.github.requests).toEqual([]);
  });
});

describe("history", () => {
  it("only grows, and follows the chat to another worker and model with its attachments", async () => {
    await using world = await startApiWorker({ models: threeFormats() });
    const { github, model } = world;
    const chat = await world.newChat({ model: { ...apiAgent.model, id: "responses" } });
    const list = ["glob", { pattern: "*" }];
    github.override(
      "/responses",
      responsesAnswer({ call: list }),
      responsesAnswer({ text: "One." }),
    );
    const attachments = [{ name: "a.txt", mimeType: "text/plain", data: Buffer.from("enclosed") }];
    expect((await chat.run("Go.", { attachments })).text).toBe("One.");
    expect(JSON.stringify(github.requestsTo("/responses")[1].body)).toContain("sealed-thought");
    const before = await historyOf(world, chat);

    await chat.update({ model: "messages" });
    github.override("/v1/messages", answerOf(...messagesEvents({ text: "Two." })));
    expect((await chat.run("Go on.")).text).toBe("Two.");
    await world.addWorker("other");
    await chat.update({ worker: "other", model: "scripted" });
    const open = (request) => call("view", { path: /Attached file: (.*)/.exec(said(request))[1] });
    model.enqueue(open, echoResult);
    expect((await chat.run("Read it.")).text).toBe("Result: 1. enclosed\n");
    expect(said(model.requests[0])).toMatch(/other.*a\.txt.*One\..*Two\..*moved.*Read it/s);
    const later = [...github.requestsTo("/v1/messages"), ...github.requestsTo(completions)];
    expect(JSON.stringify(later)).not.toContain("sealed-thought");
    expect((await historyOf(world, chat)).startsWith(before)).toBe(true);
  });

  it("is summarised aloud when it overflows, is nearly full, or the user asks", async () => {
    const models = [{ id: "scripted", limits: { max_prompt_tokens: 2000 } }];
    let summaries = 0;
    const script = ({ prompt }) => (prompt.includes("<chat>") ? `Summary ${++summaries}` : "Fine.");
    await using world = await startApiWorker({ models, script });
    const chat = await world.newChat();
    const last = () => world.model.requests.at(-1).conversation.map(({ text }) => text);
    await chat.run("First.");
    world.github.override(completions, refusalOf(413, {}));
    expect(await eventsOf(await chat.send("Second."), "notice")).toHaveLength(1);
    expect(last()).toEqual([expect.stringContaining("Summary 1"), "Second."]);

    const long = "word ".repeat(1200);
    await chat.run(long);
    expect(last()).toEqual([expect.stringContaining("Summary 3"), long]);
    expect(world.model.requests.at(-2).prompt).toContain("Summary 2");

    world.model.enqueue(" ");
    expect((await (await chat.compact()).ended()).status).toBe("failed");
    await (await chat.compact("Keep names.")).ended();
    await world.addWorker("other");
    await chat.update({ worker: "other" });
    await chat.run("Last.");
    expect(last()).toEqual([
      expect.stringContaining("Summary 5"),
      expect.stringContaining("Last."),
    ]);
    expect(await historyOf(world, chat)).toContain("First.");
  });

  const head = '{"format":"farhand-copilot-api","version":1,"id":"s"}\n';
  const kept = '{"type":"user","text":"Kept."}\n';
  it.each([
    [`${head}${kept}{"type":"us`, "completed", "last record was cut off"],
    [`${head}{"type":"us\n${kept}`, "failed", "damaged at line 2"],
    [head.replace("1", "2"), "failed", "later release"],
  ])("is never lost in silence: %j", async (history, status, message) => {
    await using world = await signedIn({ script: () => "Fine." });
    const events = await openDirectly(world, { history })();
    expect([events.at(-1).status, JSON.stringify(events)]).toEqual([
      status,
      expect.stringContaining(message),
    ]);
    for (const request of world.github.model.requests) expect(said(request)).toContain("Kept.");
  });
});

it("a worker with a lent login goes on after a kill in a command", async () => {
  await using world = await signedIn();
  await using cluster = await Cluster.start();
  const { github, token } = world;
  cluster.env = world.env;
  await cluster.writeAgent(apiAgent);
  await cluster.serve();
  const box = await cluster.addWorker("box", [], github.env);
  await cluster.cli("share-login", "box");
  await writeFile(join(box.root, "AGENTS.md"), "Mind the gap.");
  github.model.enqueue(bash("echo $$ >> ledger; sleep 600"), "Recovered.");
  const first = cluster.run("Go.", "box", "--approve", "all");
  const ledger = () => readFile(join(box.root, "ledger"), "utf8").catch(() => "");
  await expect.poll(ledger).not.toBe("");
  await box.process.kill("SIGKILL");
  await box.restart();
  await first.exited;
  const { chatId, status } = first.lines.at(-1);
  expect(status).toBe("interrupted");

  const second = await cluster.cli("run", "Go on.", "--chat", chatId, "--json");
  expect(second.lines.at(-1)).toMatchObject({ status: "completed", text: "Recovered." });
  const request = github.model.requests[1];
  expect(unpairedCalls(request)).toEqual([]);
  expect(request.messages).toContainEqual({ role: "tool", text: interruptedOutput });
  expect(request.messages[0].text).toContain("Mind the gap.");
  const pid = Number(await ledger());
  expect(pid).toBeGreaterThan(0);
  await expect.poll(() => isRunning(pid)).toBe(false);
  for (const secret of [token, "tid="])
    expect(await filesHolding(cluster.directory, secret)).toEqual([]);
});
