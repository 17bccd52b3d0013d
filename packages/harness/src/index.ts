export { type FaultyLink, type FaultyLinkOptions, startFaultyLink } from "./faulty-link.ts";
export { HubRelayHarness, type HubRelayOptions } from "./hub-relay-harness.ts";
export type { ListedModel } from "./loopback-copilot.ts";
export {
  type GitHubRequest,
  LoopbackGitHub,
  type LoopbackGitHubOptions,
} from "./loopback-github.ts";
export { agentFor, offlineEnvironment, type Pair, type PairOptions, startPair } from "./pair.ts";
export {
  type ModelReply,
  type ModelRequest,
  type ModelScript,
  type ScriptedModel,
  startScriptedModel,
} from "./scripted-model.ts";
export { ScriptedSdk } from "./scripted-sdk.ts";
