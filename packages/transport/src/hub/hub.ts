import { randomBytes } from "node:crypto";
import { FarhandError, hasCode, messageOf } from "@farhand/core";
import { onAbort } from "@farhand/core/support";
import { bounds } from "../bounds.ts";
import { type Context, createContext, type TransportOptions } from "../context.ts";
import { watchSilence } from "../connection/heartbeat.ts";
import { checkToken, readRegistration, readTicket, registrationSchema } from "./hub-credentials.ts";
import { callSchema, type HubRefusal } from "./hub-protocol.ts";
import {
  type Accept,
  listenGated,
  type ListenAddress,
  type Listener,
} from "../connection/listener.ts";
import { readPreamble, writeHubLine } from "../connection/preamble.ts";
import { splice } from "./splice.ts";
import type { WebSocketStream } from "../connection/websocket.ts";

export const defaultHubLimits = {
  /** Sources of all fleets together. */
  sources: 1024,
  sourcesPerFleet: 2 * bounds.sources,
  linksPerSource: 10_000,
  /** Calls with one ticket to one source, in which the worker has not yet proved its key. */
  callsPerTicket: 16,
};
export type HubLimits = typeof defaultHubLimits;

export interface HubOptions extends TransportOptions {
  listen: ListenAddress;
  /** Whoever holds one may register a source. Give two while one replaces the other. */
  tokens: readonly string[];
  /** In PEM. Without it, the hub speaks plain `ws://`. */
  tls?: { cert: string | Buffer; key: string | Buffer };
  limits?: Partial<HubLimits>;
}

interface RegisteredSource {
  stream: WebSocketStream;
  links: number;
  /** By pairing id. */
  unproved: Map<string, number>;
}

interface Call {
  source: RegisteredSource;
  worker: WebSocketStream;
  answered: boolean;
  settle(): void;
}

const newId = () => randomBytes(16).toString("base64url");

/** A relay that sources and workers both dial. It passes their ciphertext on, and keeps nothing. */
export class Hub implements AsyncDisposable {
  readonly #context: Context;
  readonly #tokens: readonly string[];
  readonly #limits: HubLimits;
  readonly #fleets = new Map<string, Map<string, RegisteredSource>>();
  /** Those whose worker has not yet proved its key. */
  readonly #calls = new Map<string, Call>();
  #listener: Listener | undefined;
  #warnedAt = -Infinity;

  private constructor(options: HubOptions) {
    if (options.tokens.length === 0) checkToken("");
    for (const token of options.tokens) checkToken(token);
    this.#context = createContext(options);
    this.#tokens = options.tokens;
    this.#limits = { ...defaultHubLimits, ...options.limits };
  }

  static async start(options: HubOptions): Promise<Hub> {
    const hub = new Hub(options);
    const settings = { ...options.listen, tls: options.tls, unsentBytes: bounds.relayedBytes };
    hub.#listener = await listenGated(settings, hub.#context, (purpose) => hub.#admit(purpose));
    return hub;
  }

  get url(): string {
    return this.#listener?.url ?? "";
  }

