const KiB = 1024;
const MiB = 1024 * KiB;

/** Every size and count that the link bounds, apart from `limits.messageBytes`. */
export const bounds = {
  /** Connections to one listener that have not yet proved a key. */
  pendingHandshakes: 256,
  /** The different refusals of a handshake that are logged as warnings in a minute. */
  refusalsLogged: 20,
  poolMembers: 4096,
  /** The hubs that one source uses. */
  hubs: 8,
  /** The sources that one worker is told of. */
  sources: 32,
  /** What a hub queues for one direction of a link before it stops reading. */
  relayedBytes: 256 * KiB,
  preambleBytes: 1 * KiB,
  webSocketMessageBytes: 64 * KiB,
  channelsPerLink: 4096,
  /** What a channel may have in flight. */
  channelWindowBytes: 1 * MiB,
  /** The same, towards a worker that has been sent this much within two seconds. */
  wideWindowBytes: 4 * MiB,
  /** What a channel holds for its reader before it stops taking more. */
  inboxBytes: 1 * MiB,
  /** What a channel holds for the link before `send` waits. */
  outboxBytes: 256 * KiB,
  /** What all channels together may have in flight. */
  linkWindowBytes: 16 * MiB,
  /** What a byte stream queues before a write waits. It must exceed the link's window. */
  unsentBytes: 32 * MiB,
} as const;
