import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { agentFor } from "@farhand/harness";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { bash, stalled } from "./support/replies.ts";
import { Terminal } from "./support/terminal.ts";

let cluster;
beforeAll(async () => {
  cluster = await Cluster.start(() => "Seen.");
  await cluster.serve();
});
afterAll(() => cluster[Symbol.asyncDispose]());

const run = (...args) => cluster.spawn("run", "--agent", "agent.json", ...args);
const lastPrompt = () => cluster.model.requests.at(-1).prompt;

test.for([
  { args: ["Review this."], prompt: "Review this.\n\n+a line" },
  { args: [], prompt: "+a line" },
])("run $args takes what is piped in, and prints only the answer", async ({ args, prompt }) => {
  const running = run(...args);
  running.child.stdin.end("+a line\n");

  expect(await running.exited).toBe(0);
  expect(lastPrompt()).toContain(prompt);
  expect(running.stdout).toBe("Seen.\n");
  expect(running.stderr).not.toContain("\x1b");
});

test("--no-stdin leaves standard input to the script", async () => {
  const running = run("Alone.", "--no-stdin");
  running.child.stdin.end("for the next command");

  expect(await running.exited).toBe(0);
  expect(lastPrompt()).not.toContain("next command");
});

test.for([
  ["", /There is no prompt/],
  ["\x89PNG\0\0", /not UTF-8 text/],
  [Buffer.from("café au lait", "latin1"), /not UTF-8 text/],
])("%j is refused as a prompt", async ([input, error]) => {
  const running = run();
  running.child.stdin.end(input);

  expect(await running.exited).toBe(1);
  expect(running.stderr).toMatch(error);
});

test("a pipe that stays open and silent does not hold the turn up for ever", async () => {
  await using terminal = await Terminal.shell(
    cluster.home,
    "mkfifo silent; exec 3<>silent; farhand run --agent agent.json Hello. <silent 2>&1 | cat",
  );

  expect(await terminal.shows("[exit 0]")).toMatch(/goes without it\.\nSeen\./);
});

test("on a terminal, a slow pipe is waited for, progress shows, and approvals are asked", async () => {
  const gate = Promise.withResolvers();
  cluster.model.enqueue(bash("touch made"), stalled("", gate.promise, "Made."));
  await using terminal = await Terminal.shell(
    cluster.home,
    "mkfifo slow; cat slow | farhand run --agent agent.json Look.",
  );
  await terminal.shows("Waiting up to");
  await writeFile(join(cluster.home, "slow"), "at last");

  await terminal.shows("what to do instead:");
  await terminal.enter("y");
  await terminal.shows(/Working \d+s/);
  gate.resolve();

  expect(await terminal.shows("[exit 0]")).not.toContain("Working");
  expect(lastPrompt()).toContain("Look.\n\nat last");
  expect(existsSync(join(cluster.home, "made"))).toBe(true);
});

test("with no --agent, the variables name the model, or else the default agent file does", async () => {
  await mkdir(join(cluster.home, "agents"));
  await writeFile(
    join(cluster.home, "agents", "default.json"),
    JSON.stringify(agentFor(cluster.model.url)),
  );
  const alone = { FARHAND_MODEL: "mine" };
  const run = cluster.spawnIn(cluster.home, ["run", "By file."], alone);
  await run.exited;
  expect(run.stderr).toContain("FARHAND_MODEL is ignored, since FARHAND_ENDPOINT is not set.");
  expect(cluster.model.requests.at(-1).body.model).toBe("scripted");

  const env = {
    FARHAND_ENDPOINT: cluster.model.url,
    FARHAND_MODEL: "mine",
    FARHAND_API_KEY: "k-123",
  };
  await cluster.spawnIn(cluster.home, ["run", "By variables."], env).exited;
  expect(cluster.model.requests.at(-1)).toMatchObject({
    body: { model: "mine" },
    headers: { authorization: "Bearer k-123" },
  });
});

test("run outlives a restart of serve, and prints the whole answer once", async () => {
  await using own = await Cluster.start();
  const serve = await own.serve();
  await own.addWorker("box");
  const gate = Promise.withResolvers();
  own.model.enqueue(stalled("Before ", gate.promise, "and after."));
  const running = own.spawn("run", "Go.", "--agent", "agent.json", "--worker", "box");
  await expect.poll(() => own.model.requests).toHaveLength(1);
  const [{ id }] = (await own.cli("chats", "--json")).lines[0];
  const impatient = own.spawn("attach", id, "--json");
  await impatient.printed(/message.delta/);

  await serve.kill();
  await Promise.all(
    [running, impatient].map((each) => each.printed(/Waiting for `farhand serve`/)),
  );
  await impatient.kill("SIGINT");
  gate.resolve();
  await own.serve();

  expect(impatient.stderr).toContain(`farhand attach ${id}`);
  expect(await running.exited).toBe(0);
  expect(running.stdout).toBe("Before and after.\n");
});

test.for(["run", "chat"])("%s gives its variables again to a restarted serve", async (command) => {
  await using own = await Cluster.start();
  const serve = await own.serve();
  await own.addWorker("box");
  const connection = { endpoint: own.model.url, apiKey: "${SHELL_KEY}" };
  await own.writeAgent({ model: { id: "scripted", connection } });
  const env = { SHELL_KEY: "only-in-this-shell" };
  const gate = Promise.withResolvers();
  own.model.enqueue(
    stalled("First ", gate.promise, "answer."),
    ({ headers }) => `Sent ${headers.authorization}`,
  );
  const onBox = ["--agent", "agent.json", "--worker", "box"];
  const first = own.spawnIn(own.home, ["run", "One.", ...onBox], env);
  await expect.poll(() => own.model.requests).toHaveLength(1);
  const [{ id }] = (await own.cli("chats", "--json")).lines[0];
  await first.kill();
  await using second = await Terminal.open(own.home, [command, "Two.", "--chat", id], { env });
  await expect.poll(() => own.events(id)).toContainEqual(expect.objectContaining({ text: "Two." }));

  await serve.kill();
  gate.resolve();
  await own.serve();

  expect(await second.shows("Sent Bearer")).toContain("Sent Bearer only-in-this-shell");
});
