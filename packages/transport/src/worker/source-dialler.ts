import type { FarhandError } from "@farhand/core";
import { onAbort, Wakeup } from "@farhand/core/support";
import type { ByteStream } from "../connection/byte-stream.ts";
import type { Context } from "../context.ts";
import { asLinkError } from "../failure.ts";
import { purposes } from "../hub/hub-protocol.ts";
import type { Keyring } from "./keyring.ts";
import { redial } from "../connection/redial.ts";
import { dial } from "../connection/websocket.ts";
import type { LinkClaims } from "./worker-handshake.ts";

interface Target {
  url: string;
  purpose?: string;
}

export interface DiallerHooks {
  /** Serves the stream to its end. Says whether it became a link. */
  serve(stream: ByteStream, claims: LinkClaims): Promise<boolean>;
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
  readonly #claimed = new Set<string>();
  readonly #loops = new Map<string, AbortController>();
  readonly #changed = new Wakeup();
  /** The source that the join code's address last led to. */
  #joinCodeSource = "";

  constructor(keyring: Keyring, context: Context, signal: AbortSignal, hooks: DiallerHooks) {
    this.#keyring = keyring;
    this.#context = context;
    this.#signal = signal;
    this.#hooks = hooks;
    const anyMissing = () =>
      this.#claimed.size === 0 || keyring.fleet.sources.some(({ id }) => !this.#claimed.has(id));
    void this.#keepDialling(
      signal,
      undefined,
      () => anyMissing() && !this.#claimed.has(this.#joinCodeSource),
    );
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
      const wanted = () => !this.#claimed.has(id) && this.#targets(id).length > 0;
      void this.#keepDialling(AbortSignal.any([this.#signal, loop.signal]), id, wanted);
    }
    this.#changed.wake();
  }

  #keepDialling(signal: AbortSignal, id: string | undefined, wanted: () => boolean) {
    let lastGood = "";
    return redial(this.#context, signal, async () => {
      const wasIdle = !wanted();
      while (!wanted() && !signal.aborted) await this.#changed.wait(signal).catch(() => {});
      if (wasIdle) return true;

      const targets = this.#targets(id);
      targets.sort((a, b) => Number(b.url === lastGood) - Number(a.url === lastGood));
      let failure: FarhandError | undefined;
      for (const { url, purpose } of targets) {
        if (signal.aborted || !wanted()) return false;
        try {
          const stream = await dial(url, this.#context, signal, purpose);
          if (!(await this.#hooks.serve(stream, this.#claims(stream, id === undefined)))) continue;
          lastGood = url;
          return true;
        } catch (error) {
          failure ??= asLinkError(error);
        }
      }
      // Only the join code's loop reports, so that the worker's status does not flap between failures.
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

  #claims(stream: ByteStream, viaJoinCode: boolean): LinkClaims {
    return {
      isFree: (source) => {
        if (viaJoinCode) this.#joinCodeSource = source;
        return !this.#claimed.has(source);
      },
      take: (source) => {
        if (this.#claimed.has(source)) return false;
        this.#claimed.add(source);
        onAbort(stream.lost, () => {
          this.#claimed.delete(source);
          this.#changed.wake();
        });
        return true;
      },
    };
  }
}
