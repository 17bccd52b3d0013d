export { bounds as linkLimits } from "./bounds.ts";
export type { Channel, Link, Peer, Services } from "./channel.ts";
export type { TransportOptions } from "./context.ts";
export { defaultHubLimits, Hub, type HubLimits, type HubOptions } from "./hub.ts";
export type { HubAccess } from "./hub-registration.ts";
export { type JoinCode, parseJoinCode } from "./join-code.ts";
export { readKeyFile } from "./key-file.ts";
export { createMemoryPair, type MemoryPair } from "./memory-pair.ts";
export { newMemberName, parseWorkerName } from "./names.ts";
export type { Route } from "./pairings.ts";
export { probeSource } from "./probes.ts";
export { type PairOptions, SourceEndpoint, type SourceEndpointOptions } from "./source-endpoint.ts";
export { defaultTimings, type Timings } from "./timings.ts";
export type { ListenAddress } from "./listener.ts";
export {
  WorkerEndpoint,
  type WorkerEndpointOptions,
  type WorkerStatus,
} from "./worker-endpoint.ts";
