export { type CommandLine, pasteable } from "./advice.ts";
export type { ChatSnapshot, ChatView } from "./chat-view.ts";
export { type ClientOptions, FarhandClient } from "./farhand-client.ts";
export type { Fetch } from "./http.ts";
export type { Connection } from "./live-stream.ts";
export type { Live, Snapshot } from "./live-view.ts";
export type { CommandOptions } from "./operation-methods.ts";
export type { ChatListView, WorkersView, WorkspaceView } from "./source-views.ts";
