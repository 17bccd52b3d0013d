export {
  type ChatClientSubject,
  describeChatClient,
  type OpenChatClient,
} from "./chat-client-suite.ts";
export { describeStore, type OpenStore } from "./store-suite.ts";
export { DrivenChat } from "./chat-client-fixture.ts";
