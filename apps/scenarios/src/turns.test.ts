import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import { agentFor, offlineEnvironment } from "@farhand/harness";
import { createSource, defineTool } from "@farhand/kit";
import { MemoryStore } from "@farhand/store-memory";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { eventOf, startRemote } from "./support/chats.ts";
import { isRunning } from "./support/processes.ts";
import { bash, call, echoResult, stalled, unpairedCalls } from "./support/replies.ts";

const ran = [];
const tool = (name, more = {}) =>
  defineTool({
    name,
    description: `The ${name} tool.`,
    input: z.object({ n: z.number().describe("A number.") }),
    handler: ({ n }) => (ran.push(name), { doubled: n * 2 }),
    ...more,
  });
const functionTools = [tool("beside"), tool("beside_guarded", { needsApproval: true })];

describe.for(["remote-chat-client", "local"])("a %s chat", (topology) => {
  const resources = new AsyncDisposableStack();
  let model, root, newChat;
  const worker = topology === "local" ? null : "worker";
  beforeAll(async () => {
    const remote = resources.use(await startRemote({ copilot: { tools: functionTools } }));
    ({ model, root } = remote);
    const directory = join(root, "../local");
    const env = offlineEnvironment(directory);
    const local = resources.use(
      new CopilotSdkChatClient({ directory, roots: [root], tools: functionTools, env }),
    );
    const source = worker
      ? remote.source
      : resources.use(await createSource({ store: new MemoryStore(), local }));
    newChat = (settings = {}, agent = {}) => {
      ran.length = 0;
      return source.createChat({ agent: agentFor(model.url, agent), worker, ...settings });
    };
  });
  afterAll(() => resources.disposeAsync());
  const toolNames = () => model.requests.at(-1).body.tools.map((entry) => entry.function.name);

  test("sends the model its instructions and the schemas of its tools", async () => {
    const tools = [
      { kind: "function", name: "beside" },
      { kind: "github-cli-builtin-tools", "excluded-tools": ["bash"] },
    ];
    const chat = await newChat(
      { tools: [tool("mine")] },
      { instructions: "Speak Latin.", additionalInstructions: "Briefly.", tools },
    );
    model.enqueue("Ave.");

    await chat.run("Hello.");

    const { messages, body } = model.requests.at(-1);
    expect(chat.topology).toBe(topology);
    expect(messages[0].text).toContain("Speak Latin.\n\nBriefly.");
    expect(body.tools.find((entry) => entry.function.name === "mine").function).toMatchObject({
      description: "The mine tool.",
      parameters: {
        properties: { n: { type: "number", description: "A number." } },
        required: ["n"],
      },
    });
    expect(toolNames()).toEqual(expect.arrayContaining(["beside", "view"]));
    for (const absent of ["bash", "beside_guarded"]) expect(toolNames()).not.toContain(absent);
  });

  test("limits the built-in tools to those available, and keeps its own", async () => {
    const chat = await newChat(
      { tools: [tool("mine")] },
      { tools: [{ kind: "github-cli-builtin-tools", "available-tools": ["view"] }] },
    );
    model.enqueue("Fine.");
    await chat.run("Hello.");
    expect(toolNames().sort()).toEqual(["mine", "view"]);
  });

  test("runs a function tool beside the runtime, and says so", async () => {
    const chat = await newChat({}, { tools: [{ kind: "function", name: "beside" }] });
    model.enqueue(call("beside", { n: 21 }), echoResult);
    expect((await chat.run("Go.")).text).toBe('Result: {"doubled":42}');
    expect((await chat.transcript()).children[1]).toMatchObject({ kind: "function", worker });
  });

  test("fails the turn if a function tool is not registered", async () => {
    const chat = await newChat({}, { tools: [{ kind: "function", name: "absent" }] });
    expect((await chat.run("Go.")).error.message).toMatch(/absent.*Registered: beside/);
  });

  test("tells the model of bad input and of a handler's error, and goes on", async () => {
    const broken = tool("broken", { handler: () => Promise.reject(new Error("Out of paper.")) });
    const chat = await newChat({ tools: [tool("mine"), broken] });
    model.enqueue(call("mine", { n: "x" }), call("broken", { n: 1 }), "Oh well.");
    expect((await chat.run("Go.")).status).toBe("completed");
    expect(model.requests.at(-1).toolResults).toEqual([
      expect.stringMatching(/number/),
      expect.stringMatching(/Out of paper/),
    ]);
    expect(ran).toEqual([]);
  });

  test.for([
    { answer: true, status: "succeeded" },
    { answer: { approved: false, feedback: "Not today." }, status: "denied" },
    { answer: undefined, status: "denied" },
  ])("with the answer $answer, guarded calls are $status", async ({ answer, status }) => {
    const asked = [];
    const onApproval = answer && (({ subject }) => (asked.push(subject), answer));
    const chat = await newChat(
      { onApproval, tools: [tool("guarded", { needsApproval: true })] },
      { tools: [{ kind: "function", name: "beside_guarded" }] },
    );
    const command = `touch ${chat.id}`;
    model.enqueue(
      bash(command),
      call("guarded", { n: 1 }),
      call("beside_guarded", { n: 1 }),
      "Done.",
    );

    const events = await Array.fromAsync(await chat.send("Go."));

    expect(events.filter(({ type }) => type === "tool.ended").map((event) => event.status)).toEqual(
      [status, status, status],
    );
    expect(asked).toEqual(answer ? [command, "guarded", "beside_guarded"] : []);
    expect(existsSync(join(root, chat.id))).toBe(answer === true);
    expect(ran).toEqual(answer === true ? ["guarded", "beside_guarded"] : []);
    for (const result of model.requests.at(-1).toolResults)
      expect(result).toContain(answer?.feedback ?? "");
  });

  test("does not let one turn's approve-all outlast it, in memory or in the stored session", async () => {
    const chat = await newChat();
    const attempt = async (name, approve) => {
      model.enqueue(bash(`touch ${chat.id}-${name}`), "Done.");
      await chat.run("Go.", { approve });
      return existsSync(join(root, `${chat.id}-${name}`));
    };
    expect([
      await attempt("a", "all"),
      await attempt("b", "none"),
      await attempt("c", "all"),
    ]).toEqual([true, false, true]);
    await chat.update({ model: "another, which reloads the session" });
    expect(await attempt("d", "none")).toBe(false);
  });

  test("keeps file tools inside the roots, even with everything approved", async () => {
    const outside = join(root, `../outside-${topology}`);
    await mkdir(outside);
    await writeFile(join(outside, "secret.txt"), "top-secret");
    await symlink(outside, join(root, "way-out"));
    const chat = await newChat();
    const toolCalls = [
      { name: "view", input: { path: join(outside, "secret.txt") } },
      { name: "view", input: { path: join(root, "way-out/secret.txt") } },
      { name: "grep", input: { pattern: "top", paths: "way-out", output_mode: "content" } },
      { name: "grep", input: { pattern: "top", output_mode: "content" } },
      { name: "glob", input: { pattern: `${outside}/*` } },
      { name: "create", input: { path: join(root, "way-out/new.txt"), file_text: "x" } },
      { name: "create", input: { path: join(root, "inside.txt"), file_text: "in" } },
    ];
    model.enqueue(...toolCalls.map(({ name, input }) => call(name, input)), "Done.");

    await chat.run("Go.", { approve: "all" });

    const results = model.requests.at(-1).toolResults;
    expect(results.join()).not.toContain("top-secret");
    expect(results[4]).not.toContain("secret.txt");
    expect(existsSync(join(outside, "new.txt"))).toBe(false);
    expect(await readFile(join(root, "inside.txt"), "utf8")).toBe("in");
  });

  test("asks, once, before a read-only command follows a symlink out of the roots", async () => {
    const cwd = join(root, `links-${topology}`);
    await mkdir(join(cwd, "sub"), { recursive: true });
    await writeFile(join(root, "../private.txt"), "top-secret");
    await writeFile(join(cwd, "own.txt"), "our own");
    await symlink(join(root, "../private.txt"), join(cwd, "sub/the link"));
    await symlink(join(root, ".."), join(cwd, "up"));
    const sly = [
      "cat up/private.txt",
      "cat 'sub/the link'",
      "cat sub/t*",
      "cd sub && cat the\\ link",
      "grep -R secret sub",
      'cat "u"p/private.txt',
    ];
    const chat = await newChat({ cwd });
    model.enqueue("Fine.");
    await chat.run("A turn that approves everything comes first.", { approve: "all" });
    model.enqueue(...[...sly, "cat own.txt | wc -c; cat *.txt"].map(bash), "Done.");

    await chat.run("Go.");

    const results = model.requests.at(-1).toolResults;
    expect(results.join()).not.toContain("top-secret");
    expect(results.at(-1)).toContain("our own");
    const asked = [];
    await chat.update({ onApproval: ({ subject }) => (asked.push(subject), true) });
    model.enqueue(bash("cp up/private.txt copy; cat copy"), echoResult);
    expect((await chat.run("Go.")).text).toContain("top-secret");
    expect(asked).toEqual(["cp up/private.txt copy; cat copy"]);
  });

  test("tells the model of a prompt whose turn failed before it could start", async () => {
    const chat = await newChat({ cwd: "mistyped" });
    await chat.run("Paint it blue.");
    await chat.update({ cwd: "." });
    model.enqueue("Painting.");
    await chat.run("Try again.");
    expect(model.requests.at(-1).prompt).toContain("Paint it blue.");
  });

  test("does not double text that the model abandoned", async () => {
    const chat = await newChat();
    const seen = Promise.withResolvers();
    model.enqueue(
      {
        text: (async function* () {
          yield "Abandoned";
          await seen.promise;
          throw new Error("cut");
        })(),
      },
      "Kept.",
    );
    const turn = await chat.send("Go.");
    await eventOf(turn, { type: "message.delta" });
    seen.resolve();

    await eventOf(turn, { type: "turn.waiting", reason: "retry" });
    await turn.ended();

    expect((await chat.transcript()).children).toMatchObject([
      { role: "user" },
      { text: "Kept." },
      { status: "completed" },
    ]);
  });

  test("puts a sub-agent's work under its call, and reasoning before the answer", async () => {
    const chat = await newChat({ tools: [tool("mine")] });
    const task = { name: "n", agent_type: "general-purpose", description: "d", prompt: "Help." };
    model.enqueue(call("task", task), call("mine", { n: 2 }), "Helped.", {
      reasoning: "Hmm.",
      text: "Done.",
    });

    expect((await chat.run("Go.")).text).toBe("Done.");

    expect((await chat.transcript()).children).toMatchObject([
      { role: "user" },
      {
        name: "task",
        subagent: { name: "general-purpose" },
        children: [{ name: "mine", result: { output: '{"doubled":4}' } }, { text: "Helped." }],
      },
      { role: "reasoning", text: "Hmm." },
      { role: "assistant", text: "Done." },
      { status: "completed", usage: { outputTokens: 2 } },
    ]);
  });

  test("abort keeps the partial text, and the queued prompt then runs", async () => {
    const chat = await newChat();
    model.enqueue(stalled("Half"), "Next.");
    const first = await chat.send("One.");
    await eventOf(first, { type: "message.delta" });
    const second = await chat.send("Two.");

    await chat.abort();

    expect(await first.ended()).toMatchObject({ status: "aborted", text: "Half" });
    expect(await second.ended()).toMatchObject({ status: "completed", text: "Next." });
  });

  test("abort ends the shell's children, signals source tools, and leaves no call unpaired", async () => {
    let signal;
    const endless = tool("endless", {
      handler: (_, context) => new Promise(() => (signal = context.signal)),
    });
    const chat = await newChat({ tools: [endless] });
    model.enqueue(
      {
        toolCalls: [
          ...bash("sleep 600 & echo $!; wait").toolCalls,
          { name: "endless", input: { n: 1 } },
        ],
      },
      "Next.",
    );
    const turn = await chat.send("Go.", { approve: "all" });
    const child = Number((await eventOf(turn, { type: "tool.output" })).text);
    await eventOf(turn, { type: "tool.dispatched" });

    await chat.abort();

    expect(signal.aborted).toBe(true);
    await expect.poll(() => isRunning(child)).toBe(false);
    expect((await chat.run("Again.")).text).toBe("Next.");
    expect(unpairedCalls(model.requests.at(-1))).toEqual([]);
  });

  test("a turn aborted at once still ends once, and the chat goes on", async () => {
    const chat = await newChat();
    const answer = (request) =>
      request.prompt.endsWith("Last.") ? "Fine." : (model.enqueue(answer), stalled("x")(request));
    model.enqueue(answer);
    for (let round = 0; round < 5; round++) {
      const turn = await chat.send("Never mind.");
      await chat.abort();
      const { status, error } = await turn.ended();
      expect({ status, error }).toEqual({ status: "aborted" });
    }
    expect((await chat.run("Last.")).text).toBe("Fine.");
  });
});

describe.for([
  { providerType: "azure", path: /^\/openai\/.*chat\/completions/, header: "api-key" },
  { providerType: "anthropic", path: /\/messages/, header: "x-api-key" },
])("a $providerType endpoint", ({ providerType, path, header }) => {
  test("is called in its own way, with the agent's key and instructions", async () => {
    await using remote = await startRemote();
    const seen = [];
    await using server = createServer((request, response) => {
      void text(request).then((body) => {
        seen.push({ url: request.url, key: request.headers[header], body });
        response
          .writeHead(400, { "content-type": "application/json" })
          .end('{"error":{"message":"Seen."}}');
      });
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const connection = {
      endpoint: `http://127.0.0.1:${server.address().port}`,
      providerType,
      apiKey: "the-agents-key",
    };
    const chat = await remote.newChat({
      agent: agentFor("", { instructions: "Speak Latin.", model: { id: "m", connection } }),
    });

    expect((await chat.run("Go.")).error).toMatchObject({
      code: "model_failed",
      message: expect.stringContaining("Seen."),
    });

    expect(seen[0]).toEqual({
      url: expect.stringMatching(path),
      key: "the-agents-key",
      body: expect.stringContaining("Speak Latin."),
    });
  });
});
