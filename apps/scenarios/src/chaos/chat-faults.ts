import { setTimeout } from "node:timers/promises";
import { phases } from "./activity.ts";
import type { Fault, Target } from "./fault.ts";

const landed = (request: Promise<unknown>) =>
  request.then(
    () => undefined,
    () => "missed" as const,
  );

/** A pool chat takes its turn along, and any other's ends. One with no checkpoints goes to a directory that outlasts a wipe. */
function move({ rig, chat }: Target, worker: string) {
  const { client } = rig.nextSource();
  const { id, inPool, inCopy, cwd } = chat;
  return landed(
    inPool || inCopy ? client.move(id, { to: worker }) : client.updateChat(id, { worker, cwd }),
  );
}

export const chatFaults: Fault[] = [
  {
    kind: "abort",
    weight: 55,
    aimsAt: phases,
    claims: [],
    inject: ({ rig, chat }) => landed(rig.nextSource().client.abort(chat.id)),
  },
  {
    kind: "move",
    weight: 40,
    aimsAt: phases,
    claims: [],
    inject: (target) => move(target, target.other.name),
  },
  {
    kind: "move from an unreachable worker",
    weight: 20,
    aimsAt: ["builtin", ...phases],
    claims: ["link"],
    async inject(target) {
      const { machine, other, random } = target;
      if (random.chance(0.5)) machine.link.down();
      else machine.link.blackHole();
      const outcome = await move(target, other.name);
      await setTimeout(random.between(300, 1500));
      machine.link.heal();
      // Back to a worker whose session and cache are now stale.
      if (!outcome && random.chance(0.5)) await move(target, machine.name);
      return outcome;
    },
  },
];
