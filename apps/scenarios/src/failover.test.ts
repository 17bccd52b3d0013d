import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { eventOf } from "./support/chats.ts";
import { loseAWorker } from "./support/lose-a-worker.ts";
import { startPool } from "./support/pool.ts";
import { filesHolding } from "./support/processes.ts";
import { bash, stalled, unpairedCalls } from "./support/replies.ts";

const all = { approve: "all" } as const;
const read = (...parts) => readFile(join(...parts), "utf8");

/** Waits until a worker's runtime has noted, in its session's log, that it has begun a call. */
const beganCall = ({ home }, command) =>
  expect
    .poll(async () => {
      const logs = await Promise.all((await filesHolding(home, command)).map((path) => read(path)));
      return logs.flatMap((log) => log.split("\n")).filter((line) => line.includes(command));
    })
    .toContainEqual(expect.stringContaining("tool.execution_start"));

/** A chat on worker `a` that has made `kept.txt`, and then an empty worker `b`. */
async function startChat(...argsOfA) {
  const pool = await startPool(undefined, { timings: { heartbeatMs: 250 } });
  const a = await pool.addWorker("a", ...argsOfA);
  const chat = await pool.newChat();
  pool.model.enqueue(bash("echo kept > kept.txt"), "Made.");
  await chat.run("Make a file.", all);
  await chat.checkpointed();
  return Object.assign(pool, { a, b: await pool.addWorker("b"), chat });
}

test(
  "30 chats finish when one of three workers is killed and its disk deleted",
  { timeout: 120_000 },
  async () => {
    const chats = await loseAWorker();
    expect(chats.map(({ ended }) => ended.status)).toEqual(Array(30).fill("completed"));
    const moved = chats.filter(({ before }) => before.worker === "a");
    expect(moved).toHaveLength(10);
    for (const { id, before, after, request, log } of moved) {
      expect(["b", "c"]).toContain(after.worker);
      expect(Object.keys(after.files)).toEqual(["made-in.txt", "random.bin"]);
      expect(after.files).toEqual(before.files);
      expect(request.conversation[0].text).toContain(`Make the files of ${id}`);
      expect(request.conversation).toContainEqual({ role: "assistant", text: "Made." });
      expect(request.prompt).toMatch(/is gone:\n- bash: .*echo later/);
      expect(request.prompt).toContain('Its prompt was: "Change them."');
      expect(unpairedCalls(request)).toEqual([]);
      expect(log.filter(({ type }) => type === "turn.ended")).toHaveLength(2);
    }
    for (const { before, after } of chats.filter((chat) => !moved.includes(chat))) {
      expect(after.worker).toBe(before.worker);
      expect(after.files).toHaveProperty(["later.txt"]);
    }
  },
);

test("a worker that is cut off starts no tool once its chat has gone on elsewhere", async () => {
  await using pool = await startChat();
  const { a, chat, model } = pool;
  const late = Promise.withResolvers();
  const asked = Promise.withResolvers();
  model.enqueue(
    async () => (asked.resolve(), await late.promise, bash("echo twice > late.txt")),
    "Done on b.",
  );
  const turn = await chat.send("Go.", all);
  await asked.promise;
  a.link.down();
  expect(await turn.ended()).toMatchObject({ status: "completed", text: "Done on b." });
  expect(await read(chat.cwd, "kept.txt")).toBe("kept\n");

  const requests = model.requests.length;
  late.resolve();
  await beganCall(a, "late.txt");
  a.link.up();
  await expect.poll(async () => (await pool.source.workers())[0].running).toBe(0);
  expect(await readdir(a.root)).toEqual(["kept.txt"]);
  expect(model.requests).toHaveLength(requests);
});

test("a source that is offline itself moves nothing, and the waiting tool then runs once", async () => {
  await using pool = await startChat();
  const { a, b, chat, model } = pool;
  model.enqueue(async () => {
    for (const { link } of [a, b]) link.down();
    // Longer than the pool's time to fail over, by the real clocks of two processes.
    await setTimeout(2500);
    return bash("echo ran >> count.txt");
  }, "Done.");
  const turn = await chat.send("Go.", all);
  await beganCall(a, "count.txt");
  expect(await readdir(a.root)).toEqual(["kept.txt"]);

  a.link.up();
  expect(await turn.ended()).toMatchObject({ status: "completed" });
  expect([chat.worker, await read(a.root, "count.txt")]).toEqual(["a", "ran\n"]);
  expect(await pool.logOf(chat)).not.toContainEqual(
    expect.objectContaining({ type: "turn.suspended" }),
  );
});

