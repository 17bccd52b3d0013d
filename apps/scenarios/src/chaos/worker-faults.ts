import { readdir, rm, stat, truncate } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Machine } from "../support/cluster.ts";
import { runtimePid } from "../support/processes.ts";
import { phases } from "./activity.ts";
import type { Fault, Target } from "./fault.ts";
import { killProcess, markedProcesses } from "./marked-processes.ts";
import { until } from "./until.ts";

const cachesOf = ({ home, name }: Machine) => join(home, "workers", name, "chats");

/** Undefined while the worker is between runtimes: the last id that it logged is no longer ours. */
async function liveRuntime({ rig, machine }: Target): Promise<number | undefined> {
  const pid = await runtimePid(machine.process);
  return (await markedProcesses(rig.directory)).find((marked) => marked.pid === pid)?.pid;
}

function killWorker(kind: string, weight: number, whileDead: (target: Target) => Promise<void>) {
  const inject = async (target: Target) => {
    await target.machine.process.kill();
    await whileDead(target);
    await target.rig.restart(target.machine);
  };
  return { kind, weight, claims: ["worker"], aimsAt: phases, inject } satisfies Fault;
}

/** Cuts each cached file off inside its last record, as a loss of power may. */
async function tearCaches({ machine, random }: Target): Promise<void> {
  const lost = random.between(1, 60);
  const options = { recursive: true, withFileTypes: true } as const;
  for (const entry of await readdir(cachesOf(machine), options).catch(() => [])) {
    const path = join(entry.parentPath, entry.name);
    if (!entry.isFile() || entry.name === "clean.json") continue;
    await truncate(path, Math.max(0, (await stat(path)).size - lost));
  }
}

export const workerFaults: Fault[] = [
  killWorker("kill worker", 12, ({ random }) => setTimeout(random.between(0, 300))),
  killWorker("kill worker, wipe its cache", 8, ({ machine }) =>
    rm(cachesOf(machine), { recursive: true, force: true }),
  ),
  killWorker("kill worker, tear its cache", 6, tearCaches),
  {
    kind: "kill runtime",
    weight: 25,
    aimsAt: ["builtin", ...phases],
    claims: ["worker"],
    async inject(target) {
      const pid = await liveRuntime(target);
      return pid === undefined ? "missed" : killProcess(pid);
    },
  },
  {
    kind: "kill worker and runtime",
    weight: 10,
    aimsAt: ["builtin"],
    claims: ["worker"],
    async inject(target) {
      const { rig, machine } = target;
      const pid = await liveRuntime(target);
      if (pid === undefined) return "missed";
      // Paused first, so that neither lives to clean up after the other.
      machine.process.child.kill("SIGSTOP");
      killProcess(pid);
      await machine.process.kill();
      return rig.restart(machine);
    },
  },
  {
    // The model has a new session's prompt, and the source has heard nothing of it. Only the
    // boot id tells the source that this prompt must not be sent again.
    kind: "kill worker before it is heard",
    weight: 6,
    claims: ["worker", "link"],
    async inject({ rig, traffic, machine, name }) {
      const plan = { id: name, rounds: [{ words: 20, calls: [] }] };
      const delivered = () => rig.model.sightings.some(({ planId }) => planId === name);
      machine.link.delay(1200);
      const ready = (await traffic.startChat(machine.name, plan)) && (await until(delivered, 8000));
      if (ready) {
        machine.link.down();
        await machine.process.kill();
      }
      machine.link.heal();
      return ready ? rig.restart(machine) : "missed";
    },
  },
];
