import type { Clock } from "@farhand/core";
import { RecentMap } from "@farhand/core/support";

const ticks = 30;

/**
 * Decides when a worker is lost. Its time runs only while this process runs and some worker is
 * linked, so a source that sleeps or loses its own network does not blame its workers.
 */
export class Silence {
  readonly #tickMs: number;
  readonly #clock: Clock;
  readonly #onTick: () => void;
  readonly #linked = new Set<string>();
  /** The tick at which each worker fell silent. One that was never heard has been so from the first. */
  readonly #since = new RecentMap<string, number>(100_000);
  readonly #watches = new Set<{ worker: string; from: number; callback: () => void }>();
  #now = 0;
  #cancel?: () => void;
  #stopped = false;

  constructor(lostMs: number, clock: Clock, onTick: () => void) {
    this.#tickMs = lostMs / ticks;
    this.#clock = clock;
    this.#onTick = onTick;
  }

  linked(worker: string): void {
    this.#linked.add(worker);
    for (const watch of this.#watches) if (watch.worker === worker) watch.from = Infinity;
    if (!this.#cancel) this.#schedule();
  }

  /** `left`: the worker had said that it would stop, so a chat with no turn on it need not wait. */
  unlinked(worker: string, left: boolean): void {
    this.#linked.delete(worker);
    this.#since.set(worker, left ? -Infinity : this.#now);
    for (const watch of this.#watches) if (watch.worker === worker) watch.from = this.#now;
    if (this.#linked.size > 0) return;
    this.#cancel?.();
    this.#cancel = undefined;
  }

  isLost(worker: string): boolean {
    return !this.#linked.has(worker) && this.#now - (this.#since.get(worker) ?? 0) > ticks;
  }

  /** Counts from now at the earliest, since another source may have renewed a lease until now. */
  watch(worker: string, callback: () => void): () => void {
    const watch = { worker, from: this.#linked.has(worker) ? Infinity : this.#now, callback };
    this.#watches.add(watch);
    return () => void this.#watches.delete(watch);
  }

  stop(): void {
    this.#stopped = true;
    this.#cancel?.();
  }

  #schedule(): void {
    if (this.#stopped) return;
    this.#cancel = this.#clock.after(this.#tickMs, () => {
      this.#now++;
      this.#schedule();
      for (const watch of this.#watches) {
        if (this.#now - watch.from <= ticks) continue;
        this.#watches.delete(watch);
        watch.callback();
      }
      this.#onTick();
    });
  }
}
