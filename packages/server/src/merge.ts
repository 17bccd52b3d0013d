import { Wakeup } from "@farhand/core/support";

/** Yields the sources' items as they come, reading at most one ahead in each. Throws the first failure. */
export async function* merge<T>(sources: AsyncGenerator<T>[]): AsyncGenerator<T> {
  const ready: { source: AsyncGenerator<T>; next: Promise<IteratorResult<T>> }[] = [];
  const wakeup = new Wakeup();
  const pull = (source: AsyncGenerator<T>) => {
    const next = source.next();
    const arrive = () => {
      ready.push({ source, next });
      wakeup.wake();
    };
    next.then(arrive, arrive);
  };
  for (const source of sources) pull(source);
  try {
    for (let open = sources.length; open > 0;) {
      const first = ready.shift();
      if (!first) {
        await wakeup.wait();
        continue;
      }
      const { done, value } = await first.next;
      if (done) open--;
      else {
        pull(first.source);
        yield value;
      }
    }
  } finally {
    // Not awaited: a source that is waiting ends only once its signal aborts.
    for (const source of sources) source.return(undefined).catch(() => {});
  }
}
