import {
  type Clock,
  FarhandError,
  hasCode,
  type Pool,
  systemClock,
  type WorkerStatus,
} from "@farhand/core";
import {
  describePool,
  type LoadReport,
  type Pools,
  type Seat,
  type SeatRequest,
  type WorkerLoad,
} from "@farhand/core/chat";
import { abortable, didYouMean, whenAborted } from "@farhand/core/support";
import { chooseWorker, isInPool, type PoolWorker } from "@farhand/topology";
import { Silence } from "./silence.ts";

interface Link {
  closed: AbortSignal;
}

interface SchedulerOptions<L extends Link> {
  /** A `SourceEndpoint` is one. */
  endpoint: {
    peer(name: string): { connected(signal: AbortSignal): Promise<Link> };
    peers(): Promise<WorkerStatus[]>;
    pools(): Promise<string[]>;
    onLink(listener: (name: string, link: L) => void): () => void;
    /** Why workers of another release cannot link. */
    mismatches?: {
      get(worker: string): string | undefined;
      inPool(pool: string): string | undefined;
      watch(listener: () => void): Disposable;
    };
  };
  /** A worker's load, now and after each change, until its link ends. */
  loadsOf: (link: L) => AsyncIterable<LoadReport>;
  /** How long a worker is silent before its pool chats go on elsewhere. Default 15,000. */
  failoverMs?: number;
  clock?: Clock;
}

interface Presence {
  link: Link;
  report?: LoadReport;
  /** Null for none, and undefined until the pairings have been read. */
  pool?: string | null;
}

interface Claim extends SeatRequest {
  grant: (seat: Seat) => void;
  /** Whether `current` need not be waited for, since it is no longer paired. */
  unpaired?: boolean;
  detail?: string;
}

/** Gives pool chats room on a source's workers. It follows their load, and which of them are lost. */
export class PoolScheduler<L extends Link = Link> implements Pools, Disposable {
  readonly leaseMs: number;
  readonly #endpoint: SchedulerOptions<L>["endpoint"];
  readonly #silence: Silence;
  readonly #linked = new Map<string, Presence>();
  readonly #seats = new Map<string, number>();
  readonly #claims = new Set<Claim>();
  readonly #stopListening: () => void;
  readonly #mismatchWatch?: Disposable;
  #reading = false;

