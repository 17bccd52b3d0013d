export * from "./chat-client-suite.ts";
export * from "./store-suite.ts";
