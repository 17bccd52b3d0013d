import { execFileSync, spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { McpConnection, McpEntry } from "@farhand/core";
import { agentFor, type ModelRequest } from "@farhand/harness";
import { describe, expect, test } from "vitest";
import { eventOf, startRemote } from "./support/chats.ts";
import { Cluster } from "./support/cluster.ts";
import { filesHolding, isRunning } from "./support/processes.ts";
import { call, echoResult } from "./support/replies.ts";

const script = fileURLToPath(new URL("support/mcp-server.ts", import.meta.url));
const stdio = (...flags: string[]) => ({ command: process.execPath, args: [script, ...flags] });
const allowed = [process.execPath, script];

const entry = (rest: Partial<McpEntry>) =>
  ({ kind: "mcp", serverName: "books", approvalMode: "never", ...rest }) as const;

/** The id of the server process for each call that `record` took. */
const runs = async (ledger: string) =>
  (await readFile(ledger, "utf8").catch(() => "")).split("\n").slice(0, -1).map(Number);

async function startHttp(apiKey: string, ...flags: string[]) {
  const child = spawn(process.execPath, [script, "--http", ...flags], {
    env: { MCP_TOKEN: apiKey },
  });
  const endpoint = String(await once(child.stdout, "data")).trim();
  return { connection: { endpoint, apiKey }, [Symbol.dispose]: () => void child.kill() };
}

async function startWorld(allowCommands = [allowed]) {
  const remote = await startRemote({ copilot: { mcp: { allowCommands } } });
  const chatWith = (...tools: ReturnType<typeof entry>[]) =>
    remote.newChat({ agent: agentFor(remote.model.url, { tools }) });
  return { ...remote, chatWith, ledger: join(remote.root, "ledger") };
}

describe.for(["worker", "source"] as const)("on the %s", (runsOn) => {
  test.for(["stdio", "http"])("a call over %s runs once across a cut link", async (transport) => {
    using http = transport === "http" ? await startHttp("a-key") : undefined;
    await using world = await startWorld();
    const { model, ledger, link } = world;
    const connection = http?.connection ?? stdio();
    const chat = await world.chatWith(entry({ runsOn, connection, allowedTools: ["record"] }));
    model.enqueue(call("books-record", { ledger, wait: true }), echoResult);

    const turn = await chat.send("Go.");
    expect(await eventOf(turn, { type: "tool.started" })).toMatchObject(
      runsOn === "worker" ? { kind: "mcp", worker: "worker" } : { kind: "source", worker: null },
    );
    await expect.poll(() => runs(ledger)).toHaveLength(1);
    link.down();
    link.cut();
    await eventOf(turn, { type: "turn.waiting", reason: "worker" });
    await writeFile(`${ledger}.go`, "");
    link.heal();

    expect(await turn.ended()).toMatchObject({ status: "completed", text: "Result: recorded" });
    expect(await runs(ledger)).toHaveLength(1);
    expect(JSON.stringify(model.requests[0]?.body.tools).match(/books-\w+/g)).toEqual([
      "books-record",
    ]);
  });

  test("approval modes say which calls ask, and a denied call has no effect", async () => {
    await using world = await startWorld();
    const { model, ledger } = world;
    const common = { runsOn, connection: stdio() };
    const chat = await world.chatWith(
      entry({ ...common, serverName: "a", approvalMode: "always" }),
      entry({
        ...common,
        serverName: "s",
        approvalMode: "specify",
        neverRequireApprovalTools: ["about"],
      }),
      entry({ ...common, serverName: "n", approvalMode: "never" }),
    );
    const asked: string[] = [];
    await chat.update({
      onApproval: ({ subject }) =>
        asked.push(subject) === 3 || { approved: false, feedback: "Not now." },
    });
    const record = (server: string) => call(`${server}-record`, { ledger: `${ledger}-${server}` });
    model.enqueue(record("a"), record("s"), call("s-about"), record("n"), record("a"), "Done.");

    const events = await Array.fromAsync(await chat.send("Go."));

    expect(asked).toEqual(["a-record", "s-record", "a-record"]);
    const statuses = events.flatMap((event) => (event.type === "tool.ended" ? event.status : []));
    expect(statuses.join(" ")).toBe("denied denied succeeded succeeded succeeded");
    const ledgers = await Promise.all(["a", "s", "n"].map((name) => runs(`${ledger}-${name}`)));
    expect(ledgers.map(({ length }) => length)).toEqual([1, 0, 1]);
  });

  test("a server that dies in a call interrupts it, and is started for the next", async () => {
    await using world = await startWorld();
    const { model, ledger } = world;
    const chat = await world.chatWith(entry({ runsOn, connection: stdio() }));
    model.enqueue(
      call("books-record", { ledger, wait: true }),
      call("books-record", { ledger }),
      "Done.",
    );
    const turn = await chat.send("Go.");
    await expect.poll(() => runs(ledger)).toHaveLength(1);

    for (const pid of await runs(ledger)) process.kill(pid, "SIGKILL");

    expect(await eventOf(turn, { type: "tool.ended" })).toMatchObject({ status: "interrupted" });
    expect((await turn.ended()).status).toBe("completed");
    expect(model.requests.at(-1)?.toolResults).toEqual([
      expect.stringContaining("outcome is unknown"),
      "recorded",
    ]);
    expect(await runs(ledger)).toHaveLength(2);
  });
});

test("servers that speak only the 2026 protocol work too", async () => {
  using http = await startHttp("a-key", "--modern");
  await using world = await startWorld([[...allowed, "--modern"]]);
  const { model, ledger } = world;
  const chat = await world.chatWith(
    entry({ serverName: "a", connection: stdio("--modern") }),
    entry({ serverName: "b", connection: http.connection }),
  );
  model.enqueue(call("a-record", { ledger }), call("b-record", { ledger }), "Done.");

  expect((await chat.run("Go.")).error).toBeUndefined();
  expect(model.requests.at(-1)?.toolResults).toEqual(["recorded", "recorded"]);
});

test("a worker refuses a command, or a variable, that its owner did not allow", async () => {
  await using world = await startWorld();
  const refusal = async (connection: McpConnection) =>
    (await (await world.chatWith(entry({ connection }))).run("Go.")).error;

  expect(await refusal({ command: "touch", args: [world.ledger] })).toEqual({
    code: "forbidden",
    message: expect.stringMatching(/farhand worker --allow-mcp.*--mcp FILE/),
  });
  expect(await refusal({ ...stdio(), env: { NODE_OPTIONS: "--no-warnings" } })).toEqual({
    code: "forbidden",
    message: expect.stringContaining("NODE_OPTIONS"),
  });
  expect(await readdir(world.root)).toEqual([]);
  expect(world.model.requests).toEqual([]);
});

/** Runs a turn through the command line, and returns what each server's `about` said. */
async function about(cluster: Cluster, servers: string[], ...args: string[]) {
  cluster.model.enqueue(...servers.map((name) => call(`${name}-about`)), "Done.");
  const run = await cluster.cli("run", "Go.", "--json", ...args);
  expect(run.lines.at(-1), run.stderr).toMatchObject({ status: "completed" });
  const answers = (cluster.model.requests.at(-1)?.toolResults ?? []).map(
    (text) => JSON.parse(text) as { parent: number; variables: string[]; tokenHash: string },
  );
  return { chatId: String(run.lines.at(-1)?.chatId), answers };
}

const processes = () =>
  execFileSync("ps", ["-axww", "-o", "pid=,ppid=,args="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, ...args]) => ({ pid: Number(pid), parent: Number(parent), args }));

