import {
  abortable,
  type ChatClient,
  type Clock,
  describePool,
  didYouMean,
  FarhandError,
  hasCode,
  type Pool,
  type Pools,
  type Seat,
  type SeatRequest,
  systemClock,
  whenAborted,
  type WorkerLoad,
  type WorkerStatus,
} from "@farhand/core";
import { isInPool, leastLoaded, type PoolWorker } from "@farhand/topology";
import type { Link, Peer, SourceEndpoint } from "@farhand/transport";
import { ChatClientOverTransport } from "./chat-client-over-transport.ts";
import { Silence } from "./silence.ts";
import { decode, encode, loadSchema, services } from "./wire.ts";

export interface FleetOptions {
  /** A `SourceEndpoint` is one. */
  endpoint: {
    peer(name: string): Peer;
    peers(): Promise<WorkerStatus[]>;
    pools(): Promise<string[]>;
    onLink(listener: (name: string, link: Link) => void): () => void;
    mismatches?: SourceEndpoint["mismatches"];
  };
  /** How long a worker is silent before its pool chats go on elsewhere. Default 15,000. */
  failoverMs?: number;
  /** The `instanceId` of the source's store. */
  storeId?: string;
  clock?: Clock;
}

interface Presence {
  link: Link;
  /** `own`: how many of its running turns are this source's. */
  report?: WorkerLoad & { own: number };
  /** Null for none, and undefined until the pairings have been read. */
  pool?: string | null;
}

interface Claim extends SeatRequest {
  grant: (seat: Seat) => void;
  /** Whether `current` need not be waited for, since it is no longer paired. */
  unpaired?: boolean;
  detail?: string;
}

/** The source's end of all its workers: a client for each, their load, and which of them are lost. */
export class Fleet implements Pools, Disposable {
  readonly leaseMs: number;
  readonly #endpoint: FleetOptions["endpoint"];
  readonly #clock: Clock;
  readonly #id = crypto.randomUUID();
  readonly #storeId: string | undefined;
  readonly #silence: Silence;
  readonly #linked = new Map<string, Presence>();
  readonly #seats = new Map<string, number>();
  readonly #claims = new Set<Claim>();
  readonly #stopListening: () => void;
  readonly #mismatchWatch?: Disposable;
  #reading = false;

  constructor({ endpoint, failoverMs = 15_000, storeId, clock = systemClock }: FleetOptions) {
    if (!(failoverMs >= 500))
      throw new FarhandError("invalid_input", "Failover must wait half a second or more.");
    this.leaseMs = Math.floor((failoverMs * 2) / 3);
    this.#endpoint = endpoint;
    this.#storeId = storeId;
    this.#clock = clock;
    this.#silence = new Silence(failoverMs, clock, () => this.#serve());
    this.#stopListening = endpoint.onLink((name, link) => void this.#follow(name, link));
    this.#mismatchWatch = endpoint.mismatches?.watch(() => this.#serve());
  }

  clientFor(worker: string): ChatClient {
    const options = { clock: this.#clock, source: this.#id, store: this.#storeId };
    return new ChatClientOverTransport(this.#endpoint.peer(worker), options);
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
    this.#serve();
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

  async #follow(name: string, link: Link): Promise<void> {
    const presence: Presence = { link };
    this.#linked.set(name, presence);
    this.#silence.heard(name);
    const channel = link.open(services.load);
    void channel.send(encode({ type: "load.wanted", source: this.#id }));
    try {
      for await (const bytes of channel) {
        presence.report = decode(loadSchema, bytes);
        this.#serve();
      }
    } catch {
      // A worker that cannot say its load is given no pool chat.
    }
    const left = presence.report?.draining === true;
    presence.report = undefined;
    await whenAborted(link.closed);
    if (this.#linked.get(name) !== presence) return;
    this.#linked.delete(name);
    this.#silence.fell(name, left);
    this.#serve();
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
      if (claim.unpaired) this.#serve();
    }
  }

  /** A turn counts from the moment it has a seat, which is before its worker can report it. */
  #loadOf(name: string): WorkerLoad | undefined {
    const { report } = this.#linked.get(name) ?? {};
    if (!report) return undefined;
    const { labels, capacity, draining, running, own } = report;
    const unreported = Math.max(0, (this.#seats.get(name) ?? 0) - own);
    return { labels, capacity, draining, running: running + unreported };
  }

  #serve(): void {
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
  #choose({ pool, current, allows, unpaired }: Claim, workers: PoolWorker[]): PoolWorker | string {
    const fits = (worker: PoolWorker) =>
      !worker.draining && isInPool(pool, worker) && allows(worker.name);
    // A move leaves ignored files behind, so a chat would rather wait for the worker that it has.
    const here = workers.find(({ name }) => name === current);
    if (here && fits(here)) return leastLoaded([here]) ?? `Worker ${current} is full.`;
    const { mismatches } = this.#endpoint;
    if (!here && current !== null && !unpaired && !this.#silence.isLost(current))
      return (
        mismatches?.get(current) ??
        `Worker ${current} is offline. If it stays away, another takes over.`
      );
    const matches = workers.filter(fits);
    if (matches.length === 0)
      return `No worker of ${describePool(pool)} is online. ${mismatches?.inPool(pool.name) ?? ""}`.trimEnd();
    return leastLoaded(matches) ?? `Every worker of ${describePool(pool)} is full.`;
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
      this.#serve();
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
    this.#serve();
  }
}
