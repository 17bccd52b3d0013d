import { setMaxListeners } from "node:events";
import { Duplex } from "node:stream";
import { FarhandError } from "@farhand/core";
import type { Context } from "../context.ts";
import { asLinkError } from "../failure.ts";

/**
 * All that the upper layers need from a way to reach the peer: ordered bytes, neither private nor
 * authenticated. A failure or a hang-up destroys it.
 *
 * A write completes at once until `bounds.unsentBytes` are queued. Node's HTTP/2 does not read
 * while a write is pending, so two sides that both waited for the network would deadlock. HTTP/2's
 * own flow control keeps an honest peer below that bound.
 */
export abstract class ByteStream extends Duplex {
  readonly #lost = new AbortController();
  /** Aborts, with a `FarhandError`, when the stream is destroyed. */
  readonly lost: AbortSignal = this.#lost.signal;
  /** Counts bytes as they come off the network, before any framing holds them back. */
  abstract readonly bytesReceived: number;

  constructor() {
    super();
    setMaxListeners(0, this.lost);
    this.on("error", () => {}); // `lost` carries it.
  }

  protected abstract hangUp(): void;

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.hangUp();
    this.#lost.abort(asLinkError(error));
    done(error);
  }

  /** Destroys the stream unless the returned function is called within the handshake's time. */
  limitHandshake({ clock, timings }: Context): () => void {
    const cancel = clock.after(timings.handshakeMs, () => {
      const message = `The other side did not finish the handshake in ${timings.handshakeMs} ms.`;
      this.destroy(new FarhandError("link_down", message));
    });
    this.lost.addEventListener("abort", cancel);
    return cancel;
  }

  /** Lets the peer read our last words and hang up, and hangs up for it if it does not. */
  destroySoon({ clock, timings }: Context): void {
    if (this.destroyed) return;
    const cancel = clock.after(timings.goodbyeMs, () => this.destroy());
    this.lost.addEventListener("abort", cancel);
  }
}
