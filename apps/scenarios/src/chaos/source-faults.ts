import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Fault, Target } from "./fault.ts";
import type { Rig } from "./rig.ts";
import { until } from "./until.ts";

export async function crashSource(rig: Rig, deadMs: number): Promise<void> {
  const { process, home } = rig.source;
  // Its port is about to be free for anybody to take.
  rig.switchboard.target = undefined;
  await process.kill();
  await setTimeout(deadMs);
  await rig.startSource(home);
}

/**
 * Pauses the source until its leases lapse and a second one has its chats. It then wakes up,
 * believing that it owns them, to waiting batches, new prompts, and a worker that dials it.
 */
async function takeOver({ rig, traffic, machine, name, random }: Target): Promise<"missed" | void> {
  const old = rig.source;
  old.process.child.kill("SIGSTOP");
  await setTimeout(100);
  // Nobody can take over from a process that sleeps inside a SQLite transaction.
  if (rig.store.isLocked()) {
    old.process.child.kill("SIGCONT");
    return "missed";
  }

  await rig.startSource(join(rig.directory, `source-${name}`));
  const taken = () => [...traffic.active].map((chat) => chat.readingFrom === rig.source);
  // A MongoDB transaction that the old source has open holds its one chat back.
  await until(() => taken().includes(true), 60_000);
  await until(() => !taken().includes(false), 3000);
  const anyTaken = taken().includes(true);
  await setTimeout(random.pick([0, 0, 300, 1000]));

  old.process.child.kill("SIGCONT");
  const offers = [...traffic.active].map((chat, n) =>
    chat.offer({ id: `${name}.${n}`, rounds: [{ words: 5, calls: [] }] }, "none", old.client),
  );
  await setTimeout(300);
  rig.switchboard.target = old.port;
  machine.link.cut();
  await setTimeout(700);
  rig.switchboard.target = rig.source.port;

  if (!old.process.running) throw new Error("The source that was paused crashed as it woke up.");
  if (!(await rig.stop(old.process))) throw new Error("The source that was paused does not stop.");
  await Promise.all(offers);
  if (!anyTaken) throw new Error("The second source took no chat from the paused one.");
}

export const sourceFaults: Fault[] = [
  {
    kind: "kill source",
    weight: 30,
    claims: ["source"],
    inject: ({ rig, random }) => crashSource(rig, random.between(0, 500)),
  },
  { kind: "pause source, take over, wake it", weight: 4, claims: ["source"], inject: takeOver },
  {
    kind: "store outage",
    weight: 25,
    claims: ["source"],
    inject({ rig, random }) {
      // A store waits 5 s by itself before it reports an outage.
      const ms = random.chance(0.12) ? 6000 : random.between(100, 900);
      return rig.store.outage(ms, random.chance(0.3));
    },
  },
];
