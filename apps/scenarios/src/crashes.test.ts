import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { FarhandClient } from "@farhand/client";
import { describe, expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { isRunning, runtimePid } from "./support/processes.ts";
import { bash, call, echoResult, stalled, unpairedCalls } from "./support/replies.ts";

const tools = fileURLToPath(new URL("support/ledger-tools.ts", import.meta.url));

/** A source, a worker named one, and a chat on it with one turn behind it. All are real processes. */
async function startChat() {
  const cluster = await Cluster.start();
  const { model } = cluster;
  const ledger = join(cluster.directory, "ledger");
  const world = {
    cluster,
    model,
    ledger,
    async startSource() {
      world.serve = await cluster.serve("--tools", tools);
      const { api } = JSON.parse(await readFile(join(cluster.home, "serve.json"), "utf8"));
      world.client = new FarhandClient(api);
    },
    runs: async () => (await readFile(ledger, "utf8").catch(() => "")).split("\n").length - 1,
    letToolReturn: () => writeFile(`${ledger}.go`, ""),
    /** Starts the second turn, and gathers what a live reader sees of it. */
    async send(approve = "all") {
      const { lastSeq } = await world.client.getChat(world.id);
      const stream = await world.client.follow(world.id, lastSeq);
      world.live = [];
      void (async () => {
        for await (const event of stream) world.live.push(event);
      })().catch(() => {});
      world.turnId = (await world.client.send(world.id, { text: "Second prompt.", approve })).id;
    },
    async sees(shape) {
      await expect.poll(() => world.live).toContainEqual(expect.objectContaining(shape));
      return world.live.findLast(({ type }) => type === shape.type);
    },
    /** The second turn's stored events, once it has ended, which it must do once. */
    async stored() {
      await expect
        .poll(async () => (await world.client.getChat(world.id)).turn?.id)
        .not.toBe(world.turnId);
      const all = await Array.fromAsync(world.client.history(world.id));
      const events = all.filter(({ turnId }) => turnId === world.turnId);
      expect(events.filter(({ type }) => type === "turn.ended")).toEqual([events.at(-1)]);
      return events;
    },
    /** Runs another turn through the command line, and returns what the model was sent. */
    async goOn(...args) {
      model.enqueue("Going on.");
      const { code, stdout, stderr } = await cluster.cli(
        "run",
        "Third prompt.",
        "--chat",
        world.id,
        ...args,
      );
      expect({ code, stdout }).toEqual({ code: 0, stdout: "Going on.\n" });
      const request = model.requests.at(-1);
      expect(request.conversation[0].text).toContain("First prompt.");
      expect(request.conversation[1]).toEqual({ role: "assistant", text: "First answer." });
      expect(unpairedCalls(request)).toEqual([]);
      return { ...request, stderr };
    },
    [Symbol.asyncDispose]: () => cluster[Symbol.asyncDispose](),
  };
  await world.startSource();
  world.one = await cluster.addWorker("one");
  model.enqueue("First answer.");
  const first = cluster.run("First prompt.", "one");
  await first.exited;
  world.id = first.lines.at(-1).chatId;
  return world;
}

/** Each starts the second turn, and resolves when it has come to that point. */
const reach = {
  async "a stream"(world) {
    world.model.enqueue(stalled("Half a thou"));
    await world.send();
    await world.sees({ type: "message.delta" });
  },
  async "a shell command"(world) {
    world.model.enqueue(bash(`echo ran >> ${world.ledger}; sleep 600 & echo $!; wait`));
    await world.send();
    world.child = Number((await world.sees({ type: "tool.output" })).text);
  },
  async "an approval"(world) {
    world.model.enqueue(bash(`echo ran >> ${world.ledger}`));
    await world.send("ask");
    world.requestId = (await world.sees({ type: "approval.requested" })).requestId;
  },
  async "a source tool"(world) {
    world.model.enqueue(call("record", { ledger: world.ledger }));
    await world.send();
    await expect.poll(world.runs).toBe(1);
  },
};

async function expectInterrupted(world, during) {
  const events = await world.stored();
  const cutOff =
    during === "a stream"
      ? { type: "message.completed", text: "Half a thou", partial: true }
      : { type: "tool.ended", status: "interrupted" };
  expect(events.slice(-2)).toMatchObject([cutOff, { status: "interrupted" }]);
  expect(await world.runs()).toBe(["a shell command", "a source tool"].includes(during) ? 1 : 0);
  if (world.child) await expect.poll(() => isRunning(world.child)).toBe(false);
}

test("twenty cuts during one answer give the same text, once, to the live reader and the store", async () => {
  await using world = await startChat();
  const words = Array.from({ length: 42 }, (_, index) => `word${index} `);
  const streamed = () =>
    world.live.map(({ type, text }) => (type === "message.delta" ? text : "")).join("");
  world.model.enqueue({
    text: (async function* () {
      for (const [index, word] of words.entries()) {
        yield word;
        if (index % 2 === 0 || index > 39) continue;
        await expect.poll(streamed).toContain(words[index - 1]);
        world.one.link.cut();
      }
    })(),
  });

  await world.send();

  await world.sees({ type: "turn.ended", status: "completed" });
  expect(streamed()).toBe(words.join(""));
  const messages = (await world.stored()).filter(({ type }) => type === "message.completed");
  expect(messages).toMatchObject([{ text: words.join("") }]);
  expect(world.one.process.stdout.match(/is online/g).length).toBeGreaterThan(10);
  expect(world.model.requests).toHaveLength(2);
});

describe("kill -9 of the source", () => {
  test("mid-turn: the worker finishes alone, and the restarted source has the whole turn", async () => {
    await using world = await startChat();
    const gate = Promise.withResolvers();
    const first = (request) => ({
      ...stalled("Before ", gate.promise, "and after.")(request),
      ...bash(`echo ran >> ${world.ledger}`),
    });
    world.model.enqueue(first, "Finished.");
    await world.send();
    await world.sees({ type: "message.delta" });

    await world.serve.kill();
    gate.resolve();
    await expect.poll(() => world.model.requests).toHaveLength(3);
    await world.startSource();

    const events = await world.stored();
    expect(events.filter(({ type }) => /^(message|tool|turn)\./.test(type))).toMatchObject([
      { type: "turn.started" },
      { text: "Before and after." },
      { type: "tool.started" },
      { type: "tool.ended", status: "succeeded" },
      { text: "Finished." },
      { type: "turn.ended", status: "completed", text: "Finished." },
    ]);
    expect(await world.runs()).toBe(1);
    await world.goOn();
  });

  test("inside a source tool: the call is interrupted and not repeated, and the turn goes on", async () => {
    await using world = await startChat();
    await reach["a source tool"](world);
    world.model.enqueue(echoResult);

    await world.serve.kill();
    await world.letToolReturn();
    await world.startSource();

    const events = await world.stored();
    expect(events.filter(({ type }) => type === "tool.ended")).toMatchObject([
      { status: "interrupted" },
    ]);
    expect(events.at(-1)).toMatchObject({
      status: "completed",
      text: expect.stringMatching(/outcome is unknown/),
    });
    expect(await world.runs()).toBe(1);
  });

  test("during an approval: `attach` finds it still open", async () => {
    await using world = await startChat();
    await reach["an approval"](world);
    world.model.enqueue("Approved.");
    await world.serve.kill();
    await world.startSource();
    await expect
      .poll(async () => (await world.cluster.cli("chats")).stdout)
      .toContain("waiting for approval");

    const { stdout } = await world.cluster.cli("attach", world.id, "--approve", "all");

    expect(stdout).toBe("Approved.\n");
    expect(await world.runs()).toBe(1);
  });
});

describe("kill -9 of the runtime", () => {
  const killRuntime = async (world) => process.kill(await runtimePid(world.one.process), "SIGKILL");

  test.for(["a stream", "a shell command"])("during %s interrupts the turn", async (during) => {
    await using world = await startChat();
    await reach[during](world);

    await killRuntime(world);

    await expectInterrupted(world, during);
    expect((await world.goOn()).prompt).toMatch(/cut off.*Second prompt/s);
  });

  test("during an approval leaves it open, and two answers run the command once", async () => {
    await using world = await startChat();
    await reach["an approval"](world);
    world.model.enqueue("Approved.");

    await killRuntime(world);
    await world.sees({ type: "notice", text: expect.stringMatching(/restarted/) });
    const approve = () => world.client.answer(world.id, world.requestId, { approved: true });

    expect((await Promise.all([approve(), approve()])).sort((a, b) => a - b)).toEqual([
      false,
      true,
    ]);
    expect((await world.stored()).at(-1)).toMatchObject({ status: "completed", text: "Approved." });
    expect(await world.runs()).toBe(1);
    await world.goOn();
  });

  test("during a source tool still brings its result to the model", async () => {
    await using world = await startChat();
    await reach["a source tool"](world);
    world.model.enqueue(echoResult);

    await killRuntime(world);
    await world.letToolReturn();

    expect((await world.stored()).at(-1)).toMatchObject({
      status: "completed",
      text: `Result: recorded by ${world.serve.pid}`,
    });
    expect(await world.runs()).toBe(1);
  });

  test("during a shell command beside a source tool ends the one and keeps the other", async () => {
    await using world = await startChat();
    const shell = bash(`echo ran >> ${world.ledger}; echo started; sleep 600`).toolCalls;
    world.model.enqueue(
      { toolCalls: [...shell, { name: "record", input: { ledger: world.ledger } }] },
      "Mixed.",
    );
    await world.send();
    await expect.poll(world.runs).toBe(2);

    await killRuntime(world);
    await world.letToolReturn();

    const events = await world.stored();
    expect(events.at(-1)).toMatchObject({ status: "completed", text: "Mixed." });
    expect(world.model.requests.at(-1).toolResults).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/interrupted/),
        expect.stringMatching(/^recorded/),
      ]),
    );
    expect(await world.runs()).toBe(2);
  });
});

