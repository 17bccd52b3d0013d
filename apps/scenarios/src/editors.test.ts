import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { whenAborted } from "@farhand/core/support";
import { agentFor, offlineEnvironment } from "@farhand/harness";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { AcpEditor, choose } from "./support/acp-editor.ts";
import { Cluster } from "./support/cluster.ts";
import { cli, type Farhand, filesHolding, isRunning } from "./support/processes.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const call = (name, input = {}) => ({ toolCalls: [{ name, input }] });
const bash = (command) => call("bash", { command, description: "A command" });
const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });
const unanswered = async (_, signal) => (
  await whenAborted(signal),
  { outcome: { outcome: "cancelled" } }
);
const shown = (toolCall) => JSON.stringify(toolCall.content);

let cluster: Cluster;
let serve: Farhand;
let worker: Farhand;
/** The worker's directory, and the editor's. */
let root: string;
let project: string;

beforeAll(async () => {
  cluster = await Cluster.start();
  project = join(cluster.directory, "project");
  root = join(cluster.directory, "root");
  const home = join(cluster.directory, "box");
  for (const path of [project, root, home, join(cluster.home, "agents")]) await mkdir(path);
  const big = agentFor(cluster.model.url);
  await writeFile(
    join(cluster.home, "agents", "big.json"),
    JSON.stringify({ ...big, model: { ...big.model, id: "big-model" } }),
  );
  const connection = { endpoint: cluster.model.url, apiKey: "${EDITOR_MODEL_KEY}" };
  await cluster.writeAgent({
    model: { ...big.model, connection, options: { maxPromptTokens: 90_000 } },
  });
  serve = await cluster.serve();
  // With no faulty link in between, so that it can also dial a command that has no `serve`.
  const code = (await cluster.cli("pair", "box")).stdout.trim();
  worker = cluster.spawnIn(home, ["worker", "--root", root, "--join", code]);
  await worker.printed(/is online/);
});
afterAll(() => cluster[Symbol.asyncDispose]());

/** Only the editor's process has the model's key. */
const env = { EDITOR_MODEL_KEY: "key-of-the-editor" };
const start = (args = ["--worker", "box"], capabilities = {}) =>
  AcpEditor.on(
    cluster.spawnIn(cluster.home, ["acp", "--agent", "agent.json", ...args], env),
    capabilities,
  );

const ledgerServer = (token) => ({
  name: "My ledger",
  command: process.execPath,
  args: [here("support/mcp-server.ts")],
  env: [{ name: "MCP_TOKEN", value: token }],
});

test("acpx completes a turn with an approval on a worker, and reloads it", async () => {
  const home = join(cluster.directory, "acpx-home");
  await mkdir(join(home, ".acpx"), { recursive: true });
  const argv = [
    process.execPath,
    cli,
    "acp",
    "--worker",
    "box",
    "--agent",
    join(cluster.home, "agent.json"),
  ];
  await writeFile(
    join(home, ".acpx/config.json"),
    JSON.stringify({ agents: { farhand: { argv } } }),
  );
  const acpx = async (...args) => {
    const all = [
      here("../node_modules/acpx/dist/cli.js"),
      "--format",
      "json",
      "--ttl",
      "0.1",
      "--approve-all",
      "farhand",
      ...args,
    ];
    const { stdout } = await promisify(execFile)(process.execPath, all, {
      cwd: project,
      env: {
        PATH: process.env.PATH,
        ...offlineEnvironment(home),
        FARHAND_HOME: cluster.home,
        ...env,
      },
    });
    return stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  };

  await acpx("sessions", "new");
  cluster.model.enqueue(bash("echo 41 > from-acpx.txt"), "Wrote it.");
  const first = await acpx("Write the number.");
  const asked = first.find(({ method }) => method === "session/request_permission");
  expect(asked.params.toolCall.title).toBe("bash on worker box: echo 41 > from-acpx.txt");
  expect(first.at(-1).result.stopReason).toBe("end_turn");
  expect(await readFile(join(root, "from-acpx.txt"), "utf8")).toBe("41\n");
  expect(existsSync(join(project, "from-acpx.txt"))).toBe(false);

  // acpx keeps its agent in a process of its own, which holds a lock until its time to live is over.
  const locks = async () =>
    (await readdir(join(home, ".acpx/queues"))).filter((name) => name.endsWith(".lock"));
  const gone = () => until(async () => expect(await locks()).toEqual([]));
  await gone();
  cluster.model.enqueue(({ conversation }) => `I said: ${conversation.at(-2).text}`);
  const second = await acpx("What did you say?");
  const { sessionId } = asked.params;
  expect(second).toContainEqual(
    expect.objectContaining({
      method: "session/load",
      params: expect.objectContaining({ sessionId }),
    }),
  );
  expect(
    (await cluster.events(sessionId)).findLast(({ type }) => type === "turn.ended"),
  ).toMatchObject({
    text: "I said: Wrote it.",
  });
  await gone();
});

