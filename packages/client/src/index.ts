export { type CommandLine, pasteable } from "./advice.ts";
export { watchAskingChild } from "./asking-child.ts";
export { diffOfCall } from "./call-diff.ts";
export { type Call, type CallView, viewOfCall } from "./call-view.ts";
export { workerOfAsk } from "./chat-fold.ts";
export { ChatSecrets, type SecretsOptions, valuesFor } from "./chat-secrets.ts";
export type { ChatSnapshot, ChatView } from "./chat-view.ts";
export { type CaptureOptions, type ClientOptions, FarhandClient } from "./farhand-client.ts";
export { followChat, type FollowedEvent, type FollowOptions } from "./follow-chat.ts";
export type { Fetch } from "./http.ts";
export { type Hunk, hunksOf } from "./hunks.ts";
export type { Connection } from "./live-stream.ts";
export type { Live, Snapshot, Subscribable } from "./live-view.ts";
export type { CommandOptions } from "./operation-methods.ts";
export { describeCounts, projectName } from "./project-view.ts";
export { resend, type ResendOptions } from "./resend.ts";
export {
  parseApply,
  parseLine,
  parseMove,
  parseSync,
  type SlashCommand,
  slashCommands,
} from "./slash-commands.ts";
export type { ChatListView, WorkersView, WorkspaceView } from "./source-views.ts";
export type { TransferOptions } from "./upload-packs.ts";
export { viewOfWorker } from "./worker-view.ts";
