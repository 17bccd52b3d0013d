import type { Fault, Target } from "./fault.ts";
import { patienceMs } from "./injector.ts";
import { cargoBytes } from "./project.ts";
import { crashSource } from "./source-faults.ts";
import { until } from "./until.ts";

/** A transfer then takes about a second. */
const bytesPerSecond = cargoBytes;

/**
 * Starts a chat in a copy, and calls `strike` with a third of its project sent. `sendsMore` resolves
 * with true when as much again has been sent, or with false when the chat's turn has begun.
 */
function inTransfer(
  kind: string,
  weight: number,
  claims: Fault["claims"],
  strike: (target: Target, sendsMore: () => Promise<boolean>) => Promise<void>,
): Fault {
  async function inject(target: Target) {
    const { traffic, machine, name } = target;
    const { link } = machine;
    const look = { words: 1, calls: [{ tool: "shell", ms: 0 } as const] };
    const plan = { id: `copy-${name}`, rounds: [look, { words: 3, calls: [] }] };
    link.throttle(bytesPerSecond);
    try {
      const chat = await traffic.startChat(machine.name, plan, { inCopy: true });
      if (!chat) return "missed";
      const hasBegun = () =>
        chat.testimony.seen.some(({ type }) => type === "turn.started" || type === "turn.ended");
      const sendsMore = async () => {
        const goal = link.bytes.down + cargoBytes / 3;
        const hasSent = await until(() => hasBegun() || link.bytes.down > goal, patienceMs / 4);
        return hasSent && !hasBegun();
      };
      return (await sendsMore()) ? await strike(target, sendsMore) : "missed";
    } finally {
      link.heal();
    }
  }
  return { kind, weight, claims: ["link", ...claims], inject };
}

export const transferFaults: Fault[] = [
  inTransfer("cut a transfer until it is through", 12, [], async ({ machine }, sendsMore) => {
    // No link lasts for a whole pack, so a transfer that starts over never ends.
    for (let cuts = 0; cuts < 50; cuts++) {
      machine.link.cut();
      if (!(await sendsMore())) return;
    }
    throw new Error("A transfer does not go on from where it was cut.");
  }),
  inTransfer("kill worker in a transfer", 6, ["worker"], async ({ rig, machine }) => {
    await machine.process.kill();
    await rig.restart(machine);
  }),
];

export const sourceTransferFault = inTransfer(
  "kill source in a transfer",
  6,
  ["source"],
  ({ rig }) => crashSource(rig, 0),
);
