import { execFileSync } from "node:child_process";
import { mkdir, readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { MemoryStore } from "@farhand/store-memory";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startRemote } from "./support/chats.ts";
import { Cluster } from "./support/cluster.ts";
import { bash, stalled } from "./support/replies.ts";

let cluster, a, b;
beforeAll(async () => {
  cluster = await Cluster.start();
  await cluster.serve();
  [a, b] = await Promise.all([cluster.addWorker("a"), cluster.addWorker("b")]);
});
afterAll(() => cluster[Symbol.asyncDispose]());

const identity = "git -c user.name=Test -c user.email=test@example.com";
const sh = (cwd, command) =>
  execFileSync("sh", ["-ec", command], { cwd, encoding: "utf8", stdio: "pipe" });
const read = (...parts) => readFile(join(...parts), "utf8");

/** A chat on `a` whose first turn runs `command` in the new directory `name`. */
async function chatIn(name, command, ...args) {
  await mkdir(join(a.root, name), { recursive: true });
  cluster.model.enqueue(bash(command), "Done.");
  const run = cluster.run("Work.", "a", "--cwd", name, "--approve", "all", ...args);
  expect(await run.exited, run.stderr).toBe(0);
  return run.lines.at(-1).chatId;
}

async function turn(id, command, ...args) {
  cluster.model.enqueue(bash(command), "Done.");
  const run = await cluster.cli("run", "More.", "--chat", id, "--approve", "all", ...args);
  expect(run.code, run.stderr).toBe(0);
}

test("move brings commits and uncommitted work into a clean clone that is named, and later back", async () => {
  sh(
    cluster.directory,
    `git init -q -b main origin; cd origin; echo one > a.txt; echo gone > b.txt; echo '*.log' > .gitignore; git add -A; ${identity} commit -qm First`,
  );
  for (const { root } of [a, b]) sh(root, `git clone -q ${cluster.directory}/origin repo`);
  const id = await chatIn(
    "repo",
    `echo two >> a.txt; ${identity} commit -qam Second; rm b.txt; printf '\\0\\377' > new.bin; chmod +x new.bin; ln -s a.txt link; echo x > noise.log`,
  );
  const look = ({ root }) =>
    sh(
      join(root, "repo"),
      "git log --format='%H %s'; git status --porcelain; cksum a.txt new.bin; readlink link; test -x new.bin",
    );
  const before = look(a);

  const moved = await cluster.cli("move", id, "--to", "b", "--cwd", "repo");
  expect(moved.stderr).toContain(`Chat ${id} is now on worker b, in ${b.root}/repo.\n`);
  expect([look(b), look(a)]).toEqual([before, before]);
  expect(await readdir(join(b.root, "repo"))).not.toContain("noise.log");

  await turn(id, "echo three >> a.txt");
  expect(cluster.model.requests.at(-1).prompt).toContain(
    `Paths that began with ${a.root}/repo now begin with ${b.root}/repo.`,
  );
  expect((await cluster.cli("move", id, "--to", "a", "--cwd", "repo")).code).toBe(0);
  expect(look(a)).toBe(look(b));
  expect(await read(a.root, "repo/a.txt")).toBe("one\ntwo\nthree\n");
  expect(await read(a.root, "repo/noise.log")).toBe("x\n");
});

test("move never overwrites other work: it refuses a named directory, and otherwise makes its own", async () => {
  const id = await chatIn("taken", "echo mine > file.txt");
  await mkdir(join(b.root, "taken"));
  await writeFile(join(b.root, "taken/file.txt"), "theirs");
  const refused = await cluster.cli("move", id, "--to", "b", "--cwd", "taken");
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining(`${b.root}/taken`)]);
  expect((await cluster.cli("move", id, "--to", "b", "--cwd", "../outside")).stderr).toContain(
    "outside the worker's roots",
  );
  expect((await cluster.cli("move", id, "--to", "a")).stderr).toContain("on worker a already");

  const [, cwd] = /, in (.*)\.$/m.exec((await cluster.cli("move", id, "--to", "b")).stderr);
  expect(cwd).toContain(`${b.root}/farhand-chats/${id}`);
  expect([await read(cwd, "file.txt"), await read(b.root, "taken/file.txt")]).toEqual([
    "mine\n",
    "theirs",
  ]);
});

