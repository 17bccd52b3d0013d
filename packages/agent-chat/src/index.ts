export type { AgentChat } from "./agent-chat.ts";
export type { NewAttachment } from "./log/attachments.ts";
export type { ImportOptions } from "./log/export.ts";
export type { ChatSettings, SendOptions } from "./config/options.ts";
export { Chats, type ChatsOptions } from "./chats.ts";
export type { NewChat } from "./config/new-chat.ts";
export type { OtherSources, Owner } from "./ownership/other-sources.ts";
export type { Turn } from "./turn/turn.ts";
export type { ApprovalHandler, QuestionHandler } from "./turn/user-handlers.ts";
