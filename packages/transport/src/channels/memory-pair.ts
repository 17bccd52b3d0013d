import { FarhandError } from "@farhand/core";
import { whenAborted } from "@farhand/core/support";
import type { Peer, Services } from "./channel.ts";
import { createContext, type TransportOptions } from "../context.ts";
import { MemoryStream } from "./memory-stream.ts";
import { ClientLink, serveChannels } from "./multiplexer.ts";
import { PeerSlot } from "../source/peer-slot.ts";
import { redial } from "../connection/redial.ts";

export interface MemoryPair extends AsyncDisposable {
  readonly peer: Peer;
  /** Drops the link, as a network would. It comes back by itself. */
  cut(): void;
  close(): Promise<void>;
}

/**
 * A source and a worker in one process, linked from the start. Channels, frames, compression and
 * flow control are the real ones; there is no socket, and so no pairing, TLS or heartbeat.
 */
export function createMemoryPair(
  services: Services,
  options: TransportOptions & { name?: string } = {},
): MemoryPair {
  const context = createContext(options);
  const closing = new AbortController();
  const peer = new PeerSlot(options.name ?? "memory", async () => closing.signal.throwIfAborted());

  const running = redial(context, closing.signal, async () => {
    const [near, far] = MemoryStream.pair();
    serveChannels(far, far, services, context);
    peer.attach(new ClientLink(near, near, context));
    await whenAborted(far.lost);
    near.destroy();
    return true;
  });

  const cut = () => peer.link?.close();
  const close = () => {
    closing.abort(new FarhandError("closed", "The memory pair is closed."));
    peer.rejectWaiters(closing.signal.reason);
    cut();
    return running;
  };
  return { peer, cut, close, [Symbol.asyncDispose]: close };
}
