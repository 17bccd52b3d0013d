import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { ChatDiff } from "@farhand/core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AcpEditor } from "./support/acp-editor.ts";
import { Cluster, type Machine } from "./support/cluster.ts";
import { bash, call, stalled } from "./support/replies.ts";
import { Terminal } from "./support/terminal.ts";

let cluster: Cluster;
let box: Machine;
beforeAll(async () => {
  cluster = await Cluster.start();
  await cluster.serve();
  box = await cluster.addWorker("box");
});
afterAll(() => cluster[Symbol.asyncDispose]());

const sh = (cwd: string, command: string) =>
  execFileSync("sh", ["-ec", command], { cwd, encoding: "utf8", stdio: "pipe" });
const appears = (...parts: string[]) =>
  expect.poll(() => existsSync(join(box.root, ...parts))).toBe(true);
/** Shell that waits for a file in the worker's root. */
const waitFor = (name: string) => `until [ -e ../${name} ]; do sleep 0.05; done`;

/** Starts a chat in the new directory `name`, once `prepare` has run there. */
async function start(name: string, prepare = "true") {
  await mkdir(join(box.root, name));
  sh(join(box.root, name), prepare);
  const settings = ["--cwd", name, "--checkpoints", "--approve", "all", "--agent", "agent.json"];
  const run = cluster.spawn("run", "Work.", "--worker", "box", ...settings, "--json");
  const [, id = ""] = await run.printed(/"chatId":"(.+?)"/);
  return { run, id };
}

async function changed(id: string, ...args: string[]) {
  const { stdout, stderr } = await cluster.cli("diff", id, "--json", ...args);
  expect(stderr).toBe("");
  const { files, uncovered } = JSON.parse(stdout) as ChatDiff;
  return {
    files: files.map(({ status, path }) => `${status} ${path}`),
    uncovered: uncovered?.calls.map(({ subject }) => subject),
  };
}

const checkpointsOf = async (id: string) =>
  (await cluster.events(id)).filter(({ type }) => type === "checkpoint.saved");

test("while a background command runs, a diff shows its edits and stores nothing", async () => {
  const command = `echo 1 > early.txt; ${waitFor("go-on")}`;
  cluster.model.enqueue(call("bash", { command, description: "A job", mode: "async" }), "Begun.");
  const { run, id } = await start("background");
  await appears("background/early.txt");
  await run.printed(/Begun/);

  expect(await changed(id)).toEqual({ files: ["added early.txt"] });
  expect(await cluster.cli("diff", id, "--turn", "1")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("+++ b/early.txt"),
  });
  expect(await checkpointsOf(id)).toHaveLength(1);
  await cluster.cli("stop", id);
});

test("a command that outlives its turn is in the diffs that it alone could have changed, and named in the others", async () => {
  const command = `${waitFor("late")}; touch late.txt; while [ -e late.txt ]; do sleep 0.2; done`;
  const detached = call("bash", { command, description: "A job", mode: "async", detach: true });
  cluster.model.enqueue(detached, "Begun.");
  const { run, id } = await start("detached");
  await run.exited;
  await expect.poll(() => checkpointsOf(id)).toHaveLength(2);
  await writeFile(join(box.root, "late"), "");
  await appears("detached/late.txt");
  expect(await changed(id, "--turn", "1")).toEqual({ files: ["added late.txt"] });

  const job = `(${waitFor("later")}; touch second.txt) > /dev/null 2>&1 &`;
  cluster.model.enqueue(bash(job), "Done.");
  await cluster.cli("run", "More.", "--chat", id, "--approve", "all");
  await expect.poll(() => checkpointsOf(id)).toHaveLength(4);
  await writeFile(join(box.root, "later"), "");
  await appears("detached/second.txt");
  expect(await changed(id, "--turn", "2")).toEqual({ files: ["added second.txt"] });
  expect(await changed(id)).toEqual({ files: ["added late.txt", "added second.txt"] });
  expect(await changed(id, "--turn", "1")).toEqual({ files: [], uncovered: [command] });
});

test("what a daemon writes after the turn is named, and not passed off as the chat's", async () => {
  const daemon = `setsid -f sh -c '${waitFor("daemon-go")}; touch daemon.log' > /dev/null 2>&1`;
  cluster.model.enqueue(bash(daemon), "Started.");
  const { run, id } = await start("daemon");
  await run.exited;
  await expect.poll(() => checkpointsOf(id)).toHaveLength(2);
  expect(await cluster.cli("diff", id)).toMatchObject({ stderr: "No file changed.\n" });
  await writeFile(join(box.root, "daemon-go"), "");
  await appears("daemon/daemon.log");
  const named = {
    code: 0,
    stdout: "",
    stderr: expect.stringMatching(/changed after the turn.*left running.*\n- daemon\.log\n$/),
  };
  expect(await cluster.cli("diff", id)).toMatchObject(named);

  cluster.model.enqueue(bash("touch second.txt"), "Done.");
  await cluster.cli("run", "More.", "--chat", id, "--approve", "all");
  expect(await cluster.cli("diff", id, "--turn", "1")).toMatchObject(named);
});