test("SIGTERM lets a short turn end, and hands a long one over with its latest edits", async () => {
  await using pool = await startPool();
  const { model, source } = pool;
  const a = await pool.addWorker("a", "--drain", "2");
  const [short, long] = [await pool.newChat(), await pool.newChat()];
  const finish = Promise.withResolvers();
  model.enqueue(stalled("Nearly", finish.promise, " done."));
  const shortTurn = await short.send("Short.", all);
  await eventOf(shortTurn, { type: "message.delta" });
  model.enqueue(bash("echo fresh > fresh.txt"), stalled("Long"), "Done on b.");
  const longTurn = await long.send("Long.", all);
  await eventOf(longTurn, { type: "message.delta" });
  await pool.addWorker("b");

  a.process.child.kill("SIGTERM");
  await expect.poll(async () => (await source.workers())[0].draining).toBe(true);
  finish.resolve();
  expect(await shortTurn.ended()).toMatchObject({ status: "completed", text: "Nearly done." });
  expect(await longTurn.ended()).toMatchObject({ status: "completed", text: "Done on b." });
  await eventOf(longTurn, {
    type: "turn.suspended",
    planned: true,
    reason: "Worker a was shut down.",
  });
  expect(await a.process.exited).toBe(0);
  expect(model.requests.at(-1).prompt).not.toContain("is gone");
  expect([long.worker, await read(long.cwd, "fresh.txt")]).toEqual(["b", "fresh\n"]);

  model.enqueue("Here too.");
  await short.run("Again.", all);
  expect(short.worker).toBe("b");
});

test("a worker that comes back with an empty disk gets the files again, and one with later edits keeps them", async () => {
  await using pool = await startChat();
  const { a, b, chat, model } = pool;
  await b.destroy();
  const crashDuring = async (edit, meanwhile) => {
    model.enqueue(bash(edit), stalled("Thinking"), "Done.");
    const turn = await chat.send("Go.", all);
    await eventOf(turn, { type: "message.delta" });
    await chat.checkpointed();
    await a.process.kill();
    await meanwhile?.();
    await a.restart();
    expect(await turn.ended()).toMatchObject({ status: "completed", text: "Done." });
    return model.requests.at(-1).prompt;
  };

  expect(await crashDuring("echo 1 > one.txt")).not.toContain("is gone");
  expect(await readdir(a.root)).toEqual(["kept.txt", "one.txt"]);
  const wipe = async () =>
    Promise.all((await readdir(a.root)).map((name) => rm(join(a.root, name))));
  expect(await crashDuring("echo 2 > two.txt", wipe)).toMatch(/is gone:\n- bash: .*two.txt/);
  expect(await readdir(a.root)).toEqual(["kept.txt", "one.txt"]);
});

test("a turn with nowhere to go waits visibly, outlasts its source, and can be stopped", async () => {
  await using pool = await startPool();
  const { model } = pool;
  const a = await pool.addWorker("a");
  await writeFile(join(a.root, "there-before.txt"), "yours");
  const [first, second] = [await pool.newChat(), await pool.newChat()];
  const turns = [];
  for (const chat of [first, second]) {
    model.enqueue(bash("touch asked.txt"));
    turns.push(await chat.send("Go.", { approve: "ask" }));
    await eventOf(turns.at(-1), { type: "approval.requested" });
    await chat.checkpointed();
  }
  await pool.source.unpair("a");
  for (const turn of turns)
    await eventOf(turn, { type: "turn.waiting", detail: "No worker of pool ci is online." });
  expect(first.pendingApprovals).toEqual([]);
  await second.abort();
  expect(await turns[1].ended()).toMatchObject({ status: "aborted" });

  await pool.restartSource();
  const reopened = await pool.source.openChat(first.id);
  const { turn } = reopened;
  model.enqueue("Done on b.");
  await pool.addWorker("b");
  expect(await turn.ended()).toMatchObject({ turnId: turns[0].id, status: "completed" });
  expect(await readdir(reopened.cwd)).toEqual(["there-before.txt"]);
  expect(model.requests.at(-1).prompt).toContain("touch asked.txt");
});

test("chats that shared a directory each get their files back when the worker restarts with a fresh copy", async () => {
  await using pool = await startPool();
  const { model } = pool;
  const a = await pool.addWorker("a");
  await writeFile(join(a.root, "base.txt"), "base");
  const chats = {};
  for (const name of ["one", "two", "three"]) {
    chats[name] = await pool.newChat();
    model.enqueue(bash(`touch ${name}.txt`), "Made.");
    await chats[name].run("Make a file.", all);
    await chats[name].checkpointed();
  }
  await a.process.kill();
  await rm(a.root, { recursive: true });
  await mkdir(a.root);
  await writeFile(join(a.root, "base.txt"), "base");
  await a.restart();

  await chats.three.move({ to: "a", cwd: "moved" });
  expect(await readdir(join(a.root, "moved"))).toContain("three.txt");
  await rm(join(a.root, "moved"), { recursive: true });
  for (const name of ["two", "one"]) {
    model.enqueue("Done.");
    await chats[name].run("Go on.", all);
    expect(await readdir(chats[name].cwd)).toContain(`${name}.txt`);
    expect(model.requests.at(-1).prompt).toMatch(/made anew.*files were put back/);
  }
  expect(await readdir(a.root)).toEqual(["base.txt", "farhand-chats"]);
});

