import { type ChatEvent, type Clock, FarhandError, type Store } from "@farhand/core";
import type { Commit } from "@farhand/core/store";
import { MemoryStore } from "@farhand/store-memory";
import type { Audit } from "./audit.ts";
import type { Dice } from "./dice.ts";
import type { Process } from "./timeline.ts";

const unavailable = new FarhandError("store_unavailable", "The store is down.");

/** A failure of the store that trying again does not cure. */
export const brokenCommit = new FarhandError("internal", "The store broke.");

/** Matches the commits that have an event of this type. */
export const having = (type: ChatEvent["type"]) => (commit: Commit) =>
  commit.events?.some((event) => event.type === type) === true;

/** The memory store as a server: requests and answers take time, and either may be lost. */
export class Database {
  readonly #store: MemoryStore;
  readonly #clock: Clock;
  readonly #dice: Dice;
  readonly #audit: Audit;
  /** It is down while this is above 0. */
  outages = 0;
  readonly #traps = new Set<(commit: Commit) => void>();

  constructor(clock: Clock, dice: Dice, audit: Audit) {
    this.#store = new MemoryStore({ clock });
    this.#clock = clock;
    this.#dice = dice;
    this.#audit = audit;
  }

  /**
   * Resolves just as the next commit that `matches` arrives, before it is answered. With `error`,
   * that commit fails. It resolves after `maxMs` in any case.
   */
  nextCommit(matches: (commit: Commit) => boolean, maxMs: number, error?: Error): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const disarm = () => void (this.#traps.delete(trap) && resolve());
    const trap = (commit: Commit) => {
      if (!matches(commit)) return;
      disarm();
      if (error) throw error;
    };
    this.#traps.add(trap);
    this.#clock.after(maxMs, disarm);
    return promise;
  }

  /** The store as `client` reaches it. A request that it has sent arrives even if it then dies. */
  connect(client: Process): Store {
    const store = this.#store;
    const watched: Partial<Store> = {
      commit: (id, commit) => this.#commit(client, id, commit),
      acquireLease: async (id, ...terms) => {
        const record = await store.acquireLease(id, ...terms);
        this.#audit.leased(id, client);
        return record;
      },
      watchChats: (listener) =>
        store.watchChats((change) => client.after(this.#dice.latency(), () => listener(change))),
    };
    return new Proxy<Store>(store, {
      get: (target, name: keyof Store) => {
        const member = watched[name] ?? target[name];
        if (typeof member !== "function") return member;
        return (...args: unknown[]) =>
          this.#request(client, () => Reflect.apply(member, store, args));
      },
    });
  }

  #request(client: Process, work: () => Promise<unknown>): Promise<unknown> {
    return new Promise((resolve) => {
      this.#clock.after(this.#dice.latency(), () => {
        const answer = this.outages > 0 ? Promise.reject(unavailable) : work();
        answer.catch(() => {});
        client.after(this.#dice.latency(), () =>
          resolve(this.outages > 0 ? Promise.reject(unavailable) : answer),
        );
      });
    });
  }

  async #commit(client: Process, id: string, commit: Commit): Promise<void> {
    for (const trap of this.#traps) trap(commit);
    await this.#store.commit(id, commit);
    this.#audit.committed(id, client, commit.events ?? []);
  }
}
