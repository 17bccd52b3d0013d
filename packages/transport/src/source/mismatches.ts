import { Listeners, RecentMap } from "@farhand/core/support";

/** A paired worker that last called with another version of the protocol. */
export interface Mismatch {
  name: string;
  pool?: string;
  /** Says which side to upgrade. */
  detail: string;
}

/**
 * The workers that cannot link because of their version. A worker states its version before it has
 * proved its key, so a mismatch only explains a wait, and never ends one.
 */
export class Mismatches {
  readonly #byName = new RecentMap<string, Mismatch>(10_000);
  readonly #listeners = new Listeners<void>();

  get(name: string): string | undefined {
    return this.#byName.get(name)?.detail;
  }

  /** That of any member of the pool; for `*`, of any worker. */
  inPool(pool: string): string | undefined {
    return this.#byName.values().find((found) => pool === "*" || found.pool === pool)?.detail;
  }

  /** Calls `listener` after each new one. */
  watch(listener: () => void): Disposable {
    return this.#listeners.add(listener);
  }

  note(mismatch: Mismatch): void {
    if (this.get(mismatch.name) === mismatch.detail) return;
    this.#byName.set(mismatch.name, mismatch);
    this.#listeners.tell();
  }

  forget(name: string): void {
    this.#byName.delete(name);
  }
}
