import type { Clock } from "@farhand/core";
import { withTimeout } from "@farhand/core/support";

/** Runs `work` with a signal that also aborts after `ms`. False if the time ran out first. */
export function finishesWithin(
  clock: Clock,
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<unknown>,
): Promise<boolean> {
  const finishes = (until: AbortSignal) =>
    work(until).then(
      () => true,
      (error: unknown) => {
        if (signal.aborted || !until.aborted) throw error;
        return false;
      },
    );
  return withTimeout(clock, ms, finishes, { signal });
}
