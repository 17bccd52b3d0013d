import type { FarhandError } from "@farhand/core";
import { Wakeup } from "@farhand/core/support";
import type { ByteStream } from "./byte-stream.ts";
import type { Context } from "./context.ts";
import { asLinkError, onAbort } from "./failure.ts";
import { purposes } from "./hub-protocol.ts";
import type { Keyring } from "./keyring.ts";
import { redial } from "./redial.ts";
import { dial } from "./websocket.ts";
import type { Seats } from "./worker-handshake.ts";

interface Target {
  url: string;
  purpose?: string;
}

export interface DiallerHooks {
  /** Serves the stream to its end. Says whether it became a link. */
  serve(stream: ByteStream, seats: Seats): Promise<boolean>;
  failed(error: FarhandError): void;
}

/**
 * Keeps a worker that dials linked, once, to every source that it knows of. Each of those has a
 * loop of its own. One more loop dials the join code's address, which may lead to any of them, or
 * to one that the worker has not heard of yet.
 */
export class SourceDialler {
  readonly #keyring: Keyring;
  readonly #context: Context;
  readonly #signal: AbortSignal;
  readonly #hooks: DiallerHooks;
  /** The sources that have proved themselves on a connection which is still open. */
  readonly #seated = new Set<string>();
  readonly #loops = new Map<string, AbortController>();
  readonly #changed = new Wakeup();
  /** Where the join code's address last led. */
  #home = "";

  constructor(keyring: Keyring, context: Context, signal: AbortSignal, hooks: DiallerHooks) {
    this.#keyring = keyring;
    this.#context = context;
    this.#signal = signal;
    this.#hooks = hooks;
    const anyMissing = () =>
      this.#seated.size === 0 || keyring.fleet.sources.some(({ id }) => !this.#seated.has(id));
    void this.#keepDialling(signal, undefined, () => anyMissing() && !this.#seated.has(this.#home));
    this.update();
  }

  /** Follows the keyring's list of sources. */
  update(): void {
    const ids = new Set(this.#keyring.fleet.sources.map(({ id }) => id));
    for (const [id, loop] of this.#loops) {
      if (!ids.has(id) && this.#loops.delete(id)) loop.abort();
    }
    for (const id of ids) {
      if (this.#loops.has(id)) continue;
      const loop = new AbortController();
      this.#loops.set(id, loop);
      const wanted = () => !this.#seated.has(id) && this.#targets(id).length > 0;
      void this.#keepDialling(AbortSignal.any([this.#signal, loop.signal]), id, wanted);
    }
    this.#changed.wake();
  }

  #keepDialling(signal: AbortSignal, id: string | undefined, wanted: () => boolean) {
    let lastGood = "";
    return redial(this.#context, signal, async () => {
      const rested = !wanted();
      while (!wanted() && !signal.aborted) await this.#changed.wait(signal).catch(() => {});
      if (rested) return true;

      const targets = this.#targets(id);
      targets.sort((a, b) => Number(b.url === lastGood) - Number(a.url === lastGood));
      let failure: FarhandError | undefined;
      for (const { url, purpose } of targets) {
        if (signal.aborted || !wanted()) return false;
        try {
          const stream = await dial(url, this.#context, signal, purpose);
          if (!(await this.#hooks.serve(stream, this.#seats(stream, id === undefined)))) continue;
          lastGood = url;
          return true;
        } catch (error) {
          failure ??= asLinkError(error);
        }
      }
      // With one voice for them all, the worker's status does not flap between the failures.
      if (failure && id === undefined) this.#hooks.failed(failure);
      return false;
    });
  }

  /** The ways to a source, or those of the join code. The kind that it was paired with is first. */
  #targets(id: string | undefined): Target[] {
    const { current, fleet } = this.#keyring;
    const address = id === undefined ? current : fleet.sources.find((known) => known.id === id);
    const direct = address?.url ? [{ url: address.url }] : [];
    const ticket = fleet.ticket ?? current.ticket;
    const hubs = ticket ? (address?.hubs ?? []) : [];
    const relayed = hubs.map((url) => ({ url, purpose: purposes.call(ticket ?? "", id) }));
    return current.hubs ? [...relayed, ...direct] : [...direct, ...relayed];
  }

  #seats(stream: ByteStream, viaHome: boolean): Seats {
    return {
      isFree: (source) => {
        if (viaHome) this.#home = source;
        return !this.#seated.has(source);
      },
      take: (source) => {
        if (this.#seated.has(source)) return false;
        this.#seated.add(source);
        onAbort(stream.lost, () => {
          this.#seated.delete(source);
          this.#changed.wake();
        });
        return true;
      },
    };
  }
}
