import { existsSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LocalWorkdirs } from "@farhand/workdirs/local";
import type { ChatEvent } from "@farhand/core";
import { describe, expect, test, vi } from "vitest";
import { startRemote } from "./support/chats.ts";
import { Cluster } from "./support/cluster.ts";
import { startPool } from "./support/pool.ts";
import { bash, stalled } from "./support/replies.ts";

const large = (name: string) => `head -c 3000000 /dev/urandom > ${name}`;
const all = { approve: "all" } as const;
const endsIn = (events: ChatEvent[]) =>
  events.filter((event) => event.type === "checkpoint.saved" && event.moment?.at === "end").length;
const noticesIn = (events: ChatEvent[]) =>
  events.flatMap((event) => (event.type === "notice" ? event.text : [])).join("\n");

describe.concurrent("after a cut", () => {
  test("a turn that was stopped while its worker was cut off has the diff of all that it did, and no more", async ({
    expect,
  }) => {
    await using remote = await startRemote();
    const { source, model, link, root } = remote;
    const chat = await remote.newChat({ checkpoints: true });
    const cutOff = async () => {
      await chat.checkpointed();
      link.down();
      return bash("touch unheard.txt; sleep 600");
    };
    model.enqueue(cutOff, bash("touch next.txt"), "Done.");
    await chat.send("Go.", all);
    await expect.poll(() => existsSync(join(root, "unheard.txt"))).toBe(true);
    await chat.abort();
    expect(await source.chats.changes(chat.id)).toMatchObject({
      files: [],
      uncovered: { reason: expect.stringContaining("Turn 1 may have made calls"), count: 0 },
    });

    link.heal();
    await chat.run("Go on.", all);
    const changesOf = (turn: string) => source.chats.changes(chat.id, { turn });
    expect((await changesOf("1")).files).toMatchObject([{ path: "unheard.txt" }]);
    expect((await changesOf("2")).files).toMatchObject([{ path: "next.txt" }]);
  });

  test("a checkpoint in transit is collected after serve is killed or stopped, or run exits, and named as lost after unpair", async ({
    expect,
  }) => {
    await using cluster = await Cluster.start();
    let serve = await cluster.serve("--lease", "1");
    const box = await cluster.addWorker("box");
    cluster.model.enqueue("Ready.");
    const first = cluster.run("Wait.", "box", "--checkpoints");
    const [, id = ""] = await first.printed(/"chatId":"(.+?)"/);
    await first.exited;
    const collected = async () => endsIn(await cluster.events(id));
    /** Ends a turn, and cuts the link before its checkpoint has arrived. */
    const leaveOwed = async (name: string) => {
      cluster.model.enqueue(bash(large(name)), "Made.");
      box.link.throttle(200_000);
      const run = cluster.spawn("run", "More.", "--chat", id, "--approve", "all", "--json");
      await run.printed(/turn\.ended/);
      box.link.down();
      expect(await run.exited).toBe(0);
      return run;
    };

    await leaveOwed("killed.bin");
    expect((await cluster.cli("chats", "--json")).lines).toMatchObject([[{ status: "completed" }]]);
    await serve.kill();
    serve = await cluster.serve("--lease", "1");
    box.link.heal();
    await expect.poll(collected).toBe(2);

    await leaveOwed("stopped.bin");
    await serve.kill("SIGTERM");
    expect(serve.stderr).toContain("has not reached the store");
    box.link.heal();
    expect(await cluster.cli("diff", id, "--stat", "--turn", "3")).toMatchObject({
      stdout: expect.stringContaining("stopped.bin"),
      stderr: "",
    });
    expect(await collected()).toBe(3);

    const alone = await leaveOwed("alone.bin");
    expect(alone.stderr).toMatch(/has not reached the store.*farhand diff/);
    box.link.heal();
    await cluster.cli("unpair", "box");
    expect(noticesIn(await cluster.events(id))).toMatch(
      /end of turn 4 was lost.*box was unpaired.*\n- bash: .*alone\.bin/,
    );
  });

  test("a chat whose own process was killed in a turn has a diff of that turn", async ({
    expect,
  }) => {
    await using cluster = await Cluster.start();
    const project = join(cluster.directory, "project");
    await mkdir(project);
    const serve = await cluster.serve("--lease", "1");
    cluster.model.enqueue(bash("touch made.txt"), stalled("Thinking"));
    const settings = ["--cwd", project, "--checkpoints", "--approve", "all", "--json"];
    const run = cluster.spawn("run", "Work.", "--agent", "agent.json", ...settings);
    const [, id = ""] = await run.printed(/"chatId":"(.+?)"/);
    await Promise.all([run.printed(/Thinking/), run.printed(/checkpoint\.saved/)]);
    await serve.kill();
    await run.kill();

    expect((await cluster.cli("diff", id, "--stat")).stdout).toContain("made.txt");
    await cluster.serve("--lease", "1");
    await expect.poll(async () => endsIn(await cluster.events(id))).toBe(1);
    expect(noticesIn(await cluster.events(id))).toMatch(/end of turn 1 was lost.*counts as/);
  });
});

