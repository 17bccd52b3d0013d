import type { Clock } from "@farhand/core";

/** Runs `work` with a signal that also aborts after `ms`. False if the time ran out first. */
export async function within(
  clock: Clock,
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<unknown>,
): Promise<boolean> {
  const timeout = new AbortController();
  const cancel = clock.after(ms, () => timeout.abort());
  try {
    await work(AbortSignal.any([signal, timeout.signal]));
    return true;
  } catch (error) {
    if (signal.aborted || !timeout.signal.aborted) throw error;
    return false;
  } finally {
    cancel();
  }
}
