import type { Clock } from "../support/clock.ts";
import { type FarhandError, hasCode } from "../support/error.ts";
import { backoffMs, sleep } from "../support/waiting.ts";

export interface OutageOptions {
  clock: Clock;
  /** When one aborts, the store's last error is thrown. `work` is tried once in any case. */
  signals: (AbortSignal | undefined)[];
  /** Told of each failure. */
  onOutage?: (error: FarhandError) => void;
}

/** Repeats `work` for as long as the store is unavailable. A commit in it must keep its id. */
export async function retryWhileUnavailable<T>(
  work: () => Promise<T>,
  { clock, signals, onOutage }: OutageOptions,
): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (!hasCode(error, "store_unavailable")) throw error;
      onOutage?.(error);
      const giveUp = AbortSignal.any(signals.filter((signal) => signal !== undefined));
      await sleep(clock, backoffMs(attempt, 50, 2000), giveUp).catch(() => Promise.reject(error));
    }
  }
}