test("a piped diff gives git apply the chat's whole tree", async () => {
  const before = `printf '\\0\\1' > old.bin; printf '\\0\\2' > gone.bin; seq 100 > long.txt; echo x > tool; printf 'caf\\351\\n' > latin.txt`;
  const edits = [
    `printf '\\0\\377' >> old.bin; rm gone.bin; head -c 70000 /dev/urandom > new.bin`,
    `mkdir sub; mv long.txt 'sub/mové.txt'; chmod +x tool; printf 'th\\351\\n' >> latin.txt`,
    `ln -s tool link; : > empty; printf 'a\\r\\nb' > crlf.txt; seq 300000 > large.txt`,
  ];
  cluster.model.enqueue(bash(edits.join("; ")), "Done.");
  const { run, id } = await start("whole", before);
  await run.exited;
  const copy = join(cluster.directory, "copy");
  await mkdir(copy);
  sh(copy, before);

  const diff = await cluster.cli("diff", id);
  expect([diff.code, diff.stderr]).toEqual([0, ""]);
  execFileSync("git", ["apply"], { cwd: copy, input: diff.stdout, stdio: "pipe" });
  const tree = (cwd: string) => sh(cwd, "git init -q; git add -A; git ls-files -s");
  expect(tree(copy)).toBe(tree(join(box.root, "whole")));
});

test("a terminal shows no binary patch, and a newly ignored file is not called deleted", async () => {
  cluster.model.enqueue(bash(`printf '\\0' > new.bin; echo notes.txt > .gitignore`), "Done.");
  const { run, id } = await start("ignored", "echo mine > notes.txt");
  await run.exited;

  const piped = await cluster.cli("diff", id);
  expect(piped).toMatchObject({ code: 0, stderr: expect.stringMatching(/now ignored.*\n- notes/) });
  expect(piped.stdout).not.toContain("deleted");
  await using terminal = await Terminal.open(cluster.home, ["diff", id]);
  expect(await terminal.shows("now ignored")).toContain("new.bin: added, binary");
});

test("a diff too large to give whole fails, and names what it left out", async () => {
  cluster.model.enqueue(bash("seq 10000 | xargs touch; touch the-last.txt"), "Done.");
  const { run, id } = await start("huge");
  await run.exited;
  expect(await cluster.cli("diff", id)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("b/9999\n"),
    stderr: expect.stringMatching(/left out.*\n- the-last\.txt\n$/),
  });
});

test("when a worker dies in a turn, every front end names the calls that a diff lacks, until it is back", async () => {
  const turnThenStall = async (name: string) => {
    cluster.model.enqueue(bash("echo 1 > one.txt; ln -s one.txt link"), "Done.");
    const { run, id } = await start(name, "echo base > base.txt");
    await run.exited;
    cluster.model.enqueue(bash("echo 2 >> one.txt; touch two.txt"), stalled("Thinking"));
    const second = cluster.spawn("run", "More.", "--chat", id, "--approve", "all", "--json");
    await second.printed(/Thinking/);
    await expect.poll(() => checkpointsOf(id)).toHaveLength(3);
    return { id, second };
  };
  cluster.model.enqueue(bash("touch one.txt"), "Done.");
  const ended = await start("ended");
  await ended.run.exited;
  const kept = await turnThenStall("kept");
  const wiped = await turnThenStall("wiped");
  const uncovered = ["echo 2 >> one.txt; touch two.txt"];
  const named = /offline[^]*- bash: echo 2 >> one\.txt; touch two\.txt \(turn 2\)/;
  await box.process.kill();

  const { id } = kept;
  const inEditor = async () => {
    await using editor = await AcpEditor.on(cluster.spawn("acp", "--agent", "agent.json"));
    await editor.load(id, cluster.directory);
    await editor.prompt(id, "/diff 2");
    return editor.calls(id).at(-1);
  };
  const inTerminal = async () => {
    await using terminal = await Terminal.open(cluster.home, ["chat", "--chat", id]);
    await terminal.shows("───");
    await terminal.enter("/diff 2");
    return await terminal.shows(/not known whether[^]*- bash: echo 2/);
  };
  const [idle, json, patch, stat, file, card, screen] = await Promise.all([
    cluster.cli("diff", ended.id),
    changed(id),
    cluster.cli("diff", id, "--turn", "2"),
    cluster.cli("diff", id, "--stat"),
    cluster.cli("get", id, "link"),
    inEditor(),
    inTerminal(),
  ]);
  expect(idle).toMatchObject({ code: 0, stderr: expect.stringMatching(/offline.*as of the turn/) });
  expect(json).toEqual({ files: ["added link", "added one.txt"], uncovered });
  expect(patch).toMatchObject({ code: 1, stderr: expect.stringMatching(named) });
  expect(stat.stderr).toMatch(named);
  expect(file).toMatchObject({ stdout: "1\n", stderr: expect.stringMatching(named) });
  expect(JSON.stringify(card)).toMatch(named);
  expect(patch.stderr + screen + card?.title).not.toContain("No file changed");

  for (const name of await readdir(join(box.root, "wiped")))
    await rm(join(box.root, "wiped", name));
  await box.restart();
  await Promise.all([kept.second.exited, wiped.second.exited]);
  expect(await changed(id, "--turn", "2")).toEqual({ files: ["changed one.txt", "added two.txt"] });
  expect(await checkpointsOf(id)).toHaveLength(4);
  // What is left of a lost disk does not replace the checkpoint.
  expect(await changed(wiped.id)).toEqual({ files: ["added link", "added one.txt"], uncovered });
  expect((await cluster.cli("show", wiped.id)).stdout).toMatch(
    /end of turn 2 was lost.*box was restarted[^]*touch two\.txt/,
  );
});
