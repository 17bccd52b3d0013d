// Plumbing for Farhand's own packages: waiting, parsing and text. It knows nothing of chats.

export { allowedEnvironment, type Environment } from "./environment.ts";
export { describeIssues, errorInfoSchema, ignoring, networkReason, parseOrThrow } from "./error.ts";
export * from "./json.ts";
export { keepAliveMs } from "./limits.ts";
export { readLines } from "./lines.ts";
export { Listeners } from "./listeners.ts";
export { errorFields } from "./logger.ts";
export { isLoopback } from "./loopback.ts";
export { didYouMean, misspellingOf, nearMiss, slipOf } from "./near-miss.ts";
export { isProcessGone } from "./process.ts";
export { RecentMap } from "./recent-map.ts";
export { abbreviate, counted, megabytesOf, shorten } from "./text.ts";
export { checkFileFormat, checkFormat, parseFromPeer, upgradeHint } from "./versions.ts";
export * from "./waiting.ts";
export { withResult } from "./with-result.ts";
