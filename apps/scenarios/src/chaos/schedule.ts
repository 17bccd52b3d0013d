import { chatFaults } from "./chat-faults.ts";
import { diskFaults } from "./disk-faults.ts";
import type { Fault } from "./fault.ts";
import { linkFaults } from "./link-faults.ts";
import { poolFaults } from "./pool-faults.ts";
import { Random } from "./random.ts";
import { rivalFaults } from "./rival-faults.ts";
import { sourceFaults, storeFaults } from "./source-faults.ts";
import type { StoreKind } from "./store.ts";
import { sourceTransferFault, transferFaults } from "./transfer-faults.ts";
import { workerFaults } from "./worker-faults.ts";

export function faultsFor(store: StoreKind, sources = 1): Fault[] {
  const ofSources = [
    ...(sources > 1 ? rivalFaults : [...sourceFaults, sourceTransferFault]),
    ...storeFaults,
  ];
  return [
    ...linkFaults,
    ...chatFaults,
    ...workerFaults,
    ...poolFaults,
    ...transferFaults,
    ...ofSources,
    ...diskFaults(store),
  ];
}

/** `count` faults in a seeded order: one of each kind if there is room, and the rest by weight. */
export function schedule(seed: number, count: number, faults: Fault[]): Fault[] {
  const random = new Random(seed, "schedule");
  // Each kind's copies are spaced by its weight, so that any prefix has the right mix.
  const deck = faults.flatMap((fault) =>
    Array.from({ length: count }, (_, copy) => ({ fault, rank: copy / fault.weight })),
  );
  const dealt = random
    .shuffled(deck)
    .sort((a, b) => a.rank - b.rank)
    .slice(0, count);
  return random.shuffled(dealt).map(({ fault }) => fault);
}
