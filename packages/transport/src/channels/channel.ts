/**
 * Whole messages, in order, in both directions. Iterate it once to receive; leaving the loop
 * closes it.
 *
 * The iterator first yields what has arrived. It then ends if either side closed the channel, and
 * otherwise throws: `link_down` for a cut, `protocol` for a bad frame, `limit_exceeded` for an
 * oversize message, `unsupported` for an unknown service.
 */
export interface Channel extends AsyncIterable<Uint8Array>, AsyncDisposable {
  /**
   * Queues a copy of the message at once, and resolves when there is room for more. Never rejects:
   * on a dead channel it resolves, and the iterator tells why.
   */
  send(message: Uint8Array): Promise<void>;
  /** Delivers what was sent, drops what was not yet read here, and ends both iterators. */
  close(): void;
  /** Aborts when nothing more can be sent. Messages that arrived earlier may still be unread. */
  readonly closed: AbortSignal;
}

/** One connection to a worker, as the source sees it. A reconnection is a new link. */
export interface Link {
  /** Returns at once and never throws: a failure shows in the channel's iterator. */
  open(service: string): Channel;
  readonly closed: AbortSignal;
  /** Cuts the link, with whatever is in flight. The dialling side then reconnects. */
  close(): void;
}

/** What a worker offers. A channel is closed when its handler settles; a rejection is logged. */
export type Services = Record<string, (channel: Channel) => Promise<void>>;

/** A worker by name, across all of its links. */
export interface Peer {
  readonly name: string;
  readonly link: Link | undefined;
  /**
   * Waits through reconnections. Rejects with `not_found` if the name is not, or no longer, paired.
   * If the worker is kept out by its version, `onMismatch` is told which side to upgrade.
   */
  connected(signal?: AbortSignal, onMismatch?: (detail: string) => void): Promise<Link>;
}