test("a running turn moves with what it has edited so far, and its command sees it end", async () => {
  await mkdir(join(a.root, "live"));
  cluster.model.enqueue(
    bash("echo half > work.txt"),
    stalled("Thinking"),
    bash("echo rest >> work.txt"),
    "All done.",
  );
  const run = cluster.run("A long job.", "a", "--cwd", "live", "--approve", "all");
  await run.printed(/Thinking/);
  const moved = await cluster.cli("move", run.lines[0].chatId, "--to", "b");
  expect(moved.code, moved.stderr).toBe(0);
  expect(await run.exited).toBe(0);
  expect(run.lines.at(-1)).toMatchObject({ status: "completed", text: "All done." });
  expect([await read(a.root, "live/work.txt"), await read(b.root, "live/work.txt")]).toEqual([
    "half\n",
    "half\nrest\n",
  ]);
});

test("a checkpoint that arrives while an earlier one is being moved comes along", async () => {
  const store = new MemoryStore();
  await using remote = await startRemote({ source: { store } });
  const root = await remote.addWorker("other");
  const chat = await remote.newChat({ checkpoints: true });
  const away = Promise.withResolvers();
  remote.model.enqueue("Done.", bash("echo late > file.txt"), () => {
    remote.link.down();
    away.resolve();
    return "Done.";
  });
  await chat.run("Nothing yet.");
  await chat.checkpointed();
  const turn = await chat.send("Write.", { approve: "all" });
  await away.promise;
  // The move has given up on the worker, and is reading the stored checkpoint.
  vi.spyOn(store, "readFile").mockImplementationOnce(async (...args) => {
    remote.link.up();
    await turn.ended();
    await chat.checkpointed();
    return store.readFile(...args);
  });

  await chat.move({ to: "other" });

  expect(await read(root, "file.txt")).toBe("late\n");
});

test("diff takes no move's checkpoints for a chat's changes", async () => {
  for (const [name, ...args] of [["kept", "--checkpoints"], ["unkept"]]) {
    await mkdir(join(a.root, name));
    cluster.model.enqueue(
      bash("touch one.txt"),
      stalled("Thinking"),
      bash("touch two.txt"),
      "Done.",
    );
    const run = cluster.run("Work.", "a", "--cwd", name, "--approve", "all", ...args);
    await run.printed(/Thinking/);
    const { chatId } = run.lines[0];
    const diff = async () => (await cluster.cli("diff", chatId, "--stat")).stderr;
    await cluster.cli("move", chatId, "--to", "b");
    await run.exited;
    if (name === "unkept") await cluster.cli("move", chatId, "--to", "a");
    expect(await diff()).toMatch(name === "kept" ? /^$/ : /keeps no checkpoints/);
  }
});

