import { existsSync } from "node:fs";
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { filesHolding, freePort, isRunning } from "./support/processes.ts";
import { bash, call, echoResult, stalled } from "./support/replies.ts";

describe("with serve and a worker running", () => {
  let cluster, serve, box;
  beforeAll(async () => {
    cluster = await Cluster.start();
    cluster.env = { SOURCE_SECRET: "serve-marker-secret" };
    serve = await cluster.serve();
    box = await cluster.addWorker("box", [], { WORKER_SECRET: "worker-marker-secret" });
  });
  afterAll(() => cluster[Symbol.asyncDispose]());
  const run = (...args) => cluster.cli("run", "Go.", "--agent", "agent.json", ...args);

  test("run --json prints one event a line and ends with the turn's last message", async () => {
    cluster.model.enqueue({ text: "First.", ...bash("echo made > made.txt") }, "Last.");

    const { code, lines } = await run("--worker", "box", "--approve", "all", "--json");

    const { chatId } = lines.at(-1);
    expect(code).toBe(0);
    expect(lines.at(-1)).toMatchObject({ type: "turn.ended", status: "completed", text: "Last." });
    expect(await readFile(join(box.root, "made.txt"), "utf8")).toBe("made\n");
    expect((await cluster.events(chatId)).slice(2)).toEqual(lines.filter(({ seq }) => seq));
    expect((await cluster.cli("show", chatId)).stdout).toContain("tool bash on worker box");
    expect((await cluster.cli("chats")).stdout).toMatch(`${chatId}  completed  box`);
    expect((await cluster.cli("workers", "--json")).lines[0]).toMatchObject([
      { name: "box", online: true },
    ]);
  });

  test("plain output has the answer alone on stdout, with terminal escapes made harmless", async () => {
    cluster.model.enqueue(bash("ls"), "\u001b[2JHello\u009b.");
    const { stdout, stderr } = await run("--worker", "box");
    expect(stdout).toBe("\\u001b[2JHello\\u009b.\n");
    expect(stderr).toContain("bash on worker box: ls");
  });

  test("an approval is denied when there is no terminal to ask on", async () => {
    cluster.model.enqueue(bash("touch denied.txt"), echoResult);
    const { lines, stderr } = await run("--worker", "box", "--json");
    expect(lines.find(({ type }) => type === "tool.ended")).toMatchObject({ status: "denied" });
    expect(stderr).toContain("`--approve all` allows");
    expect(lines.at(-1).status).toBe("completed");
    expect(existsSync(join(box.root, "denied.txt"))).toBe(false);
  });

  test("with no --worker, the chat runs on the source, in the user's directory", async () => {
    cluster.model.enqueue(bash("pwd"), echoResult);
    const { stdout, stderr } = await run("--approve", "all");
    expect(stdout).toContain(`Result: ${cluster.home}\n`);
    expect(stderr).toContain("bash on the source");
  });

  test("Ctrl-C stops the turn and its shell's children", async () => {
    cluster.model.enqueue(bash("sleep 600 & echo child=$!; wait"));
    const running = cluster.run("Go.", "box", "--approve", "all");
    const [, child] = await running.printed(/child=(\d+)/);

    await running.kill("SIGINT");

    expect(running.lines.slice(-2)).toMatchObject([
      { status: "interrupted" },
      { status: "aborted" },
    ]);
    expect(await running.exited).toBe(1);
    await expect.poll(() => isRunning(Number(child))).toBe(false);
  });

  test("a running turn can be steered, and its queue changed, from another terminal", async () => {
    const gate = Promise.withResolvers();
    const heard = ({ prompt }) => `Heard: ${prompt.split("\n").at(-1)}`;
    cluster.model.enqueue(stalled("Working.", gate.promise), heard, heard);
    const first = cluster.run("Go.", "box");
    const [, id] = await first.printed(/"message.delta","chatId":"(\w+)"/);
    const queued = async (text) => {
      const command = cluster.spawn("run", text, "--chat", id);
      await command.printed(/Queued/);
      return command;
    };
    const [kept, dropped] = [await queued("Draft."), await queued("Unwanted.")];

    await dropped.kill("SIGINT");
    const [[{ id: turn }, ...others]] = (await cluster.cli("queue", id, "--json")).lines;
    expect((await cluster.cli("queue", id, turn.slice(0, 6), "--edit", "Final.")).stdout).toContain(
      "Final.",
    );
    await cluster.cli("steer", id, "Hurry.");
    gate.resolve();

    expect(others).toEqual([]);
    expect([await kept.exited, await dropped.exited]).toEqual([0, 1]);
    expect(kept.stdout).toBe("Heard: Final.\n");
    expect(first.lines.at(-1).text).toBe("Heard: Hurry.");
  });

  test("run takes an attachment, a model and a schema, and the chat can be compacted", async () => {
    await writeFile(join(cluster.home, "Notes.TXT"), "Buy milk.");
    await writeFile(
      join(cluster.home, "schema.yaml"),
      "type: object\nrequired: [item]\nproperties:\n  item: { type: string }\n",
    );
    cluster.model.enqueue(
      ({ prompt }) => call("view", { path: /\* (\S+Notes\.TXT)/.exec(prompt)[1] }),
      ({ body, toolResults }) => JSON.stringify({ item: `${toolResults[0]} ${body.model}` }),
      "<overview>Milk.</overview>",
    );

    const { lines } = await run(
      "--worker",
      "box",
      "--attach",
      "Notes.TXT",
      "--model",
      "larger",
      "--schema",
      "schema.yaml",
      "--json",
    );

    const { output, chatId } = lines.at(-1);
    expect(output).toEqual({ item: "Buy milk. larger" });
    expect(await cluster.cli("compact", chatId)).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/summarised/),
    });
    expect((await cluster.cli("show", chatId)).stdout).toMatch(
      /attached: Notes\.TXT.*turn completed by larger/s,
    );
  });

  test("no secret reaches the shell, the store, the output or the worker's disk", async () => {
    const connection = {
      endpoint: cluster.model.url,
      apiKey: "${MODEL_KEY}",
      headers: { "X-Team": "literal-marker-secret" },
    };
    await writeFile(
      join(cluster.home, "keyed.json"),
      JSON.stringify({ kind: "prompt", name: "k", model: { id: "m", connection } }),
    );
    const echo = ({ headers }) => ({
      error: { status: 400, message: `bad ${headers.authorization} ${headers["x-team"]}` },
    });
    cluster.model.enqueue(bash("env"), echo, bash("env"), echoResult);

    const args = [
      "run",
      "Go.",
      "--agent",
      "keyed.json",
      "--worker",
      "box",
      "--approve",
      "all",
      "--json",
    ];
    const running = cluster.spawnIn(cluster.home, args, { MODEL_KEY: "source-marker-secret" });
    await running.exited;
    const refused = cluster.model.requests.at(-1);
    const local = await run("--approve", "all");

    expect(local.stdout).toContain("PATH=");
    expect(refused.headers).toMatchObject({
      authorization: "Bearer source-marker-secret",
      "x-team": "literal-marker-secret",
    });
    expect(refused.toolResults[0]).toContain("PATH=");
    expect(running.lines.at(-1).error.message).toContain("[redacted]");
    expect(running.stdout + serve.stderr + box.process.stderr).not.toContain("marker-secret");
    expect(await filesHolding(cluster.directory, "marker-secret")).toEqual([
      join(cluster.home, "keyed.json"),
    ]);
  });

  test("files that hold keys are private", async () => {
    const keyFiles = [
      join(box.home, "workers/box/key.json"),
      join(cluster.home, "farhand.db"),
      join(cluster.home, "serve.json"),
    ];
    for (const path of keyFiles) expect((await stat(path)).mode & 0o777).toBe(0o600);
  });

  test("the API refuses a request without its token", async () => {
    const { api } = JSON.parse(await readFile(join(cluster.home, "serve.json"), "utf8"));
    const statusWith = async (token) =>
      (await fetch(`${api.url}/v1/chats`, { headers: { authorization: `Bearer ${token}` } }))
        .status;
    expect([
      await statusWith(""),
      await statusWith(`${api.token}x`),
      await statusWith(api.token),
    ]).toEqual([401, 401, 200]);
  });

  test("each mistake gets a clear error, while another chat carries on", async () => {
    const gate = Promise.withResolvers();
    cluster.model.enqueue(stalled("Still ", gate.promise, "here."));
    const bystander = cluster.run("Go.", "box");
    await bystander.printed(/Still/);
    const write = (name, text) => writeFile(join(cluster.home, name), text);
    await write("typo.yaml", "kind: prompt\nname: x\nmodle:\n  id: m\n");
    await write("broken.yaml", "kind: prompt\nname: [x\n");
    await write(
      "unset.yaml",
      "kind: prompt\nname: x\nmodel:\n  id: m\n  connection:\n    endpoint: ${NOWHERE}\n",
    );
    await cluster.cli("pair", "asleep");
    const unauthorized = { error: { status: 401, message: "No." } };
    cluster.model.enqueue(unauthorized, unauthorized, unauthorized);

    const onBox = ["run", "Go.", "--worker", "box"];
    const mistakes = [
      [["run", "Go.", "--worker", "nobody"], /No worker is paired as "nobody"/],
      [["run", "Go.", "--worker", "asleep"], /Worker asleep is offline/],
      [[...onBox, "--agent", "typo.yaml"], /typo\.yaml:3:1: modle: .*Did you mean "model"/],
      [[...onBox, "--agent", "broken.yaml"], /broken\.yaml:3:1: /],
      [[...onBox, "--agent", "absent.yaml"], /absent\.yaml does not exist/],
      [[...onBox, "--agent", "unset.yaml"], /endpoint refers to \$\{NOWHERE\}, which is not set/],
      [[...onBox, "--cwd", "absent"], /box-root\/absent does not exist/],
      [[...onBox, "--cwd", cluster.home], /outside the worker's roots/],
      [onBox, /not signed in to GitHub Copilot/],
      [[...onBox, "--agent", "agent.json"], /HTTP 401.*apiKey/],
      [["run", "Go.", "--chat", "absent"], /no chat absent/],
      [["run", " "], /prompt is empty/],
      [["serve"], /Another `farhand serve` is running/],
      [["worker"], /has not joined/],
      [["worker", "--join", "nonsense"], /not a join code/],
    ];
    const results = await Promise.all(mistakes.map(([args]) => cluster.cli(...args)));

    expect(results.map(({ code, stderr }) => ({ code, stderr }))).toEqual(
      mistakes.map(([, message]) => ({ code: 1, stderr: expect.stringMatching(message) })),
    );
    gate.resolve();
    expect(await bystander.exited).toBe(0);
    expect(bystander.lines.at(-1).text).toBe("Still here.");
  });

  test("a code works once, a replaced one not at all, and unpair stops the worker at once", async () => {
    const workerWith = async (name, code) => {
      await mkdir(join(cluster.directory, name));
      return cluster.spawnIn(join(cluster.directory, name), ["worker", "--join", code]);
    };
    const replaced = (await cluster.cli("pair", "once")).stdout;
    const code = (await cluster.cli("pair", "once")).stdout;
    expect(code).toMatch(/^\S+\n$/);
    const wrong = await workerWith("wrong", replaced);
    expect(await wrong.exited).toBe(1);
    expect(wrong.stderr).toMatch(/join code/);
    const first = await workerWith("first", code);
    await first.printed(/is online/);

    const second = await workerWith("second", code);

    expect(await second.exited).toBe(1);
    expect(second.stderr).toMatch(/already used/);
    await cluster.cli("unpair", "once");
    expect(await first.exited).toBe(1);
    expect(first.stderr).toMatch(/no longer paired/);
  });

  test("the source can dial a worker that listens", async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const { stdout } = await cluster.cli("pair", "dialled", "--dial", `ws://${address}`);
    const home = join(cluster.directory, "dialled");
    await mkdir(home);
    await cluster
      .spawnIn(home, ["worker", "--join", stdout, "--listen", address, "--root", "."])
      .printed(/is online/);
    cluster.model.enqueue(bash("pwd"), echoResult);

    expect((await run("--worker", "dialled", "--approve", "all")).stdout).toContain(
      `Result: ${home}\n`,
    );
  });
});

