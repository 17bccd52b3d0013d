import { readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { copiesBeside } from "@farhand/workdirs";
import type { Machine } from "../support/cluster.ts";
import { phases } from "./activity.ts";
import type { Fault, Target } from "./fault.ts";
import { wasSaved } from "./copies.ts";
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
    copiesBeside(home),
    ...(await within(join(home, "workers", name))).filter((path) => !path.endsWith("key.json")),
    ...inRoot.filter((path) => !isProject(path)),
    ...(await Promise.all(inRoot.filter(isProject).map(within))).flat(),
  ];
  for (const path of doomed) await rm(path, { recursive: true, force: true, maxRetries: 5 });
}

async function killWithDisk({ rig, machine }: Target): Promise<void> {
  await machine.process.kill();
  await rig.killMarked((marked) => marked.machine === machine.name);
  await wipeDisk(machine);
}

const common = { landsOn: ({ inPool }) => inPool, aimsAt: phases } satisfies Partial<Fault>;

export const poolFaults: Fault[] = [
  {
    ...common,
    kind: "kill a pool worker with its disk",
    weight: 20,
    claims: ["worker"],
    async inject(target) {
      const { rig, machine, random } = target;
      await killWithDisk(target);
      // Otherwise it is back in time to keep its chats.
      if (random.chance(0.7)) await failedOver(target);
      await rig.restart(machine);
    },
  },
  {
    kind: "kill a pool worker with a copy that has work",
    weight: 10,
    claims: ["worker"],
    landsOn: ({ inPool, inCopy, testimony }) => inPool && inCopy && wasSaved(testimony.seen),
    async inject(target) {
      await killWithDisk(target);
      await failedOver(target);
      await target.rig.restart(target.machine);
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
