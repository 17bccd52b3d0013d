import { Random } from "../chaos/random.ts";

/** All of a run's chance. A run draws thousands of numbers, so they come from xorshift, not a hash. */
export class Dice extends Random {
  #state = Math.floor(super.fraction() * 2 ** 32) || 1;

  override fraction(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  /** Undefined if there are none. */
  oneOf<T>(items: readonly T[]): T | undefined {
    return items[this.between(0, items.length - 1)];
  }

  weighted<T extends { weight: number }>(items: readonly T[]): T | undefined {
    return this.oneOf(items.flatMap((item) => Array.from({ length: item.weight }, () => item)));
  }

  /** How long a message or a request to the store travels: mostly a moment, but now and then long. */
  latency(): number {
    return this.between(0, this.chance(0.97) ? 8 : 400);
  }

  /** Up to `maxMs`, with each order of magnitude from 10 ms as likely as the next. */
  duration(maxMs: number): number {
    return Math.round(10 * (maxMs / 10) ** this.fraction());
  }

  uuid(): ReturnType<typeof crypto.randomUUID> {
    const head = this.between(2 ** 28, 2 ** 32 - 1).toString(16);
    return `${head}-0000-4000-8000-000000000000`;
  }
}
