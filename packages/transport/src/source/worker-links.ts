import { type FarhandError, hasCode, messageOf } from "@farhand/core";
import { errorFields, onAbort, whenAborted } from "@farhand/core/support";
import type { ByteStream } from "../connection/byte-stream.ts";
import type { Link, Peer } from "../channels/channel.ts";
import { notPaired } from "../pairing/pairings.ts";
import { PeerSlot } from "./peer-slot.ts";
import { RepeatFilter } from "../repeat-filter.ts";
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
  readonly #repeats: RepeatFilter;
  readonly #slots = new Map<string, PeerSlot>();
  readonly #admissions = new Map<string, Admission>();
  readonly #streams = new Set<ByteStream>();
  readonly #listeners = new Set<(name: string, link: Link) => void>();

  constructor(side: SourceSide, closing: AbortSignal, hooks: Hooks) {
    this.#side = side;
    this.#closing = closing;
    this.#hooks = hooks;
    this.#repeats = new RepeatFilter(side.context.clock);
  }

  get admissions(): ReadonlyMap<string, Admission> {
    return this.#admissions;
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
    const { logger } = this.#side.context;
    this.#streams.add(stream);
    onAbort(stream.lost, () => this.#streams.delete(stream));
    const side = { ...this.#side, admissions: this.#admissions };
    const admission = await admitWorker(stream, side, expected).finally(
      onAbort(this.#closing, () => stream.destroy()),
    );
    const { name, link } = admission;
    if (this.#closing.aborted) link.close();
    link.closed.throwIfAborted();

    this.#admissions.set(name, admission);
    this.#side.mismatches.forget(name);
    this.#hooks.onAdmit(admission);
    onAbort(link.closed, () => {
      if (this.#admissions.get(name) === admission) this.#admissions.delete(name);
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

  logFailure(error: unknown): void {
    const isWorthWarning =
      !hasCode(error, "link_down", "protocol") && this.#repeats.passes(messageOf(error));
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
    for (const slot of this.#slots.values()) slot.rejectWaiters(reason);
    for (const { link } of this.#admissions.values()) link.close();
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