describe("one editor", () => {
  let editor: AcpEditor;
  beforeAll(async () => void (editor = await start()));
  afterAll(() => editor[Symbol.asyncDispose]());

  test("shows calls with kinds, diffs and output, and a load replays them", async () => {
    const id = await editor.open(project);
    const path = join(root, "notes.txt");
    const go = join(root, "go");
    cluster.model.enqueue(
      call("create", { path, file_text: "one\ntwo\n" }),
      call("edit", { path, old_str: "two", new_str: "three" }),
      call("view", { path, view_range: [2, 2] }),
      bash("echo early; until [ -e go ]; do sleep 0.05; done; echo '```'"),
      call("sql", {
        description: "Plan",
        query: "INSERT INTO todos (id, title, status) VALUES ('a', 'Tidy up', 'done')",
      }),
      { reasoning: "That is it.", text: ["All ", "done."] },
    );
    const answer = editor.prompt(id, "Take notes.");
    await until(() => expect(shown(editor.calls(id).at(-1))).toContain("```\\nearly\\n```"));
    await writeFile(go, "");
    const { stopReason, usage } = await answer;

    expect(stopReason).toBe("end_turn");
    expect(usage.totalTokens).toBeGreaterThan(0);
    expect(editor.updates(id, "usage_update").at(-1)).toMatchObject({ size: 90_000 });
    expect(editor.messages(id)).toEqual(["All done."]);
    expect(editor.messages(id, "agent_thought_chunk")).toEqual(["That is it."]);
    expect(editor.messages(id, "user_message_chunk")).toEqual([]);
    expect(editor.updates(id, "plan").at(-1).entries).toMatchObject([
      { content: "Tidy up", status: "completed" },
    ]);
    const [place, ...calls] = editor.calls(id);
    expect(place.title).toBe(`Farhand: Tools run on worker box, in ${root}.`);
    expect(calls).toMatchObject([
      { kind: "edit", status: "completed", locations: [{ path }] },
      { kind: "edit", status: "completed" },
      { kind: "read", locations: [{ path, line: 2 }] },
      {
        kind: "execute",
        content: [{ content: { text: expect.stringMatching(/^````\nearly\n```\n/) } }],
      },
      { name: "sql" },
    ]);
    const diff = { type: "diff", path, oldText: "two", newText: "three" };
    expect(calls[1].content[0]).toEqual(diff);
    expect(editor.permissions[1].toolCall).toMatchObject({
      toolCallId: calls[1].toolCallId,
      content: expect.arrayContaining([diff]),
    });

    await using later = await start();
    const { sessions } = await later.agent.request("session/list", { cwd: project });
    expect(sessions[0]).toMatchObject({ sessionId: id, cwd: project, title: "Take notes." });
    await later.load(id, project);
    expect(later.messages(id, "user_message_chunk")).toEqual(["Take notes."]);
    expect(later.updates(id, "agent_thought_chunk", "agent_message_chunk")).toMatchObject([
      { sessionUpdate: "agent_thought_chunk" },
      { content: { text: "All done." } },
    ]);
    expect(later.calls(id).slice(1)).toEqual(calls);
    expect(later.permissions).toEqual([]);
  });

  test("always, reject and the modes decide what runs", async () => {
    const id = await editor.open(project);
    const turn = async (command, ...rest) => {
      editor.permissions.length = 0;
      cluster.model.enqueue(bash(command), ...rest);
      await editor.prompt(id, "Go.");
      return editor.permissions.length;
    };
    editor.onPermission = choose("allow_always");
    expect(await turn("echo x >> twice", bash("echo x >> twice"), "Done.")).toBe(1);
    expect(await readFile(join(root, "twice"), "utf8")).toBe("x\nx\n");

    editor.onPermission = choose("reject_once");
    expect(await turn("touch refused")).toBe(1);
    expect(editor.calls(id).at(-1)).toMatchObject({
      status: "failed",
      title: expect.stringMatching(/denied/),
    });
    await editor.agent.request("session/set_mode", { sessionId: id, modeId: "none" });
    expect(await turn("touch refused", "Could not.")).toBe(0);
    expect(existsSync(join(root, "refused"))).toBe(false);

    await editor.agent.request("session/set_config_option", {
      sessionId: id,
      configId: "mode",
      value: "all",
    });
    expect(await turn("touch allowed", "Done.")).toBe(0);
    expect(existsSync(join(root, "allowed"))).toBe(true);
  });

  test("cancelling one session, at an approval, leaves another running", async () => {
    const [one, other] = await Promise.all([editor.open(project), editor.open(project)]);
    const asked = Promise.withResolvers<AbortSignal>();
    editor.onPermission = (request, signal) => (asked.resolve(signal), unanswered(request, signal));
    const mayEnd = Promise.withResolvers<string>();
    const script = ({ prompt }) =>
      prompt.includes("First") ? bash("touch cancelled") : mayEnd.promise;
    cluster.model.enqueue(script, script);
    const answers = [editor.prompt(one, "First."), editor.prompt(other, "Second.")];
    const withdrawn = await asked.promise;
    await editor.agent.notify("session/cancel", { sessionId: one });
    expect(await answers[0]).toMatchObject({ stopReason: "cancelled" });
    await whenAborted(withdrawn);
    mayEnd.resolve("The second.");
    expect(await answers[1]).toMatchObject({ stopReason: "end_turn" });
    expect([editor.messages(one), editor.messages(other)]).toEqual([[], ["The second."]]);
    expect(existsSync(join(root, "cancelled"))).toBe(false);
  });

  /** Resolves once the model has a prompt that it will never answer. */
  const stalled = async (id, text = "Wait.") => {
    const reached = Promise.withResolvers<void>();
    cluster.model.enqueue(() => (reached.resolve(), new Promise(() => {})));
    const answer = editor.prompt(id, text);
    await reached.promise;
    return { answer };
  };
  const endings = async (id) =>
    (await cluster.events(id)).filter(({ type }) => type === "turn.ended").map((end) => end.status);

  test("/stop and session/close stop a turn, and /compact summarises", async () => {
    const sessionId = await editor.open(project);
    const first = await stalled(sessionId);
    await editor.prompt(sessionId, "/stop");
    expect(await first.answer).toMatchObject({ stopReason: "cancelled" });

    cluster.model.enqueue("Teal it is.", "The colour is teal.");
    await editor.prompt(sessionId, "Teal.");
    await editor.prompt(sessionId, "/compact keep the colour");
    expect(JSON.stringify(cluster.model.requests.at(-1).body)).toContain("keep the colour");

    const last = await stalled(sessionId);
    expect(JSON.stringify(cluster.model.requests.at(-1).body)).toContain("The colour is teal.");
    await editor.agent.request("session/close", { sessionId });
    expect(await last.answer).toMatchObject({ stopReason: "cancelled" });
    await expect(editor.prompt(sessionId, "Hello.")).rejects.toThrow("not open");
    expect(await endings(sessionId)).toEqual(["aborted", "completed", "completed", "aborted"]);
  });

  test("a cancel is answered while the worker is away, and holds when it is back", async () => {
    const sessionId = await editor.open(project);
    const { answer } = await stalled(sessionId);
    const { signal } = cluster.model.requests.at(-1);
    worker.child.kill("SIGSTOP");
    await editor.agent.notify("session/cancel", { sessionId });
    const { stopReason } = await answer.finally(() => worker.child.kill("SIGCONT"));
    expect(stopReason).toBe("cancelled");
    await whenAborted(signal);
    cluster.model.enqueue("Back.");
    await editor.prompt(sessionId, "And now?");
    expect(await endings(sessionId)).toEqual(["aborted", "completed"]);
  });

  test("the editor's files and images reach a model on another machine", async () => {
    const id = await editor.open(project);
    await writeFile(join(project, "only here.txt"), "The word is quince.");
    const link = (name) => ({
      type: "resource_link" as const,
      name,
      uri: pathToFileURL(join(project, name)).href,
    });
    const data =
      "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
    cluster.model.enqueue(
      ({ prompt }) => call("view", { path: /^\* (\S+)/m.exec(prompt)?.[1] }),
      ({ toolResults }) => toolResults[0],
    );
    editor.onPermission = choose("allow_once");
    await editor.prompt(
      id,
      "Compare",
      link("only here.txt"),
      "with",
      { type: "resource", resource: { uri: "file:///unsaved.ts", text: "const unsaved = 1;" } },
      link("missing.txt"),
      { type: "image", mimeType: "image/png", data },
    );
    const { prompt, body } = cluster.model.requests.at(-2);
    expect(prompt).toContain("Compare only here.txt with unsaved.ts missing.txt");
    expect(prompt).toContain("const unsaved = 1;");
    expect(JSON.stringify(body.messages)).toContain("data:image/png;base64,");
    expect(editor.messages(id)[0]).toContain("The word is quince.");
    expect(editor.calls(id)[0].title).toMatch(/^Farhand: missing.txt was not sent/);
  });

  test("a sub-agent's words stay in its call", async () => {
    const id = await editor.open(project);
    cluster.model.enqueue(
      call("task", {
        name: "look",
        agent_type: "general-purpose",
        description: "Look",
        prompt: "Look.",
      }),
      call("glob", { pattern: "*" }),
      "Nothing there.",
      "It found nothing.",
    );
    await editor.prompt(id, "Delegate.");
    const [, task, glob] = editor.calls(id);
    expect(shown(task)).toContain("Nothing there.");
    expect(glob).toMatchObject({
      kind: "search",
      title: "general-purpose › glob on worker box: *",
    });
    expect(editor.messages(id)).toEqual(["It found nothing."]);
  });

  test("with no forms, the next prompt answers the model's question", async () => {
    const id = await editor.open(project);
    cluster.model.enqueue(
      call("ask_user", { question: "Which?", choices: ["red", "blue"], allow_freeform: false }),
      ({ toolResults }) => toolResults[0],
    );
    expect(await editor.prompt(id, "Paint it.")).toEqual({ stopReason: "end_turn" });
    await expect(editor.prompt(id, "green")).rejects.toThrow("one of: red, blue");
    await editor.prompt(id, "2");
    expect(editor.messages(id)).toEqual(["Which?\n\n1. red\n2. blue", "User selected: blue"]);
  });

  test("the model can be changed, and a failure is an error and no message", async () => {
    const { sessionId, configOptions } = await editor.agent.request("session/new", {
      cwd: project,
      mcpServers: [],
    });
    expect(configOptions[1].options).toContainEqual(
      expect.objectContaining({ value: "big-model" }),
    );
    await editor.agent.request("session/set_config_option", {
      sessionId,
      configId: "model",
      value: "big-model",
    });
    cluster.model.enqueue({ error: { status: 400, message: "No such model." } });
    await expect(editor.prompt(sessionId, "Hello.")).rejects.toThrow(
      /The turn failed.*No such model/,
    );
    expect(cluster.model.requests.at(-1).body.model).toBe("big-model");
    expect(editor.messages(sessionId)).toEqual([]);

    await editor.prompt(sessionId, "/model other");
    expect(editor.updates(sessionId, "config_option_update").at(-1).configOptions[1]).toMatchObject(
      { currentValue: "other" },
    );
  });

  test("bad requests get clear errors, and a deleted session is gone", async () => {
    await expect(editor.open("relative")).rejects.toThrow("not an absolute path");
    await expect(editor.prompt("nothing", "Hello.")).rejects.toThrow("not open");
    const sessionId = await editor.open(project);
    await expect(
      editor.prompt(sessionId, { type: "audio", mimeType: "audio/wav", data: "" }),
    ).rejects.toThrow("no audio");
    await expect(editor.prompt(sessionId, "/move")).rejects.toThrow("/move WORKER");
    await expect(
      editor.agent.request("session/set_mode", { sessionId, modeId: "yes" }),
    ).rejects.toMatchObject({ code: -32602 });
    await editor.agent.request("session/delete", { sessionId });
    await expect(editor.load(sessionId, project)).rejects.toMatchObject({ code: -32002 });
  });
});

test("an editor with forms and notices gets those, and a pool chat has /diff and /move", async () => {
  const cwd = join(root, "checked");
  await mkdir(cwd);
  await writeFile(join(cwd, "a.txt"), "old\n");
  const capabilities = { elicitation: { form: {} }, session: { notices: {} } };
  await using editor = await start(
    ["--pool", "*", "--cwd", "checked", "--approve", "all"],
    capabilities,
  );
  const empty = join(cluster.directory, "empty");
  await mkdir(empty);
  const id = await editor.open(empty);
  editor.onForm = ({ message }) => ({ action: "accept", content: { text: `${message} Teal.` } });
  cluster.model.enqueue(
    bash("echo new > a.txt"),
    call("ask_user", { question: "Which?", choices: ["red"] }),
    ({ toolResults }) => toolResults[1],
  );
  await editor.prompt(id, "Paint it.");
  expect(editor.messages(id)).toEqual(["User responded: Which? Teal."]);
  expect(editor.updates(id, "notice")).toMatchObject([
    { title: `Tools run on worker box, in ${cwd}.` },
  ]);
  await editor.prompt(id, "/diff");
  expect(editor.calls(id).at(-1).content).toEqual([
    { type: "diff", path: join(cwd, "a.txt"), oldText: "old\n", newText: "new\n" },
  ]);
  const { sessions } = await editor.agent.request("session/list", { cwd: empty });
  expect(sessions).toMatchObject([{ sessionId: id }]);
  await editor.prompt(id, "/move .");
  expect(await readFile(join(empty, "a.txt"), "utf8")).toBe("new\n");
});

test("the editor's MCP servers run beside it, and the chat outlives them", async () => {
  const token = "token-of-the-editor";
  await using editor = await start();
  const broken = { name: "broken", command: join(project, "absent"), args: [], env: [] };
  using web = spawn(process.execPath, [here("support/mcp-server.ts"), "--http"], {
    env: { MCP_TOKEN: token },
  });
  const url = String(await once(web.stdout, "data")).trim();
  const headers = [{ name: "Authorization", value: `Bearer ${token}` }];
  const overHttp = { type: "http" as const, name: "web", url, headers };
  const id = await editor.open(project, [ledgerServer(token), broken, overHttp]);
  cluster.model.enqueue(
    call("My_ledger-record", { ledger: "ledger" }),
    call("My_ledger-complain"),
    call("My_ledger-about"),
    call("web-complain"),
    ({ toolResults }) => toolResults[2],
  );
  await editor.prompt(id, "Record it.");
  expect(shown(editor.calls(id).at(-1))).toContain("The key [redacted] has expired.");
  expect(JSON.parse(editor.messages(id)[0])).toMatchObject({
    parent: editor.process.pid,
    tokenHash: createHash("sha256").update(token).digest("hex"),
  });
  expect(editor.permissions).toHaveLength(4);
  expect(editor.calls(id)[0].title).toMatch(/MCP server broken is left out/);
  const pid = Number(await readFile(join(project, "ledger"), "utf8"));

  editor.onPermission = unanswered;
  cluster.model.enqueue(bash("touch after-the-editor"), "Went on.", "From the queue.");
  editor.prompt(id, "Once more.").catch(() => {});
  await until(() => expect(editor.permissions).toHaveLength(5));
  editor.prompt(id, "And again.").catch(() => {});
  const stored = async () => JSON.stringify(await cluster.events(id));
  await until(async () => expect(await stored()).toContain("And again."));
  await editor.process.kill();
  await until(async () => expect(await isRunning(pid)).toBe(false));
  expect(await filesHolding(cluster.directory, token)).toEqual([]);

  expect((await cluster.cli("attach", id, "--approve", "all")).stdout).toContain("Went on.");
  cluster.model.enqueue("No editor here.");
  expect((await cluster.cli("run", "And now?", "--chat", id)).stdout).toContain("No editor here.");
  expect(await stored()).toMatch(/MCP servers[^"]* left out.*From the queue\./);
});

test("with --server, none of the editor's MCP servers is started or named there", async () => {
  const { api } = JSON.parse(await readFile(join(cluster.home, "serve.json"), "utf8"));
  const agent = join(cluster.home, "agent.json");
  const args = ["acp", "--server", api.url, "--worker", "box", "--agent", agent];
  await using editor = await AcpEditor.on(
    cluster.spawnIn(project, args, { ...env, FARHAND_TOKEN: api.token }),
  );
  const id = await editor.open(project, [ledgerServer("token")]);
  cluster.model.enqueue("Hello.");
  await editor.prompt(id, "Hello.");
  expect(editor.calls(id)[0].title).toMatch(/MCP servers are left out. With --server/);
  expect(JSON.stringify(cluster.model.requests.at(-1).body.tools)).not.toContain("ledger");
});

test("a turn outlives its editor and a restart of serve, and one keeps the editor's tools", async () => {
  const first = await start();
  const id = await first.open(project);
  first.onPermission = unanswered;
  cluster.model.enqueue(bash("touch resumed"));
  first.prompt(id, "Go.").catch(() => {});
  await until(() => expect(first.permissions).toHaveLength(1));
  await first[Symbol.asyncDispose]();

  await using editor = await start();
  const asked = Promise.withResolvers<void>();
  const restarted = Promise.withResolvers<void>();
  editor.onPermission = async (request) => {
    asked.resolve();
    await restarted.promise;
    return choose("allow_once")(request);
  };
  await editor.load(id, project);
  await asked.promise;
  const lent = await editor.open(project, [ledgerServer("token")]);
  cluster.model.enqueue(async () => {
    await serve.kill();
    return call("My_ledger-record", { ledger: "restarted" });
  });
  const recorded = editor.prompt(lent, "Record it.");
  await until(() =>
    expect(editor.calls(id).at(-1)).toMatchObject({
      title: expect.stringMatching(/^Farhand: Waiting/),
      status: "in_progress",
    }),
  );
  restarted.resolve();
  const script = ({ prompt, toolResults, headers }) => {
    if (prompt.includes("Which key?")) return headers.authorization;
    return prompt.includes("Record it.") ? toolResults[0] : "Resumed.";
  };
  cluster.model.enqueue(script, script, script);
  const answer = editor.prompt(id, "Which key?");
  serve = await cluster.serve();
  await Promise.all([answer, recorded]);
  expect(editor.messages(lent)).toEqual(["recorded"]);
  expect(editor.messages(id)).toEqual(["Resumed.", `Bearer ${env.EDITOR_MODEL_KEY}`]);
  expect(editor.permissions.map(({ sessionId }) => sessionId)).toEqual([id, lent]);
  expect(editor.calls(id).filter(({ status }) => status !== "completed")).toEqual([]);
});

describe("with no serve", () => {
  beforeAll(() => serve.kill("SIGTERM"));

  test("the worker dials the editor's process, and its turn goes on in the next one", async () => {
    const first = await start();
    const id = await first.open(project, [ledgerServer("token")]);
    first.onPermission = unanswered;
    cluster.model.enqueue(bash("pwd | tee where"), ({ toolResults }) => toolResults[0]);
    first.prompt(id, "Where?").catch(() => {});
    await until(() => expect(first.permissions).toHaveLength(1));
    await first[Symbol.asyncDispose]();
    expect(await readdir(join(cluster.home, "lent"))).toEqual([]);

    await using editor = await start();
    await editor.load(id, project);
    await until(() => expect(editor.messages(id)[0]).toContain(root));
    expect(JSON.stringify(editor.calls(id))).toContain("came with the prompt are left out");
  });

  test("a local chat runs in the editor's directory, and all of it ends with stdin", async () => {
    const editor = await start(["--approve", "all"]);
    const id = await editor.open(project, [ledgerServer("token")]);
    cluster.model.enqueue(
      call("My_ledger-record", { ledger: "pids" }),
      bash("echo $$ >> pids; sleep 600"),
    );
    editor.prompt(id, "Wait.").catch(() => {});
    const pids = async () =>
      (await readFile(join(project, "pids"), "utf8")).trim().split("\n").map(Number);
    await until(async () => expect(await pids()).toHaveLength(2));
    const listed = async (cwd) =>
      (await editor.agent.request("session/list", { cwd })).sessions.map(
        ({ sessionId }) => sessionId,
      );
    expect(await listed(project)).toContain(id);
    expect(await listed(cluster.home)).not.toContain(id);

    await editor[Symbol.asyncDispose]();
    for (const pid of await pids()) expect(await isRunning(pid)).toBe(false);
  });
});

test("a child chat's approval is put to the editor", async () => {
  const agent = agentFor(cluster.model.url, { tools: [{ kind: "agent-session" }] });
  await writeFile(join(cluster.home, "parent.json"), JSON.stringify(agent));
  const reply = ({ prompt, toolResults: [first, second] }) => {
    if (prompt.includes("Child.")) return first ? "Made." : bash("touch by-child");
    if (!first) return call("agent_session_create", { initial_message: "Child." });
    return second
      ? "Done."
      : call("agent_session_wait", { session_id: JSON.parse(first).session_id });
  };
  cluster.model.enqueue(...Array(5).fill(reply));
  await using editor = await start(["--worker", "box", "--agent", "parent.json"]);
  await editor.prompt(await editor.open(project), "Delegate.");
  expect(shown(editor.permissions.at(-1).toolCall)).toContain("touch by-child");
  expect(existsSync(join(root, "by-child"))).toBe(true);
});
