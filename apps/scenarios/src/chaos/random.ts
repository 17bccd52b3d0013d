import { hash } from "node:crypto";

/** Numbers that depend on `name` alone, so that no stream is disturbed by the use of another. */
export class Random {
  readonly #name: string;
  #drawn = 0;

  constructor(...name: (string | number)[]) {
    this.#name = name.join("/");
  }

  /** From 0, and below 1. */
  fraction(): number {
    return hash("sha256", `${this.#name}/${this.#drawn++}`, "buffer").readUInt32BE() / 2 ** 32;
  }

  /** Both ends included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(items: readonly [T, ...T[]]): T {
    return items[this.between(0, items.length - 1)] ?? items[0];
  }

  shuffled<T>(items: readonly T[]): T[] {
    return items
      .map((item) => ({ item, rank: this.fraction() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }
}
