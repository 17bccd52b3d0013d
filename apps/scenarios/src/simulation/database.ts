import { type ChatEvent, type Clock, FarhandError, hasCode, type Store } from "@farhand/core";
import { type Commit, readStoredFiles } from "@farhand/core/store";
import { MemoryStore } from "@farhand/store-memory";
import { Audit } from "./audit.ts";
import type { Dice } from "./dice.ts";
import type { Process } from "./timeline.ts";
import { Trace } from "./trace.ts";

const unavailable = new FarhandError("store_unavailable", "The store is down.");

/** A failure of the store that trying again does not cure. */
export const brokenCommit = new FarhandError("internal", "The store broke.");

/** Matches the commits that have an event of this type. */
export const having = (type: ChatEvent["type"]) => (commit: Commit) =>
  commit.events?.some((event) => event.type === type) === true;

/** The pack that a record of the store holds, if it is no chat. */
const packIn = (recordId: string) => /^pack\.(\w+)\./.exec(recordId)?.[1];

/** The memory store as a server: requests and answers take time, and either may be lost. */
export class Database {
  readonly #store: MemoryStore;
  readonly #clock: Clock;
  readonly #dice: Dice;
  readonly #audit: Audit;
  readonly #traps = new Set<(commit: Commit) => void>();
  #deleted = Promise.withResolvers<void>();
  readonly instanceId: string;
  /** It is down while this is above 0. */
  outages = 0;

  constructor(clock: Clock, dice: Dice, audit: Audit) {
    this.#store = new MemoryStore({ clock });
    this.#clock = clock;
    this.#dice = dice;
    this.#audit = audit;
    this.instanceId = dice.uuid();
  }

  /** The store as `client` reaches it. A request that it has sent arrives even if it then dies. */
  connect(client: Process): Store {
    const store = this.#store;
    const watched: Partial<Store> = {
      commit: async (id, commit) => {
        for (const trap of this.#traps) trap(commit);
        await store.commit(id, commit).catch((error: unknown) => {
          if (hasCode(error, "fenced")) this.#audit.fenced(id, client);
          throw error;
        });
        const pack = packIn(id);
        if (pack) this.#audit.packs.set(pack, (commit.meta as { held: number }).held);
        else this.#audit.committed(id, client, commit);
      },
      acquireLease: async (id, ...terms) => {
        const record = await store.acquireLease(id, ...terms);
        this.#audit.leased(id, client);
        return record;
      },
      deleteChat: async (id, epoch) => {
        await store.deleteChat(id, epoch);
        const pack = packIn(id);
        if (pack) this.#audit.packDeleted(pack);
        else this.#audit.chat(id).isDeleted = true;
      },
      watchChats: (listener) =>
        store.watchChats((change) => client.after(this.#dice.latency(), () => listener(change))),
    };
    return new Proxy<Store>(store, {
      get: (target, name: keyof Store) => {
        const member = watched[name] ?? target[name];
        if (typeof member !== "function") return member;
        return (...args: unknown[]) =>
          this.#request(client, () => Reflect.apply(member, store, args)).then((answer) => {
            if (name === "deleteChat") this.#deleted.resolve();
            return answer;
          });
      },
    });
  }

  /**
   * Resolves just as the next commit that `matches` arrives, before it is answered, or else after
   * `maxMs`. With `error`, that commit fails.
   */
  nextCommit(matches: (commit: Commit) => boolean, maxMs: number, error?: Error): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const disarm = () => {
      this.#traps.delete(trap);
      resolve();
    };
    const trap = (commit: Commit) => {
      if (!matches(commit)) return;
      disarm();
      if (error) throw error;
    };
    this.#traps.add(trap);
    this.#clock.after(maxMs, disarm);
    return promise;
  }

  /** Resolves just as a source hears that the next deletion is done. */
  nextDeletion(): Promise<void> {
    this.#deleted = Promise.withResolvers();
    return this.#deleted.promise;
  }

  /** The ids of the packs that it has a record of, or a record of the users of. */
  async packs(): Promise<string[]> {
    const { chats } = await this.#store.listChats({ limit: 100 });
    const users = await this.#store.listRecords("pack-users");
    return [...chats.flatMap(({ id }) => packIn(id) ?? []), ...users.map(({ key }) => key)];
  }

  /** A backup of this instant, with its leases free. What happens in it is not audited. */
  async copy(): Promise<Database> {
    const copy = new Database(this.#clock, this.#dice, new Audit(new Trace(this.#clock)));
    const [from, to] = [this.#store, copy.#store];
    for (const { id, meta, active, lease } of (await from.listChats({ limit: 100 })).chats) {
      const { epoch } = lease;
      const events = await from.readEvents(id, { limit: 1000 });
      const files = await Array.fromAsync(readStoredFiles(from, id));
      await to.createChat(id, null);
      for (let taken = 0; taken < epoch; taken++) await to.acquireLease(id, "backup", 1);
      await to.commit(id, { id: "backup", epoch, events, files, meta, active });
      await to.releaseLease(id, epoch);
    }
    return copy;
  }

  #request(client: Process, work: () => Promise<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#clock.after(this.#dice.latency(), () => {
        const answer = this.outages > 0 ? Promise.reject(unavailable) : work();
        answer.catch(() => {});
        client.after(this.#dice.latency(), () =>
          this.outages > 0 ? reject(unavailable) : resolve(answer),
        );
      });
    });
  }
}