  constructor({
    endpoint,
    loadsOf,
    failoverMs = 15_000,
    clock = systemClock,
  }: SchedulerOptions<L>) {
    if (!(failoverMs >= 500))
      throw new FarhandError("invalid_input", "Failover must wait half a second or more.");
    this.leaseMs = Math.floor((failoverMs * 2) / 3);
    this.#endpoint = endpoint;
    this.#silence = new Silence(failoverMs, clock, () => this.#grantSeats());
    this.#stopListening = endpoint.onLink(
      (name, link) => void this.#follow(name, link, loadsOf(link)),
    );
    this.#mismatchWatch = endpoint.mismatches?.watch(() => this.#grantSeats());
  }

  /** The paired workers, with the load of those that are online. */
  async workers(): Promise<WorkerStatus[]> {
    const peers = await this.#endpoint.peers();
    return peers.map((peer) => ({ ...peer, ...this.#loadOf(peer.name) }));
  }

  async check({ name }: Pool): Promise<void> {
    if (name === "*" || (await this.#endpoint.pools()).includes(name)) return;
    if ((await this.#endpoint.peers()).some(({ pool }) => pool === name)) return;
    const hint = didYouMean(name, await this.#endpoint.pools());
    const message = `There is no pool ${name}.${hint} \`farhand pair ${name} --pool\` prints the code that its workers join with.`;
    throw new FarhandError("not_found", message);
  }

  async includes(pool: Pool, worker: string): Promise<boolean> {
    const found = (await this.workers()).find(({ name }) => name === worker);
    return found !== undefined && isInPool(pool, { labels: {}, ...found });
  }

  isLinked(worker: string): boolean {
    return this.#linked.has(worker);
  }

  async claim(request: SeatRequest, signal: AbortSignal): Promise<Seat> {
    signal.throwIfAborted();
    const { promise, resolve } = Promise.withResolvers<Seat>();
    const claim: Claim = { ...request, grant: resolve };
    const settled = new AbortController();
    this.#claims.add(claim);
    this.#grantSeats();
    if (this.#claims.has(claim)) void this.#noticeUnpairing(claim, settled.signal);
    try {
      return await abortable(promise, signal);
    } catch (error) {
      void promise.then((seat) => seat[Symbol.dispose]());
      throw error;
    } finally {
      this.#claims.delete(claim);
      settled.abort();
    }
  }

  onLost(worker: string, callback: () => void): () => void {
    return this.#silence.watch(worker, callback);
  }

  [Symbol.dispose](): void {
    this.#stopListening();
    this.#mismatchWatch?.[Symbol.dispose]();
    this.#silence.stop();
  }

  async #follow(name: string, link: Link, loads: AsyncIterable<LoadReport>): Promise<void> {
    const presence: Presence = { link };
    this.#linked.set(name, presence);
    this.#silence.linked(name);
    try {
      for await (const report of loads) {
        presence.report = report;
        this.#grantSeats();
      }
    } catch {
      // A worker that cannot say its load is given no pool chat.
    }
    const left = presence.report?.draining === true;
    presence.report = undefined;
    await whenAborted(link.closed);
    if (this.#linked.get(name) !== presence) return;
    this.#linked.delete(name);
    this.#silence.unlinked(name, left);
    this.#grantSeats();
  }

  async #noticeUnpairing(claim: Claim, settled: AbortSignal): Promise<void> {
    if (claim.current === null) return;
    try {
      while (true) {
        const link = await this.#endpoint.peer(claim.current).connected(settled);
        await whenAborted(AbortSignal.any([link.closed, settled]));
      }
    } catch (error) {
      claim.unpaired = hasCode(error, "not_found");
      if (claim.unpaired) this.#grantSeats();
    }
  }

  /** A turn counts from the moment it has a seat, which is before its worker can report it. */
  #loadOf(name: string): WorkerLoad | undefined {
    const { report } = this.#linked.get(name) ?? {};
    if (!report) return undefined;
    const { own, ...load } = report;
    const unreported = Math.max(0, (this.#seats.get(name) ?? 0) - own);
    return { ...load, running: load.running + unreported };
  }

  #grantSeats(): void {
    if (this.#claims.size === 0) return;
    const workers: PoolWorker[] = [];
    for (const [name, { pool, link }] of this.#linked) {
      const load = this.#loadOf(name);
      if (pool === undefined) void this.#readPools();
      else if (load && !link.closed.aborted)
        workers.push({ ...load, name, pool: pool ?? undefined });
    }
    for (const claim of this.#claims) {
      const choice = this.#choose(claim, workers);
      if (typeof choice !== "string") this.#seat(claim, choice);
      else if (choice !== claim.detail) claim.onWait((claim.detail = choice));
    }
  }

  /** A worker, or what there is to wait for. */
  #choose(claim: Claim, workers: PoolWorker[]): PoolWorker | string {
    const { pool, current, unpaired } = claim;
    const mayReturn = current !== null && !unpaired && !this.#silence.isLost(current);
    const choice = chooseWorker(claim, workers, mayReturn);
    if (typeof choice !== "string") return choice;
    const { mismatches } = this.#endpoint;
    switch (choice) {
      case "currentFull":
        return `Worker ${current} is full.`;
      case "currentOffline":
        return (
          mismatches?.get(current ?? "") ??
          `Worker ${current} is offline. If it stays away, another takes over.`
        );
      case "noneOnline":
        return `No worker of ${describePool(pool)} is online. ${mismatches?.inPool(pool.name) ?? ""}`.trimEnd();
      case "allFull":
        return `Every worker of ${describePool(pool)} is full.`;
    }
  }

  #seat(claim: Claim, chosen: PoolWorker): void {
    const { name: worker } = chosen;
    const count = (change: number) => {
      const seats = (this.#seats.get(worker) ?? 0) + change;
      if (seats > 0) this.#seats.set(worker, seats);
      else this.#seats.delete(worker);
    };
    const held = new DisposableStack();
    count(1);
    chosen.running++;
    held.defer(() => {
      count(-1);
      this.#grantSeats();
    });
    this.#claims.delete(claim);
    claim.onWait(`The chat is on its way to worker ${worker}.`);
    const cut = this.#linked.get(worker)?.link.closed ?? AbortSignal.abort();
    claim.grant({ worker, cut, [Symbol.dispose]: () => held.dispose() });
  }

  async #readPools(): Promise<void> {
    if (this.#reading) return;
    this.#reading = true;
    const linked = [...this.#linked];
    const peers = await this.#endpoint.peers().catch(() => undefined);
    this.#reading = false;
    // If the store is away, the next tick of the silence tries again.
    if (!peers) return;
    const pools = new Map(peers.map(({ name, pool }) => [name, pool]));
    for (const [name, presence] of linked) presence.pool = pools.get(name) ?? null;
    this.#grantSeats();
  }
}
