import { mkdir, mkdtempDisposable, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import { BatchQueue } from "@farhand/core";
import { agentFor, offlineEnvironment } from "@farhand/harness";
import { defineTool } from "@farhand/kit";
import { sessionStatePath } from "@farhand/session-fs";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { eventOf, startRemote } from "./support/chats.ts";
import { isRunning } from "./support/processes.ts";
import { bash, call, echoResult, stalled } from "./support/replies.ts";

const resources = new AsyncDisposableStack();
let remote, model;
beforeAll(async () => {
  const { path: directory } = resources.use(await mkdtempDisposable(join(tmpdir(), "farhand-")));
  const local = resources.use(
    new CopilotSdkChatClient({ directory, env: offlineEnvironment(directory) }),
  );
  remote = resources.use(await startRemote({ source: { local } }));
  ({ model } = remote);
  await remote.addWorker("other");
});
afterAll(() => resources.disposeAsync());

const ask = call("ask_user", {
  question: "Which?",
  choices: ["Red", "Blue"],
  allow_freeform: false,
});
const echoPrompt = ({ prompt }) => `Heard: ${prompt.split("\n").at(-1)}`;
const outline = async (chat) =>
  (await chat.transcript()).children.map((node) => node.text ?? node.name ?? node.status);
async function reopen(chat, settings) {
  await chat.close();
  remote.link.cut();
  return remote.source.openChat(chat.id, settings);
}

describe.for([
  { topology: "remote", worker: "worker" },
  { topology: "local", worker: null },
])("a $topology chat", ({ worker }) => {
  const newChat = (settings) => remote.newChat({ worker, cwd: remote.root, ...settings });

  describe("steering", () => {
    test("reaches the model during a command, once, across a cut", async () => {
      const chat = await newChat();
      model.enqueue(
        bash(`echo waiting; until [ -e ${chat.id} ]; do sleep 0.05; done`),
        echoPrompt,
        "Finished.",
      );
      const turn = await chat.send("Wait.", { approve: "all" });
      await eventOf(turn, { type: "tool.output" });

      remote.link.cut();
      const steered = await chat.steer("Use tabs.");

      await eventOf(turn, { type: "message.completed", text: "Heard: Use tabs." });
      await writeFile(join(remote.root, chat.id), "");
      expect(steered.id).toBe(turn.id);
      expect((await turn.ended()).status).toBe("completed");
      expect((await outline(chat)).filter((text) => text === "Use tabs.")).toHaveLength(1);
    });

    test("during a stream is answered in the same turn", async () => {
      const chat = await newChat();
      const gate = Promise.withResolvers();
      model.enqueue(stalled("One", gate.promise), echoPrompt);
      const turn = await chat.send("Count.");
      await eventOf(turn, { type: "message.delta" });

      await chat.steer("In French.");
      gate.resolve();

      await expect.poll(() => chat.busy).toBe(false);
      expect((await outline(chat)).filter((text) => text !== "completed")).toEqual([
        "Count.",
        "One",
        "In French.",
        "Heard: In French.",
      ]);
    });
  });

  test("a prompt that is sent twice with one id runs once", async () => {
    const chat = await newChat();
    model.enqueue("Once.");
    const first = await chat.run("Go.", { id: "mine" });
    expect(await (await reopen(chat)).run("Go.", { id: "mine" })).toEqual(first);
  });

  describe("approvals", () => {
    test("show the diff of a write", async () => {
      const asked = [];
      const chat = await newChat({ onApproval: (request) => (asked.push(request), true) });
      const path = join(remote.root, `${chat.id}.txt`);
      model.enqueue(
        call("create", { path, file_text: "old\n" }),
        call("edit", { path, old_str: "old", new_str: "new" }),
        "Done.",
      );
      await chat.run("Go.");
      expect(asked.at(-1)).toMatchObject({
        kind: "write",
        subject: path,
        detail: expect.stringMatching(/-old\n\+new/),
      });
      expect(await readFile(path, "utf8")).toBe("new\n");
    });

    test("given for always hold in the turn and after a move, and for nothing else", async () => {
      const asked = [];
      const guarded = defineTool({
        name: "guarded",
        description: "Guarded.",
        needsApproval: true,
        handler: () => "ran",
      });
      const onApproval = ({ subject }) => (asked.push(subject), { approved: true, always: true });
      let chat = await newChat({ onApproval, tools: [guarded] });
      const both = [bash("touch granted"), call("guarded")];
      model.enqueue(...both, ...both, "Done.");
      await chat.run("Twice.");

      chat = await reopen(chat, { worker: "other", tools: [guarded] });
      model.enqueue(...both, bash("touch other"), "Done.");
      const events = await Array.fromAsync(await chat.send("With nobody to ask."));

      expect(asked).toEqual(["touch granted", "guarded"]);
      const results = events.filter(({ type }) => type === "tool.ended");
      expect(results.map(({ status }) => status)).toEqual(["succeeded", "succeeded", "denied"]);
    });
  });

  describe("a question from the model", () => {
    test("goes to the handler, and without one does not hold the turn up", async () => {
      model.enqueue(ask, echoResult, ask, echoResult);
      const answered = await newChat({ onQuestion: ({ choices }) => choices[0] });
      expect((await answered.run("Go.")).text).toContain("Red");
      expect((await (await newChat()).run("Go.")).text).toContain("not available");
    });
  });

  test("sub-agents that run at once each stay under their own call", async () => {
    const both = Promise.withResolvers();
    const seen = [];
    const meet = defineTool({
      name: "meet",
      description: "Returns once both have called it.",
      input: z.object({ who: z.string() }),
      handler: ({ who }) => (
        seen.push(who) === 2 && (remote.link.cut(), both.resolve()),
        both.promise.then(() => who)
      ),
    });
    const chat = await newChat({ tools: [meet] });
    const task = (name) => ({
      name: "task",
      input: { name, agent_type: "general-purpose", description: name, prompt: name },
    });
    const child = ({ prompt, toolResults }) =>
      toolResults.length
        ? `I am ${toolResults[0]}.`
        : call("meet", { who: prompt.includes("left") ? "left" : "right" });
    model.enqueue(
      { toolCalls: [task("left"), task("right")] },
      child,
      child,
      child,
      child,
      "Done.",
    );

    await chat.run("Go.");

    const work = (who) => ({
      input: { name: who },
      children: [{ name: "meet", input: { who } }, { text: `I am ${who}.` }],
    });
    expect((await chat.transcript()).children.slice(1, 3)).toMatchObject([
      work("left"),
      work("right"),
    ]);
  });

  describe("a background shell", () => {
    const background = (command) => call("bash", { command, description: "A job", mode: "async" });

    test("keeps the turn open, visibly, and wakes the model when it ends", async () => {
      const chat = await newChat();
      model.enqueue(
        background(`until [ -e ${chat.id} ]; do sleep 0.05; done`),
        "Started.",
        "It ended.",
      );
      const turn = await chat.send("Go.", { approve: "all" });
      await eventOf(turn, { type: "turn.waiting", reason: "background" });

      remote.link.cut();
      await writeFile(join(remote.root, chat.id), "");

      expect(await turn.ended()).toMatchObject({ status: "completed", text: "It ended." });
    });

    test("is ended by an abort", async () => {
      const chat = await newChat();
      model.enqueue(background(`sleep 600 & echo $! > ${chat.id}; wait`), "Started.");
      const turn = await chat.send("Go.", { approve: "all" });
      await eventOf(turn, { type: "turn.waiting", reason: "background" });
      const child = Number(await readFile(join(remote.root, chat.id), "utf8"));

      await chat.abort();

      await expect.poll(() => isRunning(child), { timeout: 8000 }).toBe(false);
    });
  });

  test("a command's live output is bounded", async () => {
    const chat = await newChat();
    model.enqueue(bash("for i in 1 2 3 4 5 6 7 8; do seq 100000; sleep 0.1; done"), "Done.");
    const events = await Array.fromAsync(await chat.send("Go.", { approve: "all" }));
    const live = events.map(({ type, text }) => (type === "tool.output" ? text : "")).join("");
    expect(live).toMatch(/^1\n2\n/);
    expect(live.length).toBeLessThan(270_000);
  });

  test("attachments reach the model and the shell, and follow the chat to another worker", async () => {
    const png =
      "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
    const attachments = [
      { name: "dot.png", mimeType: "image/png", data: Buffer.from(png, "base64") },
      { name: "..\\..\\my notes.txt", mimeType: "text/plain", data: Buffer.from("Buy milk.") },
    ];
    const chat = await newChat();
    model.enqueue(({ prompt }) => bash(`cat ${/at (\S+notes\.txt)/.exec(prompt)[1]}`), echoResult);
    remote.link.cut();
    expect((await chat.run("Look.", { attachments, approve: "all" })).text).toContain("Buy milk.");

    await chat.update({ worker: "other" });
    model.enqueue(
      ({ conversation }) =>
        call("view", { path: /\* (\S+notes\.txt)/.exec(conversation[0].text)[1] }),
      echoResult,
    );

    expect((await chat.run("Again.")).text).toContain("Buy milk.");
    expect(JSON.stringify(model.requests.at(-1).body)).toContain(`data:image/png;base64,${png}`);
    const [, notes] = (await chat.transcript()).children[0].attachments;
    expect(Buffer.from(await chat.readAttachment(notes)).toString()).toBe("Buy milk.");
    const tooMuch = [{ name: "big", mimeType: "x/y", data: new Uint8Array(21 * 2 ** 20) }];
    await expect(chat.send("Look.", { attachments: tooMuch })).rejects.toMatchObject({
      code: "limit_exceeded",
    });
  });

  test("usage adds up, with absent kept apart from zero, and names the model that answered", async () => {
    const chat = await newChat();
    model.enqueue(
      { text: [], ...bash("ls") },
      { text: ["a", "b"], model: "scripted-2027" },
      { text: "c", usage: false },
    );
    await chat.run("Counted.");
    await chat.run("Not counted.");

    const { usage, children } = await chat.transcript();
    const [counted, uncounted] = children.filter(({ type }) => type === "turn-end");
    expect(counted).toMatchObject({ model: "scripted-2027", usage: { outputTokens: 2 } });
    expect(counted.usage).not.toHaveProperty("cacheReadTokens");
    expect(uncounted.usage).toStrictEqual({});
    expect(usage).toEqual(counted.usage);
  });

  test("a change of model holds from the next turn, keeps the history, and survives a move", async () => {
    let chat = await newChat();
    const whoAmI = ({ body, conversation }) => `${body.model} after ${conversation.length}`;
    model.enqueue(whoAmI, whoAmI, whoAmI);
    expect((await chat.run("One.")).text).toBe("scripted after 1");

    await chat.update({ model: "larger" });

    expect((await chat.run("Two.")).text).toBe("larger after 3");
    chat = await reopen(chat, { worker: "other" });
    expect((await chat.run("Three.")).text).toBe("larger after 5");
  });

  test("compaction replaces the model's history with a summary, also after a move, and the log keeps all", async () => {
    const chat = await newChat();
    await expect(chat.compact()).rejects.toThrow(/nothing to summarise/);
    model.enqueue(
      "A long answer.",
      () => (remote.link.cut(), "<overview>We talked.</overview>"),
      "Next.",
    );
    await chat.run("One.");

    expect((await (await chat.compact("Keep the names.")).ended()).status).toBe("completed");

    expect(model.requests.at(-1).prompt).toContain("Keep the names.");
    await chat.update({ worker: "other" });
    await chat.run("Two.");
    const history = JSON.stringify(model.requests.at(-1).conversation);
    expect(history).toContain("We talked.");
    expect(history).not.toContain("A long answer.");
    expect(await outline(chat)).toEqual(
      expect.arrayContaining(["A long answer.", expect.stringMatching(/summarised/)]),
    );
  });

  test("the plan and the todos are in the transcript, and go on after a move", async () => {
    const chat = await newChat();
    const path = `${sessionStatePath}/plan.md`;
    const sql = (query) => call("sql", { description: "Todos", query });
    model.enqueue(
      call("create", { path, file_text: "1. Start" }),
      sql("INSERT INTO todos (id, title) VALUES ('a', 'Start')"),
      "Planned.",
    );
    await chat.run("Plan.");
    expect(await chat.transcript()).toMatchObject({
      plan: "1. Start",
      todos: [{ title: "Start", status: "pending" }],
    });

    await chat.update({ worker: "other" });
    model.enqueue(
      call("edit", { path, old_str: "Start", new_str: "Finish" }),
      sql("UPDATE todos SET status = 'done'"),
      "Done.",
    );
    await chat.run("Do it.");

    expect(await chat.transcript()).toMatchObject({
      plan: "1. Finish",
      todos: [{ title: "Start", status: "done" }],
    });
  });

  test("structured output is asked for, and checked", async () => {
    const chat = await newChat();
    const schema = z.object({ count: z.int(), unit: z.enum(["cats", "dogs"]) });
    model.enqueue(
      () => (remote.link.cut(), '{"count":3,"unit":"cats"}'),
      '{"count":"3"}',
      "Three cats.",
      "Plain.",
    );

    expect(await chat.extract("How many?", schema)).toEqual({ count: 3, unit: "cats" });

    expect(model.requests.at(-1).body.response_format.json_schema.schema.required).toEqual([
      "count",
      "unit",
    ]);
    await expect(chat.extract("Again.", schema)).rejects.toMatchObject({
      code: "invalid_output",
      message: expect.stringMatching(/count/),
    });
    await expect(chat.extract("Again.", schema)).rejects.toThrow(/not JSON/);
    await chat.run("In words.");
    expect(model.requests.at(-1).body.response_format).toBeUndefined();
  });

  test("a preset and variables are resolved on the source, and stored as references", async () => {
    const agent = agentFor("", {
      model: {
        id: "${MODEL}",
        provider: "ollama",
        connection: { endpoint: "${URL}", apiKey: "${KEY}" },
      },
    });
    const chat = await newChat({
      agent,
      variables: { MODEL: "tiny", URL: model.url, KEY: "the-key" },
    });
    model.enqueue(({ body, headers }) => `${body.model} ${headers.authorization}`);

    expect((await chat.run("Go.")).text).toBe("tiny Bearer the-key");

    expect((await remote.source.chats.get(chat.id)).definition.model).toMatchObject({
      id: "${MODEL}",
      connection: { apiKey: "${KEY}" },
    });
  });
});

test("steering that arrives after the worker has finished runs as the next turn", async () => {
  const chat = await remote.newChat();
  using workerEvents = vi.spyOn(BatchQueue.prototype, "push");
  model.enqueue(() => (remote.link.down(), remote.link.cut(), "Done."), echoPrompt);
  const turn = await chat.send("Go.");
  await expect
    .poll(() => workerEvents.mock.calls.flat())
    .toContainEqual(expect.objectContaining({ type: "turn.ended", turnId: turn.id }));

  await chat.steer("One more thing.");
  remote.link.up();

  await turn.ended();
  await expect.poll(() => chat.busy).toBe(false);
  expect((await outline(chat)).filter((text) => text !== "completed")).toEqual([
    "Go.",
    "Done.",
    "One more thing.",
    "Heard: One more thing.",
  ]);
});

test("a directory is a path on the worker, and the source leaves it as it was typed", async () => {
  await mkdir(join(remote.root, "C:\\work"));
  const chat = await remote.newChat({ cwd: "C:\\work", sourceCwd: "/elsewhere" });
  model.enqueue(bash("pwd"), echoResult);
  expect((await chat.run("Go.")).text).toContain(`${remote.root}/C:\\work`);
});

// A local turn ends with its source, so what follows is for a worker alone.

test("the queue can be edited, and survives a restart, an abort and a move", async () => {
  let chat = await remote.newChat();
  model.enqueue(stalled("Busy"), stalled("Busy again"), echoPrompt);
  await eventOf(await chat.send("Running."), { type: "message.delta" });
  const [a, b, c] = [await chat.send("A"), await chat.send("B"), await chat.send("C")];

  await chat.editQueued(a.id, { text: "A, edited" });
  await chat.editQueued(c.id, { first: true });
  await chat.removeQueued(b.id);

  expect(await b.ended()).toMatchObject({ status: "aborted", unstarted: true });
  chat = await reopen(chat);
  expect(await chat.queue()).toEqual([
    { id: c.id, text: "C" },
    { id: a.id, text: "A, edited" },
  ]);
  await chat.abort();
  await eventOf(chat.turn, { type: "message.delta" });
  await expect(chat.editQueued(c.id, { text: "Too late" })).rejects.toMatchObject({
    code: "not_found",
  });
  await chat.update({ worker: "other" });
  expect(await chat.turn.ended()).toMatchObject({ turnId: a.id, text: "Heard: A, edited" });
  expect(await outline(chat)).not.toContain("B");
});

test("a question stays open across a restart and a cut, and takes one reply", async () => {
  let chat = await remote.newChat();
  model.enqueue(ask, echoResult);
  await eventOf(await chat.send("Go.", { questions: true }), {
    type: "turn.waiting",
    reason: "question",
  });

  chat = await reopen(chat);
  const {
    turn,
    pendingQuestions: [{ callId, question }],
  } = chat;

  expect(question).toBe("Which?");
  await expect(chat.reply(callId, "Green")).rejects.toThrow(/one of: Red, Blue/);
  expect(await Promise.all([chat.reply(callId, "Blue"), chat.reply(callId, "Red")])).toEqual([
    true,
    false,
  ]);
  expect((await turn.ended()).text).toBe("Result: User selected: Blue");
});

test("a stop that comes on the heels of its prompt leaves the model the reply before it", async () => {
  const replies = [];
  await using own = await startRemote();
  own.model.enqueue(...Array(50).fill(echoPrompt));
  const chat = await own.newChat();
  // Only some stops reach the runtime before it has taken the prompt.
  for (let round = 0; round < 25; round++) {
    await chat.run(`Prompt ${round}.`);
    expect(own.model.requests.at(-1).conversation).toEqual(expect.arrayContaining(replies));
    replies.push({ role: "assistant", text: `Heard: Prompt ${round}.` });
    await chat.send("Never mind.");
    await chat.abort();
  }
});
