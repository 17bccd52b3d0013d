export {
  mcpServersOf,
  placeTools,
  sourceToolsetsOf,
  type ToolPlace,
  type Topology,
  topologyOf,
} from "./placement.ts";
export { compileTrust, type TrustCheck, withinTimeout } from "./trust-compile.ts";
export {
  checkPolicy,
  compileTrustFor,
  ruleDoubtsOf,
  ruleFaultsOf,
  toolNamesIn,
} from "./trust-faults.ts";
export { narrowTrust } from "./trust-fold.ts";
export { checkPlacement, defaultTarget, mayRunOn } from "./trust-placement.ts";
export { resolveTrust, type TrustLookup } from "./trust-resolve.ts";
export type { TrustedCall } from "./trust-schema.ts";
export { chooseWorker, isInPool, type PoolWorker } from "./pools.ts";
