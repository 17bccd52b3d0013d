import type { WorkerStatus } from "@farhand/core";

/** A worker in words: its state, its labels, and who dials whom. */
export function viewOfWorker(worker: WorkerStatus) {
  const { online, joined, draining, mismatch, labels = {}, url, dial, hubs } = worker;
  const away = mismatch ? "other version" : joined ? "offline" : "not joined yet";
  const dialled = url ?? (hubs ? `the hub ${hubs.join(" or ")}` : "the source");
  return {
    state: online ? (draining ? "draining" : "online") : away,
    labels: Object.entries(labels).map(([key, value]) => `${key}=${value}`),
    route: dial ? `dialled at ${dial}` : `dials ${dialled}`,
  } as const;
}
