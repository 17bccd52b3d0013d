import type { Pool } from "@farhand/core";
import type { WorkerLoad } from "@farhand/core/chat";

/** `pool` is the source's own record. A worker chooses its labels, so they can only narrow. */
export interface PoolWorker extends WorkerLoad {
  name: string;
  pool?: string;
}

export function isInPool(pool: Pool, worker: Pick<PoolWorker, "pool" | "labels">): boolean {
  return (
    (pool.name === "*" || pool.name === worker.pool) &&
    Object.entries(pool.labels ?? {}).every(([key, value]) => worker.labels[key] === value)
  );
}

/** The one that would be least full with one more turn. Undefined if none has room. */
export function leastLoaded<W extends WorkerLoad>(workers: Iterable<W>): W | undefined {
  const share = ({ running, capacity }: W) => (running + 1) / capacity;
  let best: W | undefined;
  for (const worker of workers) {
    if (share(worker) <= 1 && (!best || share(worker) < share(best))) best = worker;
  }
  return best;
}
