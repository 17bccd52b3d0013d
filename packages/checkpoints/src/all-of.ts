/** As `Promise.all`, but it waits for every task, so that none is still writing when the first failure is thrown. */
export async function allOf<T>(tasks: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}
