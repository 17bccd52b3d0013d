import type { FarhandError } from "@farhand/core";
import { abortable } from "@farhand/core/support";
import type { Link, Peer } from "../channels/channel.ts";

/** Holds a peer's current link, and those who wait for the next. */
export class PeerSlot implements Peer {
  readonly name: string;
  readonly #check: () => Promise<void>;
  readonly #waiters = new Set<PromiseWithResolvers<Link>>();
  #link: Link | undefined;

  /** `check` runs as each wait begins, and rejects if the wait is hopeless. */
  constructor(name: string, check: () => Promise<void>) {
    this.name = name;
    this.#check = check;
  }

  get link(): Link | undefined {
    return this.#link?.closed.aborted ? undefined : this.#link;
  }

  get awaited(): boolean {
    return this.#waiters.size > 0;
  }

  async connected(signal?: AbortSignal): Promise<Link> {
    signal?.throwIfAborted();
    if (this.link) return this.link;
    const waiter = Promise.withResolvers<Link>();
    this.#waiters.add(waiter);
    this.#check().catch(waiter.reject);
    return abortable(waiter.promise, signal).finally(() => this.#waiters.delete(waiter));
  }

  /** Cuts the link before it, which is most often one whose death has not been noticed yet. */
  attach(link: Link): void {
    const older = this.link;
    this.#link = link;
    older?.close();
    for (const waiter of this.#waiters) waiter.resolve(link);
  }

  rejectWaiters(error: FarhandError): void {
    for (const waiter of this.#waiters) waiter.reject(error);
  }
}
