export const defaultTimings = {
  /** How often each side sends a ping, and the source looks for changes to the pairings. */
  heartbeatMs: 2_500,
  /** A link that receives no byte for this long is cut, at most one heartbeat later. */
  silenceMs: 10_000,
  /** The time to open a WebSocket, and again the time to secure it. */
  handshakeMs: 10_000,
  /** When a second process calls with the key of one that is linked, how long that one has to answer. */
  rivalMs: 2_000,
  /** The pause before the first retry. It doubles, with jitter, up to `retryMaxMs`. */
  retryFirstMs: 50,
  retryMaxMs: 3_000,
  /** How long a join code is good for. */
  codeLifetimeMs: 15 * 60_000,
  /** How long a closed channel waits for a peer that takes none of what is left to deliver. */
  lingerMs: 60_000,
  /** How long a refused worker has to read the reason and hang up. */
  goodbyeMs: 1_000,
  /** How often a source notes in the store that it, and each pool member it has, is alive. */
  presenceMs: 5 * 60_000,
  /** A source that has not noted that for this long is dropped from what workers dial. */
  sourceGoneMs: 3_600_000,
  /** A pool's member that no source has seen for this long is forgotten. */
  memberGoneMs: 24 * 3_600_000,
};
export type Timings = typeof defaultTimings;
