import { type Clock, type ErrorCode, hasCode, systemClock } from "@farhand/core";
import { backoffMs, sleep } from "@farhand/core/support";

export interface ResendOptions {
  /** Gives up, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** The errors to wait out. Default: those of a source that is away or closing. */
  codes?: readonly ErrorCode[];
  clock?: Clock;
}

/**
 * Sends a command until the source takes it. The command must be harmless to send twice, as an
 * answer is, or a prompt with an `id`.
 */
export async function resend<T>(
  command: () => Promise<T>,
  { signal, clock = systemClock, codes = ["link_down", "closed"] }: ResendOptions = {},
): Promise<T> {
  for (let failures = 0; ; await sleep(clock, backoffMs(failures++, 100, 2000), signal)) {
    try {
      signal?.throwIfAborted();
      return await command();
    } catch (error) {
      if (!hasCode(error, ...codes)) throw error;
    }
  }
}
