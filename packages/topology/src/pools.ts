import type { Pool } from "@farhand/core";
import type { SeatRequest, WorkerLoad } from "@farhand/core/chat";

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

/**
 * Which of the `online` workers runs a pool chat's next turn, or what the chat waits for.
 * `mayReturn`: its current worker, if that is offline, has not been given up yet.
 */
export function chooseWorker(
  { pool, current, allows }: Omit<SeatRequest, "onWait">,
  online: PoolWorker[],
  mayReturn: boolean,
): PoolWorker | "currentFull" | "currentOffline" | "noneOnline" | "allFull" {
  const fits = (worker: PoolWorker) =>
    !worker.draining && isInPool(pool, worker) && allows(worker.name);
  // A move leaves ignored files behind, so a chat would rather wait for the worker that it has.
  const here = online.find(({ name }) => name === current);
  if (here && fits(here)) return leastLoaded([here]) ?? "currentFull";
  if (!here && mayReturn) return "currentOffline";
  const matches = online.filter(fits);
  return matches.length === 0 ? "noneOnline" : (leastLoaded(matches) ?? "allFull");
}

/** The one that would be least full with one more turn. Undefined if none has room. */
function leastLoaded(workers: PoolWorker[]): PoolWorker | undefined {
  const share = ({ running, capacity }: PoolWorker) => (running + 1) / capacity;
  return workers.filter((one) => share(one) <= 1).sort((a, b) => share(a) - share(b))[0];
}
