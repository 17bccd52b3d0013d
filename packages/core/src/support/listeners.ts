/** Callbacks that are each told of every value, at once. None of them may throw. */
export class Listeners<T> {
  readonly #all = new Set<{ listener: (value: T) => void }>();

  get size(): number {
    return this.#all.size;
  }

  add(listener: (value: T) => void): Disposable {
    const entry = { listener };
    this.#all.add(entry);
    return { [Symbol.dispose]: () => void this.#all.delete(entry) };
  }

  tell(value: T): void {
    for (const { listener } of this.#all) listener(value);
  }
}
