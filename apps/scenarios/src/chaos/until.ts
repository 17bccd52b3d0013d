import { setTimeout } from "node:timers/promises";

/** Polls until `holds` does. False if `timeoutMs` passes first. */
export async function until(
  holds: () => boolean | Promise<boolean>,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await holds())) {
    if (performance.now() > deadline) return false;
    await setTimeout(20, undefined, { signal });
  }
  return true;
}