describe("kill -9 of the worker", () => {
  test.for(Object.keys(reach))(
    "during %s: the chat goes on with another, whose disk is empty",
    async (during) => {
      await using world = await startChat();
      await world.cluster.addWorker("two");
      await reach[during](world);

      await world.one.process.kill();
      await world.sees({ type: "turn.waiting", reason: "worker" });
      const { prompt, stderr } = await world.goOn("--worker", "two");

      await expectInterrupted(world, during);
      expect(prompt).toMatch(/never reported may have run.*Second prompt/s);
      for (const told of [prompt, stderr]) expect(told).toMatch(/the files in .* did not/);
    },
  );

  test("with its runtime: the restarted worker ends the orphans, and is not sent the prompt again", async () => {
    await using world = await startChat();
    await reach["a shell command"](world);
    const runtime = await runtimePid(world.one.process);

    process.kill(runtime, "SIGSTOP");
    world.one.process.child.kill("SIGKILL");
    process.kill(runtime, "SIGKILL");
    await world.one.process.exited;
    expect(await isRunning(world.child)).toBe(true);
    await world.one.restart();

    await expectInterrupted(world, "a shell command");
    expect(world.model.requests).toHaveLength(2);
    await world.goOn();
  });
});

test("a worker that comes back after a move stops its turn, writes nothing, and drops its cache", async () => {
  await using world = await startChat();
  await world.cluster.addWorker("two");
  await reach["a shell command"](world);
  world.one.link.down();
  world.one.link.cut();
  await world.goOn("--worker", "two");
  const { lastSeq } = await world.client.getChat(world.id);
  expect(await isRunning(world.child)).toBe(true);

  world.one.link.up();

  await expectInterrupted(world, "a shell command");
  const added = async () =>
    (await Array.fromAsync(world.client.history(world.id))).filter(({ seq }) => seq > lastSeq);
  await expect
    .poll(added)
    .toMatchObject([{ type: "notice", text: expect.stringMatching(/has stopped the turn/) }]);
  const { messages } = await world.goOn("--worker", "one");
  expect(messages.filter(({ text }) => text === "Going on.")).toHaveLength(1);
});

