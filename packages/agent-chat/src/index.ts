export type { AgentChat, ChatSettings, SendOptions } from "./agent-chat.ts";
export { Chats, type ChatsOptions, type NewChat } from "./chats.ts";
export type { ApprovalHandler } from "./running-turn.ts";
export type { Turn } from "./turn.ts";