test("checkpoints that the worker no longer keeps, or that the chat leaves behind, are named as lost", async () => {
  await using remote = await startRemote();
  const { source, model, link, root } = remote;
  const chat = await remote.newChat({ checkpoints: true });
  const events = () => source.chats.readEvents(chat.id, { limit: 1000 });
  const turn = (command: string) => {
    model.enqueue(bash(command), "Done.");
    return chat.run("Go.", all);
  };
  // The first checkpoint is on its way for as long as these turns take.
  const arrived = Promise.withResolvers<void>();
  using slowly = vi.spyOn(LocalWorkdirs.prototype, "checkpoint");
  slowly.mockImplementationOnce(async function* (this: LocalWorkdirs, ...args) {
    const id = yield* this.checkpoint(...args);
    await arrived.promise;
    return id;
  });
  for (let number = 1; number <= 9; number++) await turn(`touch ${number}.txt`);
  arrived.resolve();
  await chat.checkpointed();
  expect(noticesIn(await events())).toMatch(
    /from the end of turn 1 to the end of turn 3 were lost/,
  );
  expect((await source.chats.changes(chat.id)).files).toHaveLength(9);
  await expect(source.chats.changes(chat.id, { turn: "2" })).rejects.toThrow(/not known[^]*2\.txt/);
  expect((await source.chats.changes(chat.id, { turn: "4" })).files).toMatchObject([
    { path: "4.txt" },
  ]);

  await mkdir(join(root, "other"));
  link.throttle(200_000);
  await turn(large("left.bin"));
  await chat.update({ cwd: "other" });
  link.heal();
  await chat.checkpointed();
  expect(noticesIn(await events())).toMatch(/end of turn 10 was lost.*left.*\n- bash: .*left\.bin/);
});

test("a pool chat's diff names what precedes its first checkpoint, and reads a restarted worker's disk only if that has its files", async () => {
  await using pool = await startPool();
  const a = await pool.addWorker("a", "--checkpoint-limit", "8");
  const { chats } = pool.source;
  const owing = async (cwd: string) => {
    await mkdir(join(a.root, cwd));
    const chat = await pool.newChat({ cwd });
    pool.model.enqueue(bash("touch one.txt"), "Made.");
    await chat.run("Go.", all);
    await chat.checkpointed();
    return chat;
  };
  await mkdir(join(a.root, "late"));
  await writeFile(join(a.root, "late/large.bin"), Buffer.alloc(9 * 2 ** 20));
  const late = await pool.newChat({ cwd: "late" });
  pool.model.enqueue(bash("rm large.bin; touch small.txt"), "Made.");
  await late.run("Go.", all);
  expect(await chats.changes(late.id)).toMatchObject({
    uncovered: { reason: expect.stringContaining("at the start"), count: 1 },
  });

  const [kept, wiped] = [await owing("kept"), await owing("wiped")];
  a.link.throttle(200_000);
  for (const chat of [kept, wiped]) {
    pool.model.enqueue(bash(large("two.bin")), "Made.");
    await chat.run("Go on.", all);
  }
  await a.process.kill();
  for (const name of await readdir(join(a.root, "wiped"))) await rm(join(a.root, "wiped", name));
  // The user throws this edit away, which is no loss of the disk.
  await rm(join(a.root, "kept/one.txt"));
  a.link.heal();
  await a.restart();

  expect(await chats.changes(kept.id)).toMatchObject({
    files: [{ path: "two.bin" }],
    live: true,
  });
  expect(await chats.changes(wiped.id)).toMatchObject({
    files: [{ path: "one.txt" }],
    uncovered: { reason: expect.stringContaining("may have lost"), count: 1 },
  });
  expect(noticesIn(await pool.logOf(wiped))).toMatch(/end of turn 2 was lost[^]*two\.bin/);
  expect((await chats.readFile(kept.id, "two.bin")).from).toBe("worker");
  expect((await chats.readFile(wiped.id, "one.txt")).from).toBe("checkpoint");
  expect(existsSync(join(a.root, "wiped/one.txt"))).toBe(false);
});
