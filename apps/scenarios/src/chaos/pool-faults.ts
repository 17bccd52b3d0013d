import { readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Machine } from "../support/cluster.ts";
import { phases } from "./activity.ts";
import type { Fault, Target } from "./fault.ts";
import { failoverSeconds } from "./rig.ts";
import { until } from "./until.ts";

/** The turn may end first, or another fault may keep it from moving. */
const failedOver = ({ chat, machine }: Target) =>
  until(() => chat.worker !== machine.name || !chat.busy, 2 * failoverSeconds * 1000);

/** Leaves what a fresh image would have: the key, and an empty directory for each chat. */
async function wipeDisk({ home, name, root }: Machine): Promise<void> {
  const within = async (path: string) => (await readdir(path)).map((entry) => join(path, entry));
  const isProject = (path: string) => /^(pool)?\d/.test(basename(path));
  const inRoot = await within(root);
  const doomed = [
    ...(await within(join(home, "workers", name))).filter((path) => !path.endsWith("key.json")),
    ...inRoot.filter((path) => !isProject(path)),
    ...(await Promise.all(inRoot.filter(isProject).map(within))).flat(),
  ];
  for (const path of doomed) await rm(path, { recursive: true, force: true, maxRetries: 5 });
}

const common = { inPool: true, aimsAt: phases } as const;

export const poolFaults: Fault[] = [
  {
    ...common,
    kind: "kill a pool worker with its disk",
    weight: 20,
    claims: ["worker"],
    async inject(target) {
      const { rig, machine, random } = target;
      await machine.process.kill();
      await rig.killMarked((marked) => marked.machine === machine.name);
      await wipeDisk(machine);
      // Otherwise it is back in time to keep its chats.
      if (random.chance(0.7)) await failedOver(target);
      await rig.restart(machine);
    },
  },
  {
    ...common,
    kind: "drain a pool worker",
    weight: 20,
    claims: ["worker"],
    async inject({ rig, machine }) {
      if (!(await rig.stop(machine.process)))
        throw new Error("A worker that drains does not stop.");
      await rig.restart(machine);
    },
  },
  {
    ...common,
    kind: "cut a pool worker off",
    weight: 20,
    claims: ["link"],
    async inject(target) {
      target.machine.link.down();
      await failedOver(target);
      target.machine.link.heal();
    },
  },
];
