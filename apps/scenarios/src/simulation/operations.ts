import type { AgentChat } from "@farhand/agent-chat";
import type { TurnStatus } from "@farhand/core";
import { steps } from "./backend.ts";
import { projectPath } from "./copies.ts";
import { brokenCommit, having } from "./database.ts";
import type { Dice } from "./dice.ts";
import { pool, type Source, type Worker } from "./machines.ts";
import type { Place } from "./user.ts";
import type { World } from "./world.ts";

/** What an operation is aimed at. All of it is drawn afresh for each. */
export interface Aim {
  world: World;
  dice: Dice;
  chatId: string;
  /** More often than not, the one that the chat is on. */
  worker: Worker;
  source: Source;
  /** Makes a request of the chat. */
  ask: (what: string, work: (chat: AgentChat) => Promise<unknown>) => Promise<unknown>;
}

interface Operation {
  /** How often it is drawn, beside the others. */
  weight: number;
  /** It is drawn only while this holds. */
  when?: (aim: Aim) => boolean;
  /** Unless some operation has given cause for another ending, every turn must complete. */
  mayEndTurnsAs?: TurnStatus[];
  /** A fault resolves once it is over. A run does not wait for one operation before it starts the next. */
  run: (aim: Aim) => Promise<unknown>;
}

const isBusy = ({ world, chatId }: Aim) => world.audit.chat(chatId).open !== undefined;
const isOnWorker = (aim: Aim) =>
  isBusy(aim) && aim.world.audit.chat(aim.chatId).worker === aim.worker.name;
const workerRuns = ({ worker }: Aim) => worker.process.state === "running";
const hasOneSource = ({ world }: Aim) => world.sources.length === 1;

const hasProject = ({ world, chatId }: Aim) => world.audit.chat(chatId).project !== undefined;

/** The ways to give a chat a copy. */
export const copyPlaces: [Place, ...Place[]] = [
  { worker: "w1", project: projectPath },
  { pool, project: projectPath },
  { pool, project: projectPath },
  { worker: "w2", worktree: true, cwd: projectPath },
  { worker: null, project: projectPath },
];

function editProject(world: World): void {
  const disks = [world.sourceDisk, ...world.workerNames.map((name) => world.worker(name).disk)];
  // The name is long, so that the pack which lists it comes in several pieces.
  const file = `project/${world.timeline.now()}`.padEnd(100, "_");
  for (const disk of disks) disk.files(projectPath).add(file);
}

const scriptOf = (dice: Dice) =>
  Array.from({ length: dice.between(1, 3) }, () => dice.pick(steps)).join(" ");

/** To a worker, or now and then to a new directory on the source. */
function move({ world, dice, ask }: Aim, files = true): Promise<unknown> {
  const place = dice.chance(0.85)
    ? { to: dice.pick(world.workerNames) }
    : { to: null, cwd: `/home/${world.timeline.now()}` };
  const what = `move ${files ? "with" : "without"} files to ${place.to ?? "the source"}`;
  return ask(what, (chat) => chat.move({ ...place, files }));
}

