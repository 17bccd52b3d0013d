import { type ChatEvent, toErrorInfo } from "@farhand/core";
import { expect, test } from "vitest";
import { projectPath } from "./copies.ts";
import { brokenCommit, having } from "./database.ts";
import { pool } from "./machines.ts";
import { simulate } from "./run.ts";
import type { World } from "./world.ts";

const longTurn = "think ".repeat(12).trim();

const commitOf = ({ database }: World, type: ChatEvent["type"], error?: Error) =>
  database.nextCommit(having(type), 10_000, error);

const workerOf = (world: World, id: string) => world.worker(world.audit.chat(id).worker ?? "");

/** "done", the code of the refusal, or "unanswered" once a caller's patience is over. */
const outcomeOf = (world: World, request: Promise<unknown>) =>
  Promise.race([
    request.then(
      () => "done",
      (error: unknown) => toErrorInfo(error).code,
    ),
    world.sleep(11_000).then(() => "unanswered"),
  ]);

/** Orders of events that chance seldom finds. The audit and the end of each run do most of the checking. */
const races: Record<string, (world: World) => Promise<void>> = {
  async "a turn that ends as its pool worker is lost leaves the next one its leases"(world) {
    const id = await world.user.addChat({ pool });
    const first = world.user.prompt(id, "edit");
    await commitOf(world, "turn.ended");
    {
      using _ = world.cutOff(workerOf(world, id).name);
      using __ = world.outage();
      await world.sleep(3000 + 2 * world.settings.failoverMs);
    }
    await first;
    await world.sleep(1000);
  },

  async "a first turn's files follow an update that was waiting for the new worker"(world) {
    const id = await world.user.addChat({ worker: "w1" });
    const away = world.cutOff("w2");
    const moved = world.user.request("move by an update", id, (chat) =>
      chat.update({ worker: "w2" }),
    );
    await world.user.prompt(id, "edit");
    away[Symbol.dispose]();
    await moved;
  },

  async "a chat that begins during a move without files is kept out of the new root"(world) {
    const id = await world.user.addChat({ worker: "w1" });
    world.worker("w2").disk.files(null).add("somebody's project");
    world.audit.chat(id).leavingFiles++;
    const away = world.cutOff("w2");
    const first = world.user.prompt(id, "edit");
    await commitOf(world, "turn.started");
    const moved = world.user.request("move", id, (chat) => chat.move({ to: "w2", files: false }));
    await first;
    away[Symbol.dispose]();
    await moved;
    await world.user.prompt(id, "edit");
    expect([...world.worker("w2").disk.files(null)]).toEqual(["somebody's project"]);
  },

  async "a chat that is waiting for a checkpoint as it closes is not handed out"(world) {
    const id = await world.user.addChat({ worker: "w1", checkpoints: true });
    await world.user.prompt(id, "edit");
    await world.user.request("close", id, async (chat) => void world.user.close(chat));
    expect(await world.user.prompt(id, "edit")).toBe("completed");
  },

  async "a failure that closes a chat with nobody waiting is logged"(world) {
    const id = await world.user.addChat({ worker: "w1" });
    await world.user.request("send", id, (chat) => chat.send("edit", { approve: "all" }));
    await commitOf(world, "turn.ended", brokenCommit);
    await world.sleep(1000);
    expect(world.source?.logged.join("\n")).toContain(brokenCommit.message);
  },

  async "a move does not checkpoint the empty disk of a worker that has just restarted"(world) {
    const id = await world.user.addChat({ pool });
    await world.user.prompt(id, "edit");
    await world.user.request("collect its checkpoints", id, (chat) => chat.checkpointed());
    void world.user.prompt(id, "think think");
    await commitOf(world, "checkpoint.saved");
    const from = workerOf(world, id).name;
    const to = from === "w1" ? "w2" : "w1";
    world.killWorker(world.worker(from));
    const moved = world.user.request("move", id, (chat) => chat.move({ to }));
    world.startWorker(from);
    await moved;
  },

  async "stopping a suspended turn does not wait for the turn that is queued behind it"(world) {
    const id = await world.user.addChat({ pool });
    void world.user.prompt(id, longTurn);
    await commitOf(world, "session.opened");
    void world.user.prompt(id, "edit");
    using away = new DisposableStack();
    const current = workerOf(world, id).name;
    for (const name of world.workerNames) if (name !== current) away.use(world.cutOff(name));
    await world.sleep(3000);
    void world.worker(current).listener.drain(AbortSignal.abort());
    await commitOf(world, "turn.suspended");
    away.defer(() => world.startWorker(current, world.worker(current).disk));
    away.defer(() => world.killWorker(world.worker(current)));
    world.audit.endings.add("aborted");
    const stopped = world.user.request("stop", id, (chat) => chat.abort().then(() => "stopped"));
    expect(await Promise.race([stopped, world.sleep(10_000)])).toBe("stopped");
  },

  async "a prompt waits out an outage that begins while its pool chat is being restored"(world) {
    const id = await world.user.addChat({ pool });
    await world.user.prompt(id, "edit");
    await world.user.request("collect its checkpoints", id, (chat) => chat.checkpointed());
    const worker = workerOf(world, id);
    world.killWorker(worker);
    await world.sleep(3000);
    void world.user.prompt(id, "edit");
    await commitOf(world, "turn.queued");
    await world.sleep(world.dice.between(10, 50));
    using _ = world.outage();
    world.startWorker(worker.name);
    await world.sleep(3000);
  },

  async "a prompt is refused in time when an outage holds up a step's read"(world) {
    const id = await world.user.addChat({ worker: "w1" });
    const away = world.cutOff("w1");
    await world.user.request("send", id, async (chat) => {
      await chat.send("edit", { approve: "all", waitForWorker: true });
      using _ = world.outage();
      away[Symbol.dispose]();
      await world.sleep(2000);
      expect(await outcomeOf(world, chat.send("edit"))).toBe("store_unavailable");
    });
  },

  async "a new directory is refused in time during an outage"(world) {
    const id = await world.user.addChat({ worker: "w1" });
    await world.user.request("update", id, async (chat) => {
      using _ = world.outage();
      expect(await outcomeOf(world, chat.update({ cwd: "other" }))).toBe("store_unavailable");
    });
  },

  async "two callers may ask for the same new directory at once"(world) {
    const id = await world.user.addChat({ worker: "w1" });
    await world.user.request("update", id, async (chat) => {
      const both = Promise.all([chat.update({ cwd: "other" }), chat.update({ cwd: "other" })]);
      expect(await outcomeOf(world, both)).toBe("done");
    });
  },

  async "a chat that is waiting for a checkpoint as it closes refuses new settings"(world) {
    const id = await world.user.addChat({ worker: "w1", checkpoints: true });
    await world.user.prompt(id, "edit");
    await world.user.request("close", id, async (chat) => {
      void world.user.close(chat);
      expect(await outcomeOf(world, chat.update({}))).toBe("closed");
    });
  },

  async "edits that are lost before a pool chat's first checkpoint are named"(world) {
    const id = await world.user.addChat({ pool });
    void world.user.prompt(id, "edit think");
    await commitOf(world, "turn.started");
    const worker = workerOf(world, id);
    worker.disk.isSlow = true;
    await commitOf(world, "tool.ended");
    world.killWorker(worker);
    world.startWorker(worker.name);
  },

  async "a source that was frozen as it dispatched a call does not run it after a takeover"(world) {
    const id = await world.user.addChat({ worker: "w1" });
    void world.user.prompt(id, "note");
    await commitOf(world, "tool.dispatched");
    const [frozen] = world.sources;
    frozen?.process.freeze();
    world.startSource();
    await world.until("the new source to end the turn", () => world.audit.unended);
    frozen?.process.thaw();
    await world.sleep(1000);
    await frozen?.close();
  },

  async "a source that wakes during an outage does not take its turn back from the next"(world) {
    const id = await world.user.addChat({ worker: "w1" });
    void world.user.prompt(id, longTurn);
    await commitOf(world, "session.opened");
    await world.sleep(1000);
    const [frozen] = world.sources;
    frozen?.process.freeze();
    frozen?.cutLinks();
    world.startSource();
    await world.sleep(world.settings.leaseMs + 8000);
    using _ = world.outage();
    frozen?.process.thaw();
    world.reconnect();
    await world.sleep(3000);
    await frozen?.close();
  },

  async "edits that went with a copy are named, though the source dies as it makes a new one"(
    world,
  ) {
    world.audit.endings.add("interrupted");
    const id = await world.user.addChat({ pool, project: projectPath });
    void world.user.prompt(id, `edit ${longTurn}`);
    await commitOf(world, "tool.ended");
    const lost = workerOf(world, id);
    world.killWorker(lost);
    world.loseDisk(lost);
    world.startWorker(lost.name);
    const { disk } = world.worker(lost.name);
    for (let ms = 0; ms < 10_000 && !disk.copies.values().some(({ stored }) => stored); ms++)
      await world.sleep(1);
    world.source?.kill();
    world.startSource();
  },

  async "a deleted chat's turn is stopped, though the store then goes down"(world) {
    const id = await world.user.addChat({ worker: "w1" });
    void world.user.prompt(id, `edit ${longTurn} ask`);
    await commitOf(world, "tool.ended");
    const removed = world.user.removeChat(id);
    await world.database.nextDeletion();
    using _ = world.outage();
    await removed;
  },

  async "a turn has the number of its first event, though a worker's report comes before it"(
    world,
  ) {
    const id = await world.user.addChat({ worker: "w1" });
    void world.user.prompt(id, `edit ${longTurn}`);
    await commitOf(world, "tool.ended");
    {
      using _ = world.cutOff("w1");
      world.audit.endings.add("aborted");
      await world.user.request("stop", id, (chat) => chat.abort());
    }
    await world.user.prompt(id, "edit");
  },
};

test.for(Object.entries(races))("%s", async ([, script]) => {
  for (let seed = 1; seed <= 10; seed++) {
    const { failure, trace } = await simulate(seed, script);
    expect(failure, `With seed ${seed}:\n${trace.text}`).toBeUndefined();
  }
});
