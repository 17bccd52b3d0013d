import { setImmediate } from "node:timers/promises";
import { messageOf } from "@farhand/core";
import { pool } from "./machines.ts";
import { type Aim, copyPlaces, operations } from "./operations.ts";
import type { Trace } from "./trace.ts";
import type { Place } from "./user.ts";
import { World } from "./world.ts";

export interface Outcome {
  trace: Trace;
  /** The first check that failed. */
  failure?: string;
}

const places: [Place, ...Place[]] = [
  { worker: "w1" },
  { worker: "w1", checkpoints: true },
  { pool },
  { pool },
  { worker: null, cwd: "/home/project" },
];

/**
 * Plays `script` in a new world, and then checks that all comes to rest. The seed decides everything.
 * It replaces some globals meanwhile, so run one at a time.
 */
export async function simulate(seed: number, script = randomOperations): Promise<Outcome> {
  const world = new World(seed);
  const { audit, timeline, trace } = world;
  const play = async () => {
    world.start();
    await script(world);
    await comeToRest(world);
  };
  const fail = (error: unknown) => audit.check(false, messageOf(error));
  const failUnhandled = (error: unknown) => fail(`Unhandled rejection: ${messageOf(error)}`);
  process.on("unhandledRejection", failUnhandled);
  {
    using _ = seedGlobals(world);
    await timeline.run(play()).catch(fail);
  }
  // Node reports unhandled rejections only now.
  await setImmediate();
  process.off("unhandledRejection", failUnhandled);
  return { trace, failure: audit.failure };
}

/** Puts chance and ids under the seed, and forbids real timers, until the result is disposed of. */
function seedGlobals({ dice, audit }: World): Disposable {
  const undo = new DisposableStack();
  const replace = <T, K extends keyof T>(owner: T, key: K, value: unknown) => {
    const original = owner[key];
    owner[key] = value as T[K];
    undo.defer(() => (owner[key] = original));
  };
  const forbidden = () => {
    const error = new Error("A timer bypasses the injected clock.");
    audit.check(false, error.stack ?? "");
    throw error;
  };
  replace(Math, "random", () => dice.fraction());
  replace(crypto, "randomUUID", () => dice.uuid());
  replace(globalThis, "setTimeout", forbidden);
  replace(AbortSignal, "timeout", forbidden);
  return undo;
}

/** Each run leaves out half the kinds of operation, so that the rest meet more often. */
async function randomOperations(world: World): Promise<void> {
  const { dice, trace, audit, user } = world;
  const hasCopies = dice.chance(0.3);
  const deck = Object.entries(operations)
    .filter(([name]) => name === "prompt" || dice.chance(0.5))
    .map(([name, operation]) => ({ name, ...operation }));
  for (let count = dice.pick([1, 1, 2]); count > 0; count--) {
    const chatId = await user.addChat(dice.pick(hasCopies ? copyPlaces : places));
    audit.check(!user.hasLooseEnds, `With no fault, ${chatId} could not be made.`);
    if (dice.chance(0.6)) void user.prompt(chatId, "edit think edit");
  }
  const running = new Set<{ name: string }>();
  for (let count = dice.between(4, 12); count > 0; count--) {
    const aim = aimIn(world);
    const operation = aim && dice.weighted(deck.filter(({ when }) => when?.(aim) ?? true));
    if (operation) {
      const { name, mayEndTurnsAs = [], run } = operation;
      const entry = { name };
      trace.reached.add(name);
      trace.add(`>> ${name}: chat ${aim.chatId}, ${aim.worker.name}, ${aim.source.process.name}`);
      for (const status of mayEndTurnsAs) audit.endings.add(status);
      running.add(entry);
      void run(aim)
        .catch((error: unknown) => audit.check(false, messageOf(error)))
        .finally(() => running.delete(entry));
    }
    await pause(world);
  }
  await world.until("operations to end", () => [...running].map(({ name }) => name));
}

/** The next operation comes at once, later, or just as something is being committed. */
async function pause(world: World): Promise<void> {
  const { dice, database } = world;
  if (dice.chance(0.15)) return world.sleep(dice.between(0, 10));
  if (dice.chance(0.6)) return world.sleep(dice.duration(4000));
  await database.nextCommit(() => dice.chance(0.4), 2000);
  // Until the audit has seen that commit.
  await world.sleep(0);
}

function aimIn(world: World): Aim | undefined {
  const { dice, source, audit } = world;
  const chatId = dice.oneOf(audit.chats)?.id;
  if (!source || chatId === undefined) return undefined;
  const name = (dice.chance(0.7) && audit.chat(chatId).worker) || dice.pick(world.workerNames);
  const ask: Aim["ask"] = (what, work) => world.user.request(what, chatId, work);
  return { world, dice, chatId, source, worker: world.worker(name), ask };
}

/** With no fault left, every turn must end, every chat must work, and the source must close. */
async function comeToRest(world: World): Promise<void> {
  const { audit, trace, user } = world;
  trace.add("no fault is left");
  await world.until("turns to end", () => audit.unended);
  const unproven = new Set(audit.chats.map(({ id }) => id));
  for (const id of unproven) void proveUsable(world, id).then(() => unproven.delete(id));
  await world.until("a last turn to complete", () => [...unproven]);
  await world.until("requests to be answered", () => [...user.pending].map(({ what }) => what));
  await world.until("workers to report their calls", () => audit.unreported);
  await world.until("workers to be idle", async () => {
    const workers = (await world.source?.fleet.workers()) ?? [];
    return workers.flatMap(({ name, running }) => (running ? name : []));
  });
  if (audit.captures.size > 0) await removeEverything(world);
  await closeSources(world);
}

function closeSources(world: World): Promise<void> {
  for (const source of world.sources) void source.close();
  return world.until("sources to close", () => world.sources.map(({ process }) => process.name));
}

/** No pack or copy may outlast the last chat. What a failed request has left may take a day, and a new link. */
async function removeEverything(world: World): Promise<void> {
  const { audit, user, database } = world;
  await world.until("chats to be deleted", async () => {
    await Promise.all(audit.chats.map(({ id }) => user.removeChat(id)));
    return audit.chats.map(({ id }) => id);
  });
  const packs = await database.packs();
  audit.check(
    packs.length === 0 || user.hasLooseEnds,
    `Packs: ${packs.join()} outlasted its chats.`,
  );
  const left = async () => [
    ...(await database.packs()),
    ...world.workerNames.flatMap((name) => world.worker(name).copies.keys()),
  ];
  if ((await left()).length === 0) return;
  world.trace.reach("packs or copies are left for a sweep");
  await closeSources(world);
  world.timeline.skip(25 * 60 * 60_000);
  world.startSource();
  await world.until("packs and copies to be swept", left);
}

/** The source may have yet to learn that a lease has lapsed, or that a worker was restarted. */
async function proveUsable(world: World, chatId: string): Promise<void> {
  const { user } = world;
  while ((await user.prompt(chatId, "edit")) !== "completed") await world.sleep(2000);
  await user.request("collect its checkpoints", chatId, (chat) => chat.checkpointed());
}
