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

export interface DiallerHooks {
  /** Serves the stream to its end. Says whether it became a link. */
  serve(stream: ByteStream, claims: LinkClaims): Promise<boolean>;
  failed(error: FarhandError): void;
}

/**
 * Keeps a worker that dials linked, once, to every source that it knows of. Each of those has a
 * loop of its own. One more loop dials the join code's address, which may lead to any of them, or
 * to one that the worker has not heard of yet. Returns the function to call when the keyring's
 * list of sources has changed.
 */
export function dialSources(
  keyring: Keyring,
  context: Context,
  stopping: AbortSignal,
  hooks: DiallerHooks,
): () => void {
  /** The sources that have proved themselves on a connection which is still open. */
  const claimed = new Set<string>();
  const loops = new Map<string, AbortController>();
  const changed = new Wakeup();
  /** The source that the join code's address last led to. */
  let joinCodeSource = "";

  function update(): void {
    const ids = new Set(keyring.fleet.sources.map(({ id }) => id));
    for (const [id, loop] of loops) {
      if (!ids.has(id) && loops.delete(id)) loop.abort();
    }
    for (const id of ids) {
      if (loops.has(id)) continue;
      const loop = new AbortController();
      loops.set(id, loop);
      const wanted = () => !claimed.has(id) && targetsOf(id).length > 0;
      void keepDialling(AbortSignal.any([stopping, loop.signal]), id, wanted);
    }
    changed.wake();
  }

  function keepDialling(signal: AbortSignal, id: string | undefined, wanted: () => boolean) {
    let lastGood = "";
    return redial(context, signal, async () => {
      const wasIdle = !wanted();
      while (!wanted() && !signal.aborted) await changed.wait(signal).catch(() => {});
      if (wasIdle) return true;

      const targets = targetsOf(id);
      targets.sort((a, b) => Number(b.url === lastGood) - Number(a.url === lastGood));
      let failure: FarhandError | undefined;
      for (const { url, purpose } of targets) {
        if (signal.aborted || !wanted()) return false;
        try {
          const stream = await dial(url, context, signal, purpose);
          if (!(await hooks.serve(stream, claimsOf(stream, id === undefined)))) continue;
          lastGood = url;
          return true;
        } catch (error) {
          failure ??= asLinkError(error);
        }
      }
      // Only the join code's loop reports, so that the worker's status does not flap between failures.
      if (failure && id === undefined) hooks.failed(failure);
      return false;
    });
  }

  /** The ways to a source, or those of the join code. The kind that it was paired with is first. */
  function targetsOf(id: string | undefined): { url: string; purpose?: string }[] {
    const { current, fleet } = keyring;
    const address = id === undefined ? current : fleet.sources.find((known) => known.id === id);
    const direct = address?.url ? [{ url: address.url }] : [];
    const ticket = fleet.ticket ?? current.ticket;
    const hubs = ticket ? (address?.hubs ?? []) : [];
    const relayed = hubs.map((url) => ({ url, purpose: purposes.call(ticket ?? "", id) }));
    return current.hubs ? [...relayed, ...direct] : [...direct, ...relayed];
  }

  function claimsOf(stream: ByteStream, viaJoinCode: boolean): LinkClaims {
    return {
      isFree: (source) => {
        if (viaJoinCode) joinCodeSource = source;
        return !claimed.has(source);
      },
      take: (source) => {
        if (claimed.has(source)) return false;
        claimed.add(source);
        onAbort(stream.lost, () => {
          claimed.delete(source);
          changed.wake();
        });
        return true;
      },
    };
  }

  const anyMissing = () =>
    claimed.size === 0 || keyring.fleet.sources.some(({ id }) => !claimed.has(id));
  void keepDialling(stopping, undefined, () => anyMissing() && !claimed.has(joinCodeSource));
  update();
  return update;
}
