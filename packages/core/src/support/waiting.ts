import type { Clock } from "./clock.ts";

/** Calls `listener` when the signal aborts, or now if it has. Returns the function that cancels. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener("abort", listener, { once: true });
  return () => signal.removeEventListener("abort", listener);
}

/** Settles as `promise` does, or rejects with the signal's reason if that comes first. */
export function abortable<T>(promise: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    promise.then(resolve, reject).finally(onAbort(signal, () => reject(signal.reason)));
  });
}

export function whenAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => void onAbort(signal, () => resolve()));
}

export async function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const cancel = clock.after(ms, resolve);
  await abortable(promise, signal).finally(cancel);
}

/**
 * Runs `work` with a signal that aborts after `ms` on `clock`, or when `signal` does. `reason`
 * gives the error for the time-out.
 */
export async function withTimeout<T>(
  clock: Clock,
  ms: number,
  work: (signal: AbortSignal) => Promise<T>,
  { signal, reason }: { signal?: AbortSignal; reason?: () => Error } = {},
): Promise<T> {
  const late = new AbortController();
  const cancel = clock.after(ms, () => late.abort(reason?.()));
  try {
    return await work(signal ? AbortSignal.any([signal, late.signal]) : late.signal);
  } finally {
    cancel();
  }
}

/** Whether `promise` settled, either way, before `ms` had passed. */
export function settlesWithin(
  promise: Promise<unknown>,
  ms: number,
  clock: Clock,
): Promise<boolean> {
  return new Promise((resolve) => {
    const cancel = clock.after(ms, () => resolve(false));
    const settled = () => {
      cancel();
      resolve(true);
    };
    promise.then(settled, settled);
  });
}

/** The pause before retry number `attempt` (from 0): doubling up to `maxMs`, less up to half. */
export function backoffMs(attempt: number, firstMs: number, maxMs: number): number {
  return Math.min(maxMs, firstMs * 2 ** attempt) * (1 - Math.random() / 2);
}

/** Lets tasks sleep until some state changes. Check the state in a loop around `wait`. */
export class Wakeup {
  readonly #sleepers = new Set<() => void>();

  async wait(signal?: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#sleepers.add(resolve);
    await abortable(promise, signal).finally(() => this.#sleepers.delete(resolve));
  }

  wake(): void {
    for (const resolve of this.#sleepers) resolve();
  }
}

/** Runs tasks one at a time, in the order given. A task that fails does not stop the next. */
export class Serial {
  #tail: Promise<unknown> = Promise.resolve();

  run<T>(task: () => T | Promise<T>): Promise<T> {
    const result = this.#tail.then(task);
    this.#tail = result.catch(() => {});
    return result;
  }
}

/** A `Serial` for each key. It keeps nothing of a key whose tasks have all ended. */
export class KeyedSerial {
  readonly #queues = new Map<string, { serial: Serial; tasks: number }>();

  run<T>(key: string, task: () => T | Promise<T>): Promise<T> {
    const queue = this.#queues.get(key) ?? { serial: new Serial(), tasks: 0 };
    this.#queues.set(key, queue);
    queue.tasks++;
    return queue.serial.run(task).finally(() => --queue.tasks === 0 && this.#queues.delete(key));
  }
}
