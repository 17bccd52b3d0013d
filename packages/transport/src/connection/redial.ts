import { backoffMs, sleep } from "@farhand/core/support";
import type { Context } from "../context.ts";

/**
 * Repeats `attempt` until `signal` aborts. An attempt lasts as long as its link, never rejects,
 * and says whether it had a link at all, which starts the back-off afresh.
 */
export async function redial(
  { clock, timings }: Context,
  signal: AbortSignal,
  attempt: () => Promise<boolean>,
): Promise<void> {
  for (let failures = 0; !signal.aborted; failures++) {
    if (await attempt()) failures = 0;
    const pause = backoffMs(failures, timings.retryFirstMs, timings.retryMaxMs);
    await sleep(clock, pause, signal).catch(() => {});
  }
}