/** Starts a worker named box, which keeps dialling until some command is the source. */
async function joinWithoutServe(cluster) {
  const { stdout: code } = await cluster.cli(
    "pair",
    "box",
    "--url",
    `ws://127.0.0.1:${cluster.port}`,
  );
  cluster.spawn("worker", "--join", code, "--root", ".");
}

test("with no serve, each command is the source, and a key in the agent file is read again", async () => {
  await using cluster = await Cluster.start();
  const connection = { endpoint: cluster.model.url, apiKey: "written-in-full" };
  await cluster.writeAgent({
    model: { id: "m", connection },
    tools: [{ kind: "current-session" }],
  });
  await joinWithoutServe(cluster);
  cluster.model.enqueue(call("get_current_session"), echoResult, "Again.");

  const first = cluster.run("One.", "box");
  expect(await first.exited).toBe(0);
  const { chatId, text } = first.lines.at(-1);
  const second = await cluster.cli("run", "Two.", "--chat", chatId);

  expect(text).toContain(`"process_id":${first.pid}`);
  expect(text).not.toContain("written-in-full");
  expect(second.stdout).toBe("Again.\n");
  expect(cluster.model.requests.at(-1).headers.authorization).toBe("Bearer written-in-full");
  expect(cluster.model.requests.at(-1).conversation[0].text).toContain("One.");
});

