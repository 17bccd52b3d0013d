import { type KeyObject, randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { FarhandError, messageOf, type RecordStore, type WorkerStatus } from "@farhand/core";
import { examine, type Finding } from "@farhand/core/api";
import { parseOrThrow, Serial, sleep } from "@farhand/core/support";
import { Announcements } from "../pairing/announcements.ts";
import type { Link, Peer } from "../channels/channel.ts";
import { type Context, createContext, type TransportOptions } from "../context.ts";
import { FleetKey } from "../pairing/fleet-key.ts";
import { ticketMaker } from "../hub/hub-credentials.ts";
import { checkHubAccess, type HubAccess, registerAt } from "../hub/hub-registration.ts";
import { formatJoinCode } from "../pairing/join-code.ts";
import { fingerprint } from "../pairing/keys.ts";
import { type Accept, listen, type ListenAddress, type Listener } from "../connection/listener.ts";
import { sweepMembers } from "../pairing/members.ts";
import { Mismatches } from "./mismatches.ts";
import { addressSchema, nameSchema } from "../pairing/names.ts";
import { Pairings, type Route } from "../pairing/pairings.ts";
import { probeHub, probeWorker } from "../probes.ts";
import { createSealer } from "../pairing/seal.ts";
import type { Admission } from "./source-handshake.ts";
import { WorkerLinks } from "./worker-links.ts";

export interface SourceEndpointOptions extends TransportOptions {
  /** Where pairings are kept, keys included. Several processes may share it. */
  records: RecordStore;
  /** Encrypts the keys in `records`: 32 or more random characters, the same for all who share it. */
  secret?: string;
  /**
   * Tells this source from the others on `records`. Default: a random one. If it is the same after
   * a restart, workers do not go on looking for the old one.
   */
  id?: string;
  /** The hubs to take calls from, once `register` is called, and to put in join codes. */
  hub?: HubAccess;
}

/** With neither `url` nor `dial`, the code leads through this source's hubs. */
export type PairOptions = ({ url?: string } | { dial: string }) & {
  pool?: boolean;
  shareLogin?: boolean;
};

const probedWorkers = 16;

/** The side that pairs workers and opens channels to them, whichever side dials. */
export class SourceEndpoint implements AsyncDisposable {
  readonly id: string;
  readonly #mismatches = new Mismatches();
  /** The workers that are kept out by their version. */
  readonly mismatches: Pick<Mismatches, "get" | "inPool" | "watch"> = this.#mismatches;
  readonly #context: Context;
  readonly #hub: HubAccess | undefined;
  readonly #announcements: Announcements;
  readonly #pairings: Pairings;
  readonly #fleetKey: FleetKey;
  readonly #closing = new AbortController();
  readonly #admissions = new Map<string, Admission>();
  readonly #links: WorkerLinks;
  readonly #listeners: Listener[] = [];
  /** Keeps a sweep from acting on a list that our own `pair` or `unpair` has made stale. */
  readonly #changes = new Serial();
  #ticketFor: ((pairingId: string) => string) | undefined;
  #dialling = false;
  #watchingSince: number | undefined;

  constructor(options: SourceEndpointOptions) {
    this.#context = createContext(options);
    const sealer = createSealer(options.secret);
    this.#pairings = new Pairings(options.records, sealer, this.#context);
    this.#fleetKey = new FleetKey(options.records, sealer);
    this.id = parseOrThrow(nameSchema, options.id ?? randomUUID(), "The source's id");
    this.#announcements = new Announcements(this.id, options.records, sealer, this.#context);
    const side = {
      id: this.id,
      pairings: this.#pairings,
      mismatches: this.#mismatches,
      context: this.#context,
      admissions: this.#admissions,
    };
    this.#links = new WorkerLinks(side, this.#closing.signal, {
      onWait: () => this.#watch(),
      onAdmit: (admission) => this.#sendFleet(admission),
    });
    this.#hub = options.hub;
    if (options.hub) checkHubAccess(options.hub);
    setMaxListeners(0, this.#closing.signal);
  }

  /** Throws `unauthorized` unless the secret is the store's. Linking and pairing check that too. */
  async checkSecret(): Promise<void> {
    await this.#unlock();
  }

  /** Tries the store and its secret, each hub, and some offline workers that it dials. It writes nothing. */
  async check(): Promise<Finding[]> {
    let peers: WorkerStatus[] = [];
    const read = async () => {
      [peers] = await Promise.all([this.peers(), this.#fleetKey.verify()]);
      return "The source reads it.";
    };
    const { urls = [], token = "" } = this.#hub ?? {};
    const hubs = urls.map((url) => probeHub(url, token, this.#context));
    const store = await examine("store", read);
    const links = peers
      .flatMap(({ name, dial, online }) => (dial && !online ? [{ name, dial }] : []))
      .slice(0, probedWorkers)
      .map(({ name, dial }) => probeWorker(name, dial, this.#context));
    return [store, ...(await Promise.all([...hubs, ...links]))];
  }

  /**
   * Lets workers dial in, at the address that it returns: for `0.0.0.0` or `::`, this machine's
   * name. The other sources on the store tell their workers of `url`, or else of that address.
   * Throws `conflict` for a port in use, and `unauthorized` for a wrong secret.
   */
  async listen(address: ListenAddress, url?: string): Promise<{ url: string; port: number }> {
    parseOrThrow(addressSchema.optional(), url, "The source's address");
    await this.#unlock();
    const listener = await listen(address, this.#context, this.#accept);
    if (this.#closing.signal.aborted) await listener.close();
    this.#watch();
    this.#listeners.push(listener);
    const { port } = listener;
    const everywhere = address.host === "0.0.0.0" || address.host === "::";
    const own = everywhere ? `ws://${hostname()}:${port}` : listener.url;
    this.#announcements.announce({ url: url ?? own });
    await this.#sweepOrLog();
    return { url: own, port };
  }

  /**
   * From now on, takes calls from every hub that can be reached. Resolves once one has taken this
   * source, or else with why none has yet. Throws `unauthorized` if they all refuse its token.
   */
  async register(): Promise<FarhandError | undefined> {
    if (!this.#hub) return undefined;
    const { urls, token } = this.#hub;
    const fleetKey = await this.#unlock();
    this.#watch();
    this.#announcements.announce({ hubs: [...urls] });
    await this.#sweepOrLog();
    const own = { source: this.id, context: this.#context, signal: this.#closing.signal };
    return registerAt(urls, { ...own, token, fleetKey, accept: this.#accept });
  }

  /** From now on, keeps dialling every pairing made with `dial`, by this process or another. */
  async dialAll(): Promise<void> {
    await this.#unlock();
    this.#watch();
    this.#dialling = true;
    await this.#sweep();
  }

  /**
   * Returns the join code. It replaces any unused code for that name. With `pool`, any number of
   * workers can join with it, until it is replaced or revoked.
   */
  async pair(
    name: string,
    { pool = false, shareLogin, ...how }: PairOptions = {},
  ): Promise<string> {
    const route = this.#routeFor(how);
    await this.#unlock();
    const key = await this.#changes.run(() => this.#pairings.create(name, route, pool, shareLogin));
    if (this.#dialling) await this.#sweepOrLog();
    const ticket = "hubs" in route ? this.#ticketFor?.(fingerprint(key)) : undefined;
    return formatJoinCode({ name, pool: pool || undefined, ...route, ticket, key });
  }

  /** Stops new workers joining the pool. Its members stay. Throws `not_found`. */
  revoke(pool: string): Promise<void> {
    return this.#pairings.revoke(pool);
  }

  /** The pools that have a code, sorted. They may have no members yet. */
  pools(): Promise<string[]> {
    return this.#pairings.pools();
  }

  /** Records whether the worker may have the source's sign-in. Throws `not_found`. */
  shareLogin(name: string, shared: boolean): Promise<void> {
    return this.#pairings.shareLogin(name, shared);
  }

  sharesLogin(name: string): Promise<boolean> {
    return this.#pairings.sharesLogin(name);
  }

  /** Forgets the worker's key and cuts its link. Throws `not_found`. */
  unpair(name: string): Promise<void> {
    return this.#changes.run(async () => {
      await this.#pairings.remove(name);
      this.#links.stopDialling((dialled) => dialled === name);
      this.#admissions.get(name)?.dismiss();
      this.#links.giveUpOn(name);
    });
  }

  /** For a store whose secret is lost: removes all that was sealed with it. No source may be up. */
  async forgetAll(): Promise<void> {
    await this.#pairings.clear();
    await this.#fleetKey.forget();
  }

  /** Sorted by name. `online` means linked to this endpoint. */
  async peers(): Promise<WorkerStatus[]> {
    return [...(await this.#pairings.list())].flatMap(([name, pairing]) => {
      if (!pairing) return [];
      const admission = this.#admissions.get(name);
      const joined = pairing.state !== "pending";
      const info: WorkerStatus = {
        name,
        online: admission !== undefined,
        joined,
        ...pairing.route,
      };
      // A linked worker has been told of the present hubs, which may not be its join code's.
      if (admission && info.hubs && this.#hub) info.hubs = [...this.#hub.urls];
      if (pairing.state === "member") info.pool = pairing.pool;
      if (pairing.sharesLogin) info.sharesLogin = true;
      if (admission?.latencyMs !== undefined) info.latencyMs = admission.latencyMs;
      const mismatch = this.#mismatches.get(name);
      if (mismatch && !admission) info.mismatch = mismatch;
      return [info];
    });
  }

  /** Follows whichever link a name has, paired or not. */
  peer(name: string): Peer {
    return this.#links.peer(name);
  }

  /** Calls `listener` for each link from now on. Returns the function that stops that. */
  onLink(listener: (name: string, link: Link) => void): () => void {
    return this.#links.onLink(listener);
  }

  /** Cuts every link. Whoever waits in `connected` gets `closed`. */
  async close(): Promise<void> {
    const closed = new FarhandError("closed", "The source's endpoint is closed.");
    this.#closing.abort(closed);
    await this.#links.close(closed);
    await Promise.all(this.#listeners.splice(0).map((listener) => listener.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Shows that the secret is the store's, before anything is written with it. */
  async #unlock(): Promise<KeyObject> {
    const key = await this.#fleetKey.open();
    if (this.#hub) this.#ticketFor ??= ticketMaker(this.#hub.token, key);
    return key;
  }

  #routeFor(how: { url?: string } | { dial: string }): Route {
    if ("dial" in how) return { dial: how.dial };
    if (how.url !== undefined) return { url: how.url };
    if (this.#hub) return { hubs: [...this.#hub.urls] };
    throw new FarhandError(
      "invalid_input",
      "Workers have no way to reach this source. Give it `listen` or `hub`, or pair with `dial`.",
    );
  }

  readonly #accept: Accept = (stream, trust) => {
    this.#links.admit(stream).then(trust, (error: unknown) => this.#links.logFailure(error));
  };

  /** Starts sweeping on first need, so that an endpoint that only pairs holds no timer. */
  #watch(): void {
    const { signal } = this.#closing;
    signal.throwIfAborted();
    if (this.#watchingSince !== undefined) return;
    this.#watchingSince = this.#context.clock.now();
    const sweepForEver = async () => {
      for (;;) {
        await sleep(this.#context.clock, this.#context.timings.heartbeatMs, signal);
        await this.#sweepOrLog();
      }
    };
    sweepForEver().catch(() => {}); // Only closing ends it.
  }

  /** If the store is unavailable, the links stay as they are. */
  #sweepOrLog(): Promise<void> {
    return this.#sweep().catch((error: unknown) => {
      this.#context.logger.warn("Could not read the pairings.", { error: messageOf(error) });
    });
  }

  /** Brings links, waiters and diallers into line with the store. */
  #sweep(): Promise<void> {
    return this.#changes.run(async () => {
      // Whatever comes after this point may be newer than the list, and is not judged by it.
      const admissions = [...this.#admissions.values()];
      const { awaited } = this.#links;
      const pairings = await this.#pairings.list();
      if (this.#closing.signal.aborted) return;

      const gone = (name: string, id: string) =>
        !pairings.has(name) || (pairings.get(name)?.id ?? id) !== id;
      for (const admission of admissions) {
        if (gone(admission.name, admission.pairingId)) admission.dismiss();
      }
      for (const name of awaited) if (!pairings.has(name)) this.#links.giveUpOn(name);
      this.#links.stopDialling(gone);
      for (const [name, pairing] of pairings) {
        if (pairing && this.#dialling) this.#links.keepDialling(name, pairing);
      }

      await this.#announcements.refresh();
      for (const admission of this.#admissions.values()) this.#sendFleet(admission);
      const isLinked = (name: string) => this.#admissions.has(name);
      const upSince = this.#watchingSince ?? Infinity;
      await sweepMembers(this.#pairings, pairings, { isLinked, upSince }, this.#context);
    });
  }

  #sendFleet(admission: Admission): void {
    const sources = this.#announcements.listFor(admission.route);
    if (sources) admission.sendFleet({ sources, ticket: this.#ticketFor?.(admission.pairingId) });
  }
}
