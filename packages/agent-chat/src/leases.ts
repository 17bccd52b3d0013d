import { hostname } from "node:os";
import { type ChatRecord, FarhandError, hasCode, isProcessGone, type Store } from "@farhand/core";

export const leaseMs = 15_000;

/** One source's leases. Its name says where it runs, so that a restart need not wait them out. */
export class Leases {
  readonly #store: Store;
  readonly #owner = `${hostname()}/${process.pid}/${crypto.randomUUID()}`;

  constructor(store: Store) {
    this.#store = store;
  }

  /** A wrong guess that the holder is dead is safe: the new epoch fences it. */
  async acquire({ id, lease }: ChatRecord): Promise<ChatRecord> {
    const [host, pid] = lease.owner?.split("/") ?? [];
    const dead = host === hostname() && isProcessGone(Number(pid));
    try {
      return await this.#store.acquireLease(
        id,
        this.#owner,
        leaseMs,
        (dead && lease.owner) || undefined,
      );
    } catch (cause) {
      if (!hasCode(cause, "conflict")) throw cause;
      const holder = host ? `process ${pid} on ${host}` : "another source";
      const message = `Chat ${id} is open in ${holder}. Close it there; if that has died, try again in ${leaseMs / 1000} s.`;
      throw new FarhandError("conflict", message, { cause });
    }
  }

  renew(): Promise<void> {
    return this.#store.renewLeases(this.#owner, leaseMs);
  }
}