/** All that a user or a fault can do in a run. */
export const operations: Record<string, Operation> = {
  prompt: {
    weight: 10,
    run: ({ world, dice, chatId }) =>
      world.user.prompt(chatId, scriptOf(dice), {
        approve: dice.pick(["all", "all", "ask"]),
        waitForWorker: dice.chance(0.3),
      }),
  },
  steer: {
    weight: 2,
    when: isBusy,
    run: ({ world, dice, chatId }) => world.user.prompt(chatId, scriptOf(dice), { steer: true }),
  },
  stop: {
    weight: 3,
    when: isBusy,
    mayEndTurnsAs: ["aborted"],
    run: ({ ask }) => ask("stop", (chat) => chat.abort()),
  },
  "withdraw a prompt": {
    weight: 1,
    when: isBusy,
    mayEndTurnsAs: ["aborted"],
    run: ({ ask }) =>
      ask("withdraw the last prompt", async (chat) => {
        const last = (await chat.queue()).at(-1);
        if (last) await chat.removeQueued(last.id);
      }),
  },
  tighten: {
    weight: 2,
    when: isBusy,
    run({ ask, dice, world: { audit }, chatId }) {
      const mode = dice.pick(["ask", "none"] as const);
      const turnIds = [...audit.chat(chatId).turns.keys()];
      return ask(`approve ${mode}`, async (chat) => {
        await chat.tighten(mode);
        audit.tightened(chatId, turnIds, mode);
      });
    },
  },
  move: {
    weight: 5,
    mayEndTurnsAs: ["interrupted"],
    run: move,
  },
  "move without files": {
    weight: 1,
    mayEndTurnsAs: ["interrupted"],
    async run(aim) {
      const chat = aim.world.audit.chat(aim.chatId);
      chat.leavingFiles++;
      await move(aim, false);
      // If the source has died, its last commit may still be on its way.
      await aim.world.sleep(500);
      chat.leavingFiles--;
    },
  },
  "update the worker": {
    weight: 3,
    mayEndTurnsAs: ["interrupted"],
    run({ ask, world, dice }) {
      const worker = dice.pick(world.workerNames);
      return ask(`move by an update to ${worker}`, (chat) => chat.update({ worker }));
    },
  },
  "update the model": {
    weight: 1,
    run: ({ ask, dice }) =>
      ask("change the model", (chat) => chat.update({ model: `m${dice.between(1, 9)}` })),
  },
  "join the pool": {
    weight: 1,
    run: ({ ask }) => ask("join the pool", (chat) => chat.update({ pool })),
  },
  "close the chat": {
    weight: 2,
    run: ({ ask, world }) => ask("close", (chat) => world.user.close(chat)),
  },
  "delete the chat": {
    weight: 1,
    when: ({ world }) => world.audit.chats.length > 1,
    run: ({ world, chatId }) => world.user.removeChat(chatId),
  },
  "start a chat in a copy": {
    weight: 4,
    when: (aim) => hasProject(aim) && aim.world.audit.chats.length < 4,
    async run({ world, dice }) {
      if (dice.chance(0.5)) editProject(world);
      await world.user.prompt(await world.user.addChat(dice.pick(copyPlaces)), scriptOf(dice));
    },
  },
  "start two chats from one capture": {
    weight: 3,
    when: (aim) => hasProject(aim) && aim.world.audit.chats.length < 3,
    async run({ world, dice }) {
      const { user } = world;
      const project = await user.ask("capture", ({ projects }) => projects.capture(projectPath));
      if (!project) return void (user.hasLooseEnds = true);
      await world.sleep(dice.duration(2000));
      const start = async () => user.prompt(await user.addChat({ pool, project }), "edit");
      await Promise.all([start(), start()]);
    },
  },
  "delete a chat as another starts from its packs": {
    weight: 3,
    when: hasProject,
    async run({ world, dice, chatId }) {
      const adding = world.user.addChat(dice.pick(copyPlaces));
      await world.sleep(dice.duration(300));
      await world.user.removeChat(chatId);
      await world.user.prompt(await adding, "edit");
    },
  },
  "cut a transfer again and again": {
    weight: 4,
    when: hasProject,
    mayEndTurnsAs: ["interrupted"],
    async run({ world, dice, ask }) {
      const name = dice.pick(world.workerNames);
      editProject(world);
      const transfer = dice.chance(0.5)
        ? world.user.addChat({ worker: name, worktree: true, cwd: projectPath })
        : ask(`move with files to ${name}`, (chat) => chat.move({ to: name }));
      for (let cuts = dice.between(1, 3); cuts > 0; cuts--) {
        await world.sleep(dice.between(100, 800));
        world.cutOff(name)[Symbol.dispose]();
      }
      await transfer;
    },
  },
  sync: {
    weight: 6,
    when: (aim) => hasProject(aim) && !isBusy(aim),
    run({ world, chatId, ask }) {
      editProject(world);
      world.audit.chat(chatId).mayBeSynced = true;
      // A capture whose sync then fails, or is not needed, waits for a sweep.
      world.user.hasLooseEnds = true;
      return ask("sync", (chat) => chat.sync());
    },
  },
  "evict idle copies": {
    weight: 5,
    when: hasProject,
    async run({ world, dice, chatId, ask }) {
      if (dice.chance(0.7)) {
        await world.user.prompt(chatId, "edit");
        await ask("close", (chat) => world.user.close(chat));
      }
      for (let rounds = 5; rounds > 0; rounds--) {
        for (const { process, copies } of world.workerNames.map((name) => world.worker(name)))
          if (process.state === "running") copies.evict();
        await world.sleep(dice.duration(2000));
      }
    },
  },
  "unpair a worker, and pair it again": {
    weight: 1,
    when: workerRuns,
    mayEndTurnsAs: ["interrupted", "failed"],
    async run({ world, dice, worker }) {
      const { name, disk } = worker;
      using _ = world.unpair(worker);
      await world.user.ask(`give ${name} up`, (chats) => chats.abandon(name));
      await world.sleep(dice.duration(10_000));
      world.startWorker(name, disk);
    },
  },
  "cut a worker off": {
    weight: 6,
    async run({ world, dice, worker }) {
      using _ = world.cutOff(worker.name);
      await world.sleep(dice.chance(0.5) ? dice.duration(2000) : dice.between(2000, 15_000));
    },
  },
  "leave a long turn on a worker that is cut off": {
    weight: 3,
    when: (aim) => !isBusy(aim) && aim.world.audit.chat(aim.chatId).worker === aim.worker.name,
    mayEndTurnsAs: ["aborted", "interrupted"],
    async run(aim) {
      const { world, dice, chatId, worker, ask } = aim;
      void world.user.prompt(chatId, "edit think edit think edit");
      await world.database.nextCommit(having("tool.started"), 2000);
      using _ = world.cutOff(worker.name);
      await (dice.chance(0.5) ? move(aim) : ask("stop", (chat) => chat.abort()));
      await world.sleep(dice.between(3000, 12_000));
    },
  },
  "cut a worker off, and see why its turn waits": {
    weight: 2,
    when: isOnWorker,
    async run({ world, worker, chatId }) {
      using _ = world.cutOff(worker.name);
      await world.until("a turn to say what it waits for", async () => {
        const isClear = await world.user.request("look", chatId, async (chat) =>
          Boolean(chat.waiting ?? (!chat.turn || chat.worker !== worker.name)),
        );
        return isClear || world.audit.chat(chatId).isDeleted ? [] : [chatId];
      });
    },
  },
  "freeze a worker": {
    weight: 2,
    when: workerRuns,
    async run({ world, dice, worker }) {
      worker.process.freeze();
      await world.sleep(dice.duration(1000));
      using _ = world.cutOff(worker.name);
      await world.sleep(dice.duration(10_000));
      worker.process.thaw();
    },
  },
  "restart a worker": {
    weight: 3,
    when: workerRuns,
    mayEndTurnsAs: ["interrupted"],
    async run({ world, dice, worker }) {
      world.killWorker(worker);
      await world.sleep(dice.duration(10_000));
      world.startWorker(worker.name, worker.disk);
    },
  },
  "replace a worker and its disk": {
    weight: 2,
    when: workerRuns,
    mayEndTurnsAs: ["interrupted"],
    async run({ world, dice, worker }) {
      world.killWorker(worker);
      world.loseDisk(worker);
      await world.sleep(dice.duration(10_000));
      world.startWorker(worker.name);
    },
  },
  "drain a worker": {
    weight: 2,
    when: workerRuns,
    mayEndTurnsAs: ["interrupted"],
    async run({ world, dice, worker }) {
      const deadline = new AbortController();
      worker.process.after(dice.duration(3000), () => deadline.abort());
      await Promise.race([worker.listener.drain(deadline.signal), worker.process.killed]);
      if (worker.process.state === "dead") return;
      world.killWorker(worker);
      await world.sleep(dice.duration(10_000));
      world.startWorker(worker.name, worker.disk);
    },
  },
  "kill the source": {
    weight: 3,
    when: hasOneSource,
    async run({ world, dice, source }) {
      source.kill();
      await world.sleep(dice.duration(3000));
      world.startSource();
    },
  },
  "restart the source": {
    weight: 2,
    when: hasOneSource,
    async run({ world, source }) {
      await source.close();
      world.startSource();
    },
  },
  "take over from a frozen source": {
    weight: 2,
    when: hasOneSource,
    async run({ world, dice, source }) {
      source.process.freeze();
      if (dice.chance(0.5)) source.cutLinks();
      world.startSource();
      await world.sleep(world.settings.leaseMs + dice.between(-1000, 5000));
      source.process.thaw();
      world.reconnect();
      await world.sleep(dice.duration(5000));
      await source.close();
    },
  },
  "take the store down": {
    weight: 4,
    async run({ world, dice }) {
      using _ = world.outage();
      await world.sleep(dice.chance(0.6) ? dice.duration(2000) : dice.between(2000, 15_000));
    },
  },
  "lose the store and a worker": {
    weight: 2,
    when: isOnWorker,
    async run({ world, dice, worker }) {
      await world.database.nextCommit(having(dice.pick(["tool.started", "turn.ended"])), 2000);
      using _ = world.cutOff(worker.name);
      using __ = world.outage();
      await world.sleep(dice.between(1000, 8000));
    },
  },
  "start a source on an old copy of the store": {
    weight: 2,
    // A prompt that has yet to reach its worker belongs to whichever store gets it there first.
    when: ({ world }) =>
      world.audit.chats.every((chat) => !chat.open || !chat.turn(chat.open).isOnItsWay),
    async run({ world, dice }) {
      const copy = await world.database.copy();
      await world.sleep(dice.duration(5000));
      const source = world.startSource(copy);
      await world.sleep(dice.duration(5000));
      await source.close();
    },
  },
  "fail a commit": {
    weight: 1,
    run: ({ world }) => world.database.nextCommit(() => true, 2000, brokenCommit),
  },
};
