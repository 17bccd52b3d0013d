import { RecentMap } from "@farhand/core/support";

/** A paired worker that last called with another version of the protocol. */
export interface Mismatch {
  name: string;
  pool?: string;
  /** Says which side to upgrade. */
  detail: string;
}

/** A worker says its version before it has proved its key, so this explains a wait but never ends one. */
export class Mismatches {
  readonly #byName = new RecentMap<string, Mismatch>(10_000);
  readonly #listeners = new Set<() => void>();

  get(name: string): string | undefined {
    return this.#byName.get(name)?.detail;
  }

  /** That of any member of the pool; for `*`, of any worker. */
  inPool(pool: string): string | undefined {
    return this.#byName.values().find((found) => pool === "*" || found.pool === pool)?.detail;
  }

  /** Calls `listener` after each new one. */
  watch(listener: () => void): Disposable {
    this.#listeners.add(listener);
    return { [Symbol.dispose]: () => void this.#listeners.delete(listener) };
  }

  note(mismatch: Mismatch): void {
    if (this.get(mismatch.name) === mismatch.detail) return;
    this.#byName.set(mismatch.name, mismatch);
    for (const listener of this.#listeners) listener();
  }

  forget(name: string): void {
    this.#byName.delete(name);
  }
}
