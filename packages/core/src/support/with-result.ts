/** For a reader such as `for await`, which drops what a generator returns. `result` has that once all is read. */
export function withResult<T, R>(source: AsyncIterable<T, R>): AsyncIterable<T> & { result?: R } {
  const items: AsyncIterable<T> & { result?: R } = {
    async *[Symbol.asyncIterator]() {
      items.result = yield* source;
    },
  };
  return items;
}
