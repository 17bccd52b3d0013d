/** Keeps the last result of a costly read, for as long as its key stays the same. */
export class LastResult<T> {
  #last?: { key: unknown; value: T };

  /** With an undefined `key`, it always reads. */
  async get(key: unknown, read: () => Promise<T>): Promise<T> {
    if (!this.#last || key === undefined || key !== this.#last.key)
      this.#last = { key, value: await read() };
    return this.#last.value;
  }
}
