import { AsyncLocalStorage } from "node:async_hooks";

/** The SDK has one callback for all its sessions, and does not tell it which is asking. */
const current = new AsyncLocalStorage<string | undefined>();

/** If the runtime exports spans of its own, those of the requests that `work` makes join this trace. */
export function inTrace<T>(traceparent: string | undefined, work: () => T): T {
  return traceparent === current.getStore() ? work() : current.run(traceparent, work);
}

export const onGetTraceContext = () => ({ traceparent: current.getStore() });
