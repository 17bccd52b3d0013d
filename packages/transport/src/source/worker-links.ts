import { type FarhandError, hasCode, messageOf } from "@farhand/core";
import { errorFields, onAbort, whenAborted } from "@farhand/core/support";
import type { ByteStream } from "../connection/byte-stream.ts";
import type { Link, Peer } from "../channels/channel.ts";
import { redial } from "../connection/redial.ts";
import { dial } from "../connection/websocket.ts";
import { notPaired, type Pairing } from "../pairing/pairings.ts";
import { PeerSlot } from "./peer-slot.ts";
import { repeatFilter } from "../repeat-filter.ts";
import { type Admission, admitWorker, type SourceSide } from "./source-handshake.ts";

interface Hooks {
  /** Called as each wait for a worker begins. It may throw to end the wait. */
  onWait(): void;
  /** Called before anybody else has the link. */
  onAdmit(admission: Admission): void;
}

/** A source's links, by worker, and those who wait for one. It keeps nothing for any other name. */
export class WorkerLinks {
  readonly #side: SourceSide;
  readonly #closing: AbortSignal;
  readonly #hooks: Hooks;
  readonly #mayLog: (message: string) => boolean;
  readonly #slots = new Map<string, PeerSlot>();
  readonly #streams = new Set<ByteStream>();
  /** The loops that dial the workers which listen, by pairing id. */
  readonly #diallers = new Map<string, { name: string; stop: AbortController }>();
  readonly #listeners = new Set<(name: string, link: Link) => void>();

  constructor(side: SourceSide, closing: AbortSignal, hooks: Hooks) {
    this.#side = side;
    this.#closing = closing;
    this.#hooks = hooks;
    this.#mayLog = repeatFilter(side.context.clock);
  }

  /** The names that somebody waits for. */
  get awaited(): string[] {
    return [...this.#slots.values()].flatMap((slot) => (slot.awaited ? slot.name : []));
  }

  peer(name: string): Peer {
    const slots = this.#slots;
    return {
      name,
      get link() {
        return slots.get(name)?.link;
      },
      connected: async (signal, onMismatch) => {
        const { mismatches } = this.#side;
        const tell = () => {
          const detail = mismatches.get(name);
          if (detail && !slots.get(name)?.link) onMismatch?.(detail);
        };
        using _watch = onMismatch && mismatches.watch(tell);
        tell();
        return await this.#slot(name)
          .connected(signal)
          .finally(() => this.#dropIfUnused(name));
      },
    };
  }

  onLink(listener: (name: string, link: Link) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Every byte stream comes through here, however it was obtained. */
  async admit(stream: ByteStream, expected?: string): Promise<Link> {
    const { admissions, mismatches, context } = this.#side;
    const { logger } = context;
    this.#streams.add(stream);
    onAbort(stream.lost, () => this.#streams.delete(stream));
    const admission = await admitWorker(stream, this.#side, expected).finally(
      onAbort(this.#closing, () => stream.destroy()),
    );
    const { name, link } = admission;
    if (this.#closing.aborted) link.close();
    link.closed.throwIfAborted();

    admissions.set(name, admission);
    mismatches.forget(name);
    this.#hooks.onAdmit(admission);
    onAbort(link.closed, () => {
      if (admissions.get(name) === admission) admissions.delete(name);
      this.#dropIfUnused(name);
      logger.info("A worker's link ended.", { worker: name, ...errorFields(link.closed.reason) });
    });
    this.#slot(name).attach(link);
    logger.info("A worker is online.", { worker: name });
    for (const listener of this.#listeners) {
      try {
        listener(name, link);
      } catch (error) {
        logger.error("A link listener failed.", { worker: name, ...errorFields(error) });
      }
    }
    return link;
  }

  /** Does nothing for a pairing that is being dialled already, or whose worker dials. */
  keepDialling(name: string, { id, route }: Pairing): void {
    if (!("dial" in route) || this.#diallers.has(id)) return;
    const { context } = this.#side;
    const stop = new AbortController();
    this.#diallers.set(id, { name, stop });
    void redial(context, stop.signal, async () => {
      try {
        const stream = await dial(route.dial, context, stop.signal);
        await whenAborted((await this.admit(stream, name)).closed);
        return true;
      } catch (error) {
        this.logFailure(error);
        return false;
      }
    });
  }

  stopDialling(which: (name: string, id: string) => boolean): void {
    for (const [id, { name, stop }] of this.#diallers) {
      if (which(name, id) && this.#diallers.delete(id)) stop.abort();
    }
  }

  logFailure(error: unknown): void {
    const isWorthWarning =
      !hasCode(error, "link_down", "protocol") && this.#mayLog(messageOf(error));
    this.#side.context.logger[isWorthWarning ? "warn" : "debug"](
      "A worker could not link.",
      errorFields(error),
    );
  }

  /** Ends the waits for a worker that is not paired. */
  giveUpOn(name: string): void {
    this.#side.mismatches.forget(name);
    this.#slots.get(name)?.rejectWaiters(notPaired(name));
  }

  /** Call it once `closing` has aborted. */
  async close(reason: FarhandError): Promise<void> {
    this.stopDialling(() => true);
    for (const slot of this.#slots.values()) slot.rejectWaiters(reason);
    for (const { link } of this.#side.admissions.values()) link.close();
    // What is left is in a handshake, which ends at once, or is being told why it was refused.
    await Promise.all([...this.#streams].map((stream) => whenAborted(stream.lost)));
  }

  #slot(name: string): PeerSlot {
    const slot =
      this.#slots.get(name) ??
      new PeerSlot(name, async () => {
        this.#hooks.onWait();
        // If the store is away, the wait goes on, and a later sweep decides.
        if (!(await this.#side.pairings.has(name).catch(() => true)))
          throw await this.#side.pairings.unknown(name);
      });
    this.#slots.set(name, slot);
    return slot;
  }

  #dropIfUnused(name: string): void {
    const slot = this.#slots.get(name);
    if (!slot?.link && !slot?.awaited) this.#slots.delete(name);
  }
}