test("a worker that cannot take the files is passed over, and the model hears of a call that outran the checkpoint, and of steering", async () => {
  await using pool = await startChat();
  const { a, b, chat, model } = pool;
  await writeFile(join(b.root, "farhand-chats"), "");
  await pool.addWorker("c", "--capacity", "1");
  const slow = "until [ -e go ]; do sleep 0.05; done; touch slow.txt";
  model.enqueue(bash(slow), stalled("Thinking"), "Done.");
  const turn = await chat.send("Go.", all);
  await eventOf(turn, { type: "tool.started" });
  await expect(chat.move({ to: "b", cwd: "." })).rejects.toThrow("Nothing was restored");
  await chat.steer("Use tabs.");
  await writeFile(join(a.root, "go"), "");
  await eventOf(turn, { type: "message.delta" });
  await a.destroy();
  expect(await turn.ended()).toMatchObject({ status: "completed" });
  expect(chat.worker).toBe("c");
  expect(model.requests.at(-1).prompt).toMatch(/is gone:\n- bash: .*slow.txt/);
  expect(JSON.stringify(model.requests.at(-1).body)).toContain("Use tabs.");
});

test("a chat that loses its worker before any checkpoint has a diff of what it did on the next", async () => {
  await using pool = await startPool();
  const a = await pool.addWorker("a", "--checkpoint-limit", "1");
  await writeFile(join(a.root, "large.bin"), Buffer.alloc(2 ** 21));
  const chat = await pool.newChat();
  pool.model.enqueue(stalled("Thinking"), bash("touch new.txt"), "Done.");
  const turn = await chat.send("Go.", all);
  await eventOf(turn, { type: "message.delta" });
  await pool.addWorker("b");
  await pool.source.unpair("a");
  await turn.ended();
  expect((await pool.source.chats.changes(chat.id)).files).toMatchObject([{ path: "new.txt" }]);
});

test("a checkpoint that one source could not collect is collected by the next, unasked", async () => {
  await using pool = await startPool();
  const a = await pool.addWorker("a");
  const chat = await pool.newChat();
  pool.model.enqueue(bash("head -c 5000000 /dev/urandom > large.bin"), "Made.");
  a.link.throttle(1_000_000);
  await chat.run("Make a file.", all);
  a.link.down();
  const last = async () => (await pool.logOf(chat)).at(-1);
  await pool.restartSource();
  expect(await last()).toMatchObject({ type: "turn.ended" });
  a.link.heal();
  await expect.poll(last).toMatchObject({ type: "checkpoint.saved", moment: { at: "end" } });
});

test("a checkpoint that arrives while an earlier one is being restored is not lost", async () => {
  await using pool = await startPool(undefined, { timings: { heartbeatMs: 250 } });
  const a = await pool.addWorker("a");
  const chat = await pool.newChat();
  const write = (name) => bash(`head -c 3000000 /dev/urandom > ${name}`);
  pool.model.enqueue(write("first.bin"), "Made.", write("second.bin"), "Made.", "Done.");
  await chat.run("Make a file.", all);
  await chat.checkpointed();
  const b = await pool.addWorker("b");
  a.link.throttle(300_000);
  await chat.run("Make another.", all);
  a.link.down();
  b.link.throttle(100_000);

  const turn = await chat.send("Go on.", all);
  await expect.poll(() => chat.waiting?.detail).toMatch(/on its way to worker b/);
  a.link.heal();
  const last = async () => (await pool.logOf(chat)).at(-1);
  await expect.poll(last).toMatchObject({ type: "checkpoint.saved", moment: { at: "end" } });
  b.link.heal();

  expect(await turn.ended()).toMatchObject({ status: "completed", text: "Done." });
  expect(await readdir(chat.cwd)).toEqual(["first.bin", "second.bin"]);
});

test("the model hears of edits that a restart took, even if the last checkpoint was empty too", async () => {
  await using pool = await startPool();
  const a = await pool.addWorker("a");
  const chat = await pool.newChat();
  pool.model.enqueue(bash("echo 1 > one.txt"), stalled("Thinking"), "Done.");
  const turn = await chat.send("Go.", all);
  await eventOf(turn, { type: "message.delta" });
  await chat.checkpointed();
  await a.process.kill();
  await rm(join(a.root, "one.txt"));
  await a.restart();
  await turn.ended();
  expect(pool.model.requests.at(-1).prompt).toMatch(/is gone:\n- bash: .*one.txt/);
});