test.for(["rm", "unpair"])(
  "with no serve, %s stops a turn that its worker is running",
  async (command) => {
    await using cluster = await Cluster.start();
    await joinWithoutServe(cluster);
    cluster.model.enqueue(bash("sleep 600 & echo child=$!; wait"));
    const running = cluster.run("Go.", "box", "--approve", "all");
    const [, child] = await running.printed(/child=(\d+)/);
    await running.kill();

    await cluster.cli(command, command === "rm" ? running.lines[0].chatId : "box");

    await expect.poll(() => isRunning(Number(child))).toBe(false);
    expect((await cluster.cli("chats", "--json")).lines[0]).toMatchObject(
      command === "rm" ? [] : [{ status: "interrupted" }],
    );
  },
);

test("with no serve, steering a local turn that has died queues the message instead of losing it", async () => {
  await using cluster = await Cluster.start();
  cluster.model.enqueue(stalled("Half"));
  const running = cluster.run("Go.", ".");
  const [, id] = await running.printed(/"message.delta","chatId":"(\w+)"/);
  await running.kill();

  await cluster.cli("steer", id, "Use tabs.");

  expect((await cluster.cli("queue", id, "--json")).lines[0]).toMatchObject([
    { text: "Use tabs." },
  ]);
});

test("a prompt on standard input loses its BOM", async () => {
  await using cluster = await Cluster.start(() => "Fine.");
  const running = cluster.run("-", ".");
  running.child.stdin.end("\ufeffGo.");
  await running.exited;
  expect(running.lines[0]).toMatchObject({ type: "turn.started", text: "Go." });
});

test("closing the terminal on a local turn ends its commands", async () => {
  await using cluster = await Cluster.start();
  cluster.model.enqueue(bash("sleep 600 & echo child=$!; wait"));
  const running = cluster.run("Go.", ".", "--approve", "all");
  const [, child] = await running.printed(/child=(\d+)/);

  await running.kill("SIGHUP");

  expect(await isRunning(Number(child))).toBe(false);
});

test("the demo runs its whole tour", async () => {
  await using cluster = await Cluster.start();
  const { code, stdout, pid } = await cluster.cli("demo");
  expect(code).toBe(0);
  expect(stdout).toContain("the model is scripted");
  expect(stdout).toContain(`Process ${pid} owns this chat, and my mark was written on alpha.`);
  expect(stdout).toMatch(/cut [1-3] times\. The streamed text matches/);
  expect(stdout).toMatch(
    /├─ tool get_current_session on the source\n.*\n├─ tool bash on worker alpha/,
  );
  expect(stdout).toMatch(
    /I have [23] earlier prompts.* I was told that the slow job .* I was told that the files/,
  );
});