test("diff shows each turn's own changes, and get fetches files, also with the worker gone", async () => {
  const c = await cluster.addWorker("c");
  await writeFile(join(c.root, "old.txt"), "old\n");
  await symlink(join(cluster.home, "agent.json"), join(c.root, "out"));
  cluster.model.enqueue(
    bash("echo new >> old.txt; echo '*.log' > .gitignore; echo built > x.log"),
    "Done.",
  );
  const first = cluster.run("Work.", "c", "--approve", "all", "--checkpoints");
  await first.exited;
  const id = first.lines.at(-1).chatId;
  await cluster.cli("diff", id);
  await writeFile(join(c.root, "by-hand.txt"), "not the agent's\n");
  await turn(id, "printf 'é\\r\\n' > second.txt");

  const stat = async (...args) =>
    (await cluster.cli("diff", id, "--stat", ...args)).stdout.replace(/ +/g, " ");
  expect(await stat("--turn", "1")).toBe("added .gitignore +1 -0\nchanged old.txt +1 -0\n");
  expect(await stat("--turn", "2")).toBe("added second.txt +1 -0\n");
  expect((await cluster.cli("diff", id, "--turn", "3")).stderr).toContain(
    "has no turn 3. It has had 2.",
  );
  expect((await cluster.cli("get", id, "x.log")).stdout).toBe("built\n");
  for (const [path, fault] of [
    ["out", "outside the allowed roots"],
    ["../source/agent.json", "outside the allowed roots"],
    ["nope", "no file"],
    [".", "cannot be read"],
  ])
    expect(await cluster.cli("get", id, path)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(fault),
    });

  await c.process.kill();
  expect(await cluster.cli("get", id, "second.txt")).toMatchObject({
    stdout: "é\r\n",
    stderr: expect.stringContaining("last checkpoint"),
  });
  const copy = join(cluster.directory, "copy");
  await mkdir(copy);
  await writeFile(join(copy, "old.txt"), "old\n");
  execFileSync("git", ["apply"], {
    cwd: copy,
    input: (await cluster.cli("diff", id)).stdout,
    stdio: "pipe",
  });
  expect([await read(copy, "old.txt"), await read(copy, "second.txt")]).toEqual([
    "old\nnew\n",
    "é\r\n",
  ]);

  await writeFile(join(cluster.home, "chat.jsonl"), (await cluster.cli("export", id)).stdout);
  await cluster.cli("rm", id);
  await cluster.cli("import", "chat.jsonl");
  expect(await cluster.cli("get", id, "second.txt")).toMatchObject({
    stdout: "é\r\n",
    stderr: expect.stringContaining("from the last checkpoint"),
  });
  await cluster.cli("rm", id);
  await cluster.cli("import", "chat.jsonl", "--trusted");
  expect(await stat("--turn", "2")).toBe("added second.txt +1 -0\n");
  await turn(id, "cp second.txt third.txt", "--worker", "b", "--cwd", "rescued");
  expect(await read(b.root, "rescued/third.txt")).toBe("é\r\n");
});

test("a chat with no checkpoints says so, and leaves an offline worker only without its files", async () => {
  const d = await cluster.addWorker("d");
  cluster.model.enqueue("Done.");
  const run = cluster.run("Work.", "d");
  await run.exited;
  const id = run.lines.at(-1).chatId;
  expect((await cluster.cli("diff", id)).stderr).toContain("--checkpoints");
  await d.process.kill();
  expect(await cluster.cli("move", id, "--to", "b")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/d is offline.*--no-files/),
  });
  await cluster.cli("unpair", "d");
  expect((await cluster.cli("move", id, "--to", "b")).stderr).toMatch(
    /d is not paired.*--no-files/,
  );
  expect(await cluster.cli("move", id, "--to", "b", "--no-files")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("did not"),
  });
});

test("a chat keeps the --cwd that it was given, and its diff starts afresh where its files did not come", async () => {
  const id = await chatIn("given", "touch old.txt", "--checkpoints");
  await mkdir(join(b.root, "given"));
  await writeFile(join(b.root, "given/theirs.txt"), "");
  await cluster.cli("move", id, "--to", "b");
  await turn(id, "cp old.txt copy.txt", "--cwd", "given");
  const stat = async () => (await cluster.cli("diff", id, "--stat")).stdout.match(/\w+\.txt/g);
  expect(await stat()).toEqual(["copy.txt", "old.txt"]);
  await cluster.cli("move", id, "--to", "b", "--cwd", "given", "--no-files");
  await turn(id, "touch new.txt");
  expect(await stat()).toEqual(["new.txt"]);
});

test("with no serve, a local chat keeps its checkpoint before the command ends", async () => {
  await using alone = await Cluster.start();
  await mkdir(join(alone.directory, "project"));
  alone.model.enqueue(bash("echo hello > made.txt"), "Done.");
  const run = alone.run("Work.", ".", "--cwd", "../project", "--approve", "all", "--checkpoints");
  await run.exited;
  expect((await alone.cli("diff", run.lines.at(-1).chatId, "--turn", "1")).stdout).toContain(
    "+++ b/made.txt\n@@ -0,0 +1 @@\n+hello\n",
  );
});

test("a directory that holds the user's keys is not checkpointed", async () => {
  cluster.model.enqueue("Done.");
  const run = cluster.run("Work.", ".", "--checkpoints");
  await run.exited;
  const id = run.lines.at(-1).chatId;
  await cluster.cli("diff", id);
  const events = await cluster.events(id);
  expect(events.filter(({ type }) => type === "checkpoint.saved")).toEqual([]);
  expect(events.find(({ type }) => type === "notice").text).toContain("their keys");
});
