import { setTimeout } from "node:timers/promises";
import type { FaultyLink } from "@farhand/harness";
import type { Fault } from "./fault.ts";
import type { Random } from "./random.ts";

function lasting(
  kind: string,
  weight: number,
  [shortestMs, longestMs]: [number, number],
  begin: (link: FaultyLink, random: Random) => void,
): Fault {
  return {
    kind,
    weight,
    claims: ["link"],
    async inject({ machine: { link }, random }) {
      begin(link, random);
      await setTimeout(random.between(shortestMs, longestMs));
      // A cut loses what the fault held back. Otherwise it arrives late.
      if (random.chance(0.3)) link.cut();
      link.heal();
    },
  };
}

export const linkFaults: Fault[] = [
  { kind: "cut link", weight: 340, claims: [], inject: async ({ machine }) => machine.link.cut() },
  lasting("delay", 120, [150, 700], (link, random) => link.delay(random.between(40, 500))),
  lasting("throttle", 100, [150, 700], (link, random) =>
    link.throttle(random.between(500, 20_000)),
  ),
  lasting("black hole", 100, [100, 800], (link) => link.blackHole()),
  lasting("black hole, until it is noticed", 2, [13_000, 14_000], (link) => link.blackHole()),
  lasting("link down", 70, [100, 800], (link) => link.down()),
];