test("stop ends a turn whose worker is away", async () => {
  await using world = await startChat();
  await reach["a stream"](world);
  await world.one.process.kill();

  await world.cluster.cli("stop", world.id);

  expect((await world.stored()).slice(-2)).toMatchObject([
    { text: "Half a thou", partial: true },
    { status: "aborted" },
  ]);
});

test("a queue waits out a restart that lost its variable, and commands with no serve leave it alone", async () => {
  await using cluster = await Cluster.start();
  const serve = await cluster.serve();
  await cluster.writeAgent({
    model: { id: "m", connection: { endpoint: cluster.model.url, apiKey: "${KEY}" } },
  });
  const withKey = (...args) => cluster.spawnIn(cluster.home, args, { KEY: "from-the-shell" });
  const answer = ({ prompt, headers }) => `${prompt.split("\n").at(-1)} ${headers.authorization}`;
  cluster.model.enqueue(stalled("Half"), answer, answer);
  // A command that stayed would give the variable again.
  const runUntil = async (pattern, ...args) => {
    const running = withKey("run", ...args);
    return running.printed(pattern).finally(() => running.kill());
  };
  const delta = /"message.delta","chatId":"(\w+)"/;
  const [, id] = await runUntil(delta, "One.", "--agent", "agent.json", "--json");
  for (const text of ["Two.", "Three."]) await runUntil(/Queued/, text, "--chat", id);

  await serve.kill();
  await withKey("stop", id).exited;
  expect((await cluster.cli("queue", id, "--json")).lines[0]).toHaveLength(2);
  await cluster.serve();
  await expect
    .poll(async () => (await cluster.cli("chats")).stdout)
    .toContain("waiting for secret");

  const attached = withKey("attach", id);
  expect(await attached.exited).toBe(0);
  expect(attached.stdout).toContain("Two. Bearer from-the-shell");
  await expect
    .poll(async () => (await cluster.events(id)).at(-1))
    .toMatchObject({ status: "completed", text: "Three. Bearer from-the-shell" });
});