test("registered servers follow a chat that moves, and die with a killed worker", async () => {
  await using cluster = await Cluster.start();
  const file = join(cluster.directory, "mcp.json");
  await writeFile(file, JSON.stringify({ mcpServers: { books: stdio(), home: stdio() } }));
  const serve = await cluster.serve("--mcp", file);
  const first = await cluster.addWorker("first", ["--mcp", file]);
  const second = await cluster.addWorker("second", ["--mcp", file]);
  await cluster.writeAgent({ tools: [entry({}), entry({ serverName: "home", runsOn: "source" })] });
  const names = ["books", "home"];
  const serversOf = (worker: number) =>
    processes().filter(({ parent, args }) => parent === worker && args.includes(script));

  const before = await about(cluster, names, "--agent", "agent.json", "--worker", "first");
  expect(serversOf(first.process.pid)).toHaveLength(1);
  const after = await about(cluster, names, "--chat", before.chatId, "--worker", "second");

  expect(before.answers).toMatchObject([{ parent: first.process.pid }, { parent: serve.pid }]);
  expect(after.answers).toMatchObject([{ parent: second.process.pid }, { parent: serve.pid }]);
  await expect.poll(() => serversOf(first.process.pid)).toEqual([]);

  const ledger = join(second.root, "ledger");
  cluster.model.enqueue(call("books-record", { ledger, wait: true }));
  cluster.spawn("run", "Go.", "--chat", before.chatId);
  await expect.poll(() => runs(ledger)).toHaveLength(1);
  await second.process.kill();
  for (const pid of await runs(ledger)) await expect.poll(() => isRunning(pid)).toBe(false);
});