  /** Cuts every link. Both sides dial again. */
  async close(): Promise<void> {
    await this.#listener?.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #admit(purpose: string): Accept | HubRefusal {
    const [scheme, verb, credential = "", source] = purpose.split(" ");
    if (scheme !== "Farhand") return "not_admitted";
    if (verb === "call") return this.#call(credential, source);
    if (verb === "answer") return this.#answer(credential);
    if (verb !== "register") return "not_admitted";
    return (stream, trust) => {
      this.#serveSource(stream, trust).catch((error: unknown) => {
        if (!hasCode(error, "link_down")) this.#warn(messageOf(error));
        stream.destroySoon(this.#context);
      });
    };
  }

  async #serveSource(stream: WebSocketStream, trust: () => void): Promise<void> {
    const stopTimer = stream.limitHandshake(this.#context);
    const challenge = newId();
    writeHubLine(stream, { challenge });
    const registration = await readPreamble(stream, registrationSchema, "source", "hub");
    stream.lost.throwIfAborted();
    const fleet = readRegistration(this.#tokens, registration, challenge);
    if (fleet === undefined) {
      writeHubLine(stream, { refused: "not_admitted" });
      throw new FarhandError("unauthorized", "A source has the wrong token.");
    }
    const source = this.#register(fleet, registration.source, stream);
    writeHubLine(stream, source ? {} : { refused: "over_limit" });
    if (!source) return stream.destroySoon(this.#context);
    stopTimer();
    trust();
    watchSilence(stream, this.#context, () => stream.ping());

    for (;;) {
      const { call: id, missed } = await readPreamble(stream, callSchema, "source", "hub");
      const call = this.#calls.get(id);
      if (call?.source !== source) continue;
      if (missed) call.worker.destroy();
      else call.settle();
    }
  }

  /** Replaces a source of the same name. That is usually the caller's own connection from before a cut. */
  #register(fleet: string, name: string, stream: WebSocketStream): RegisteredSource | undefined {
    const { logger } = this.#context;
    this.#fleets.get(fleet)?.get(name)?.stream.destroy();
    const sources = this.#fleets.get(fleet) ?? new Map<string, RegisteredSource>();
    const all = this.#fleets.values().reduce((sum, { size }) => sum + size, 0);
    if (this.#atLimit("sources", all) || this.#atLimit("sourcesPerFleet", sources.size)) return;

    const source = { stream, links: 0, unproved: new Map<string, number>() };
    this.#fleets.set(fleet, sources.set(name, source));
    logger.info("A source is online.", { fleet, source: name });
    onAbort(stream.lost, () => {
      sources.delete(name);
      if (sources.size === 0) this.#fleets.delete(fleet);
      logger.info("A source is offline.", { fleet, source: name });
    });
    return source;
  }

  #call(ticket: string, wanted: string | undefined): Accept | HubRefusal {
    const { fleet, pairingId } = readTicket(this.#tokens, ticket) ?? {};
    if (fleet === undefined || pairingId === undefined) return "not_admitted";
    const sources = this.#fleets.get(fleet);
    // The latest to register is the least likely to have died unnoticed.
    const source = wanted ? sources?.get(wanted) : [...(sources?.values() ?? [])].at(-1);
    if (!source) return "no_source";
    const { unproved } = source;
    const calls = () => unproved.get(pairingId) ?? 0;
    if (this.#atLimit("linksPerSource", source.links) || this.#atLimit("callsPerTicket", calls())) {
      return "over_limit";
    }

    return (worker, trust) => {
      trust();
      const id = newId();
      const stopTimer = worker.limitHandshake(this.#context);
      const settle = () => {
        if (!this.#calls.delete(id)) return;
        stopTimer();
        if (calls() > 1) unproved.set(pairingId, calls() - 1);
        else unproved.delete(pairingId);
      };
      this.#calls.set(id, { source, worker, answered: false, settle });
      unproved.set(pairingId, calls() + 1);
      source.links++;
      // A source that is gone answers no more calls, and its links go with it.
      const unwatch = onAbort(source.stream.lost, () => worker.destroy());
      onAbort(worker.lost, () => {
        unwatch();
        settle();
        source.links--;
      });
      writeHubLine(source.stream, { call: id });
      if (source.stream.writableNeedDrain) source.stream.destroy();
    };
  }

  /** Only the source was told the call's id, so knowing it is proof enough. */
  #answer(id: string): Accept | HubRefusal {
    const call = this.#calls.get(id);
    if (!call || call.answered) return "no_call";
    call.answered = true;
    return (source, trust) => {
      trust();
      splice(call.worker, source, this.#context);
    };
  }

  #atLimit(limit: keyof HubLimits, count: number): boolean {
    if (count < this.#limits[limit]) return false;
    this.#warn(`The limit ${limit}, ${this.#limits[limit]}, is reached.`);
    return true;
  }

  /** Strangers can cause these, so at most one a second is logged. */
  #warn(reason: string): void {
    const { clock, logger } = this.#context;
    if (clock.now() - this.#warnedAt < 1000) return;
    this.#warnedAt = clock.now();
    logger.warn("Refused a caller.", { reason });
  }
}
