/** Resolves at the first request to stop. A second one ends the process at once, as usual. */
export function stopRequested(
  signals: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP"],
): Promise<NodeJS.Signals> {
  // A terminal that closes sends two, and the second must not cut the clean-up short.
  process.on("SIGHUP", () => {});
  return new Promise((resolve) => {
    const stop = (received: NodeJS.Signals) => {
      for (const signal of signals) process.off(signal, stop);
      resolve(received);
    };
    for (const signal of signals) process.on(signal, stop);
  });
}

/** Until it is disposed of, the first Ctrl-C calls `interrupt` and does not end the process. */
export function onInterrupt(interrupt: () => void): Disposable {
  process.once("SIGINT", interrupt);
  return { [Symbol.dispose]: () => void process.off("SIGINT", interrupt) };
}

/** Resolves when a parent that holds an IPC channel to this process lets go of it, or dies. */
export function parentGone(): Promise<undefined> {
  return new Promise((resolve) => {
    if (process.send && !process.connected) resolve(undefined);
    process.once("disconnect", resolve).channel?.unref();
  });
}
