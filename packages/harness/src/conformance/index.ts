export { type ChatClientSubject, DrivenChat, type OpenChatClient } from "./chat-client-fixture.ts";
export { describeChatClient } from "./chat-client-suite.ts";
export type { OpenStore } from "./store-fixture.ts";
export { describeStore } from "./store-suite.ts";
