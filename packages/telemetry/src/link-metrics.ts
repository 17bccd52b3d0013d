import { onAbort, RecentMap } from "@farhand/core/support";
import { instruments } from "./instruments.ts";

const rememberedWorkers = 20_000;

/** Returns the listener for a source's new links. */
export function countLinks(): (worker: string, link: { closed: AbortSignal }) => void {
  const { workersOnline, reconnects } = instruments();
  const seen = new RecentMap<string, true>(rememberedWorkers);
  // Without a first point at zero, a dashboard would miss the first increase.
  workersOnline.add(0);
  reconnects.add(0);
  return (worker, { closed }) => {
    if (seen.has(worker)) reconnects.add(1);
    seen.set(worker, true);
    workersOnline.add(1);
    onAbort(closed, () => workersOnline.add(-1));
  };
}
