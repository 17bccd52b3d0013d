export { bounds as linkLimits } from "./bounds.ts";
export type { Channel, Link, Peer, Services } from "./channels/channel.ts";
export type { TransportOptions } from "./context.ts";
export { defaultHubLimits, Hub, type HubLimits, type HubOptions } from "./hub/hub.ts";
export type { HubAccess } from "./hub/hub-registration.ts";
export { type JoinCode, parseJoinCode } from "./pairing/join-code.ts";
export { readKeyFile } from "./worker/key-file.ts";
export { createMemoryPair, type MemoryPair } from "./channels/memory-pair.ts";
export { newMemberName, parseWorkerName } from "./pairing/names.ts";
export type { Route } from "./pairing/pairings.ts";
export { createSealer } from "./pairing/seal.ts";
export { probeSource } from "./probes.ts";
export {
  type PairOptions,
  SourceEndpoint,
  type SourceEndpointOptions,
} from "./source/source-endpoint.ts";
export type { Timings } from "./timings.ts";
export type { ListenAddress } from "./connection/listener.ts";
export {
  WorkerEndpoint,
  type WorkerEndpointOptions,
  type WorkerStatus,
} from "./worker/worker-endpoint.ts";
