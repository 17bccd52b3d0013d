export interface Timings {
  /** How often each side sends a ping, and the source looks for changes to the pairings. */
  heartbeatMs: number;
  /** A link that receives no byte for this long is cut, at most one heartbeat later. */
  silenceMs: number;
  /** The time to open a WebSocket, and again the time to secure it. */
  handshakeMs: number;
  /** When a second process calls with the key of one that is linked, how long that one has to answer. */
  rivalMs: number;
  /** The pause before the first retry. It doubles, with jitter, up to `retryMaxMs`. */
  retryFirstMs: number;
  retryMaxMs: number;
  /** How long a join code is good for. */
  codeLifetimeMs: number;
  /** How long a closed channel waits for a peer that takes none of what is left to deliver. */
  lingerMs: number;
  /** How long a refused worker has to read the reason and hang up. */
  goodbyeMs: number;
  /** How often a source notes in the store that it, and each pool member it has, is alive. */
  presenceMs: number;
  /** A source that has not noted that for this long is dropped from what workers dial. */
  sourceGoneMs: number;
  /** A pool's member that no source has seen for this long is forgotten. */
  memberGoneMs: number;
}

export const defaultTimings: Readonly<Timings> = {
  heartbeatMs: 2_500,
  silenceMs: 10_000,
  handshakeMs: 10_000,
  rivalMs: 2_000,
  retryFirstMs: 50,
  retryMaxMs: 3_000,
  codeLifetimeMs: 15 * 60_000,
  lingerMs: 60_000,
  goodbyeMs: 1_000,
  presenceMs: 5 * 60_000,
  sourceGoneMs: 3_600_000,
  memberGoneMs: 24 * 3_600_000,
};
