export type { AgentChat } from "./agent-chat.ts";
export type { NewAttachment } from "./attachments.ts";
export type { ImportOptions } from "./chat-export.ts";
export type { ChatSettings, SendOptions } from "./chat-options.ts";
export { Chats, type ChatsOptions } from "./chats.ts";
export type { NewChat } from "./new-chat.ts";
export type { OtherSources, Owner } from "./other-sources.ts";
export type { Turn } from "./turn.ts";
export type { ApprovalHandler, QuestionHandler } from "./user-handlers.ts";