test("an entry's secrets reach its server, and no store, log, error or file", async () => {
  const marker = `marker-${randomUUID()}`;
  using http = await startHttp(`${marker}-http`);
  await using cluster = await Cluster.start();
  cluster.env = { BOOKS_TOKEN: `${marker}-stdio`, SOURCE_SECRET: `${marker}-source` };
  const serve = await cluster.serve();
  const worker = await cluster.addWorker("worker", ["--allow-mcp", allowed.join(" ")], {
    WORKER_SECRET: `${marker}-worker`,
    GH_TOKEN: `${marker}-github`,
  });
  const connection = { ...stdio(), env: { MCP_TOKEN: "${BOOKS_TOKEN}" } };
  await cluster.writeAgent({
    tools: [
      entry({ connection }),
      entry({ serverName: "home", runsOn: "source", connection }),
      entry({ serverName: "web", connection: http.connection }),
    ],
  });
  const names = ["books", "home", "web"];

  const { chatId, answers } = await about(
    cluster,
    names,
    "--agent",
    "agent.json",
    "--worker",
    "worker",
  );
  cluster.model.enqueue(...names.map((name) => call(`${name}-complain`)), echoResult);
  const complaints = await cluster.cli("run", "Go.", "--chat", chatId, "--json");
  const wrongKey = { ...http.connection, apiKey: `${marker}-wrong` };
  await cluster.writeAgent({ tools: [entry({ connection: wrongKey })] });
  const refused = cluster.run("Go.", "worker");
  await refused.exited;

  expect(answers.map(({ tokenHash }) => tokenHash)).toEqual(
    ["stdio", "stdio", "http"].map((end) =>
      createHash("sha256").update(`${marker}-${end}`).digest("hex"),
    ),
  );
  expect(answers.flatMap(({ variables }) => variables).join(" ")).not.toMatch(
    /_SECRET|BOOKS_TOKEN|GH_TOKEN|GITHUB_TOKEN/,
  );
  expect(complaints.stdout).toContain("The key [redacted] has expired.");
  expect(refused.stdout + refused.stderr).toMatch(/server books: HTTP 401.*\[redacted]/);
  const printed = [serve, worker.process, complaints, refused].map(
    (run) => run.stdout + run.stderr,
  );
  const sent = cluster.model.requests.map(({ body }) => body);
  expect(JSON.stringify([printed, sent, await cluster.events(chatId)])).not.toContain(marker);
  expect(await filesHolding(cluster.directory, marker)).toEqual([join(cluster.home, "agent.json")]);
});

test("36 chats, half of them ended abruptly, leave no process or descriptor", async () => {
  const tag = `--tag=${randomUUID()}`;
  await using world = await startWorld([[...allowed, tag]]);
  const reply = ({ prompt, toolResults }: ModelRequest) => {
    world.model.enqueue(reply);
    const [, name = "", wait] = /(ledger-\d+)( wait)?/.exec(prompt) ?? [];
    const input = { ledger: join(world.root, name), wait: wait !== undefined };
    return toolResults.length > 0 ? "Done." : call("books-record", input);
  };
  world.model.enqueue("Started.", reply);
  await (await world.newChat()).run("Start the runtime.");
  const lifeOf = async (n: number) => {
    const runsOn = n % 2 === 0 ? "worker" : "source";
    const ending = ["calm", "in a call", "calm", "killed", "calm", "starting"][(n >> 1) % 6];
    const ledger = join(world.root, `ledger-${n}`);
    const chat = await world.chatWith(entry({ runsOn, connection: stdio(tag) }));
    const turn = await chat.send(`ledger-${n}${ending === "calm" ? "" : " wait"}`);
    if (ending !== "starting") await expect.poll(() => runs(ledger)).toHaveLength(1);
    if (ending === "calm") expect((await turn.ended()).status).toBe("completed");
    if (ending === "killed") for (const pid of await runs(ledger)) process.kill(pid, "SIGKILL");
    await chat.close();
    // A worker keeps a running turn while its source is away, until the chat is removed.
    if (ending !== "calm") await world.source.chats.remove(chat.id);
  };
  // The tag finds a server that has lost its parent.
  const ours = () =>
    processes().filter(
      ({ parent, args }) => (parent === process.pid && args[0] !== "ps") || args.includes(tag),
    );
  const descriptors = async () => (await readdir("/dev/fd")).length;
  const before = { processes: ours(), descriptors: await descriptors() };

  const numbers = Array.from({ length: 36 }, (_, n) => n + 2).values();
  await Promise.all(
    Array.from({ length: 5 }, async () => {
      for (const n of numbers) await lifeOf(n);
    }),
  );

  await expect.poll(ours).toEqual(before.processes);
  await expect.poll(descriptors).toBeLessThanOrEqual(before.descriptors);
}, 180_000);
