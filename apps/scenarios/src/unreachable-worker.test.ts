import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test, vi } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { startPool } from "./support/pool.ts";
import { bash } from "./support/replies.ts";

const steps = [1, 2, 3, 4];
const until = (holds: () => Promise<boolean>) => vi.waitUntil(holds, { timeout: 30_000 });

/** A turn of four steps on `box`, whose link goes down in the first. Each step leaves a line in a ledger. */
async function cutOffInStepOne(cluster: Cluster, ...args: string[]) {
  const [ledger, gate] = ["ledger", "gate"].map((name) => join(cluster.directory, name));
  await writeFile(ledger, "");
  const box = await cluster.addWorker("box");
  const wait = `until [ -e ${gate} ]; do sleep 0.05; done`;
  cluster.model.enqueue(
    ...steps.map((step) => bash(`echo step${step} >> ${ledger}; ${wait}; echo out${step}`)),
    "All done.",
  );
  const run = cluster.run("Take four steps.", "box", "--approve", "all", ...args);
  await run.printed(/"tool\.started"/);
  const ran = async () => (await readFile(ledger, "utf8")).split("\n").filter(Boolean);
  await until(async () => (await ran()).length > 0);
  if (args.includes("--checkpoints")) {
    const types = async () => (await cluster.events(run.lines[0].chatId)).map(({ type }) => type);
    await until(async () => (await types()).includes("checkpoint.saved"));
  }
  box.link.down();
  const id = run.lines[0].chatId as string;
  const shown = async () => (await cluster.cli("show", id)).stdout;
  return { box, id, run, ran, shown, open: () => writeFile(gate, "") };
}

describe.concurrent("a worker that is cut off in the middle of a turn", () => {
  test("is not said to have stopped, and what it did is recorded when it returns", async ({
    expect,
  }) => {
    await using cluster = await Cluster.start(() => "Seen.");
    const serve = await cluster.serve();
    const { box, id, run, ran, shown, open } = await cutOffInStepOne(cluster);

    const stop = await cluster.cli("stop", id);
    expect(stop.code).toBe(1);
    expect(stop.stderr).toContain("Worker box cannot be reached, and may still be acting");
    expect(stop.stderr).not.toContain("has ended");
    expect(await run.exited).toBe(1);

    await open();
    await expect.poll(() => cluster.model.requests.length).toBe(5);
    // No source has the chat open when the worker returns.
    await serve.kill();
    await cluster.serve();
    box.link.up();
    await expect.poll(shown).toContain("Worker box has been reached");
    const record = (await cluster.events(id)).findLast(({ type }) => type === "notice").text;
    for (const step of steps) expect(record).toMatch(RegExp(`echo step${step} .* -> succeeded`));

    expect((await cluster.cli("run", "What happened?", "--chat", id)).code).toBe(0);
    expect(cluster.model.requests.at(-1).prompt).toMatch(/echo step4 .* -> succeeded: "out4/);
    expect(await ran()).toEqual(steps.map((step) => `step${step}`));
  });

  test("keeps its turn from going on elsewhere until the user says so", async ({ expect }) => {
    await using cluster = await Cluster.start(() => "Seen.");
    await cluster.serve();
    await cluster.addWorker("other");
    const { box, id, run, ran, shown, open } = await cutOffInStepOne(cluster, "--checkpoints");

    const move = await cluster.cli("move", id, "--to", "other");
    expect(move.code).toBe(0);
    expect(move.stderr).toContain("Worker box cannot be reached, and may still be acting");
    await run.exited;
    expect(run.lines.at(-1)).toMatchObject({ type: "turn.ended", status: "interrupted" });
    expect(cluster.model.requests).toHaveLength(1);

    await open();
    await expect.poll(() => cluster.model.requests.length).toBe(5);
    box.link.up();
    await expect.poll(shown).toContain(`They acted in ${box.root} on worker box`);
    expect(await ran()).toEqual(steps.map((step) => `step${step}`));
    expect(await cluster.cli("run", "Go on.", "--chat", id)).toMatchObject({ code: 0 });
  });

  test("is said to have left no record, if it comes back restarted", async ({ expect }) => {
    await using cluster = await Cluster.start(() => "Seen.");
    await cluster.serve();
    const { box, id, shown } = await cutOffInStepOne(cluster);
    await cluster.cli("stop", id);

    await box.process.kill();
    box.link.up();
    await box.restart();
    await expect
      .poll(shown)
      .toContain(
        "Worker box was restarted. What it did while it could not be reached is not known.",
      );
  });

  test("is said to be perhaps still acting when its chat is deleted, though its link seems up", async ({
    expect,
  }) => {
    await using cluster = await Cluster.start(() => bash("sleep 600"));
    await cluster.serve();
    const box = await cluster.addWorker("box");
    const run = cluster.run("Wait.", "box", "--approve", "all");
    await run.printed(/"tool\.started"/);
    box.link.blackHole();

    const removed = await cluster.cli("rm", run.lines[0].chatId);
    expect(removed.code).toBe(0);
    expect(removed.stderr).toContain("Worker box cannot be reached, and may still be acting");
  });

  test("takes the turn up again, if it is unpaired meanwhile and joins its pool anew", async ({
    expect,
  }) => {
    await using pool = await startPool(() => "Seen.");
    const member = await pool.addWorker("member");
    pool.model.enqueue(bash("touch begun; sleep 600"));
    const chat = await pool.newChat();
    const turn = await chat.send("Wait.", { approve: "all" });
    await until(async () => (await readdir(member.root)).includes("begun"));
    member.link.down();
    await pool.source.unpair("member");
    await until(async () => (await pool.logOf(chat)).some(({ type }) => type === "turn.suspended"));

    member.link.up();
    expect(await turn.ended()).toMatchObject({ status: "completed", text: "Seen." });
  });
});
