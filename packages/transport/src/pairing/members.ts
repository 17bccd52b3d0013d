import type { Context } from "../context.ts";
import type { Pairing, Pairings } from "./pairings.ts";

/** Notes which pool members are linked, and forgets those that no source has seen for a long time. */
export async function sweepMembers(
  pairings: Pairings,
  listed: Map<string, Pairing | undefined>,
  source: { isLinked(name: string): boolean; upSince: number },
  { clock, timings, logger }: Context,
): Promise<void> {
  const now = clock.now();
  // After a long stop every member looks gone, until it has had time to come back.
  const settled = now - source.upSince >= timings.presenceMs;
  for (const [name, pairing] of listed) {
    if (pairing?.state !== "member") continue;
    const unseenMs = now - pairing.seenAt;
    if (source.isLinked(name)) {
      if (unseenMs >= timings.presenceMs) await pairings.see(name);
    } else if (settled && unseenMs > timings.memberGoneMs) {
      const forgotten = await pairings.forgetUnseen(name, timings.memberGoneMs);
      if (forgotten) logger.info("Forgot a pool member that is long gone.", { worker: name });
    }
  }
}
