export * from "./api.ts";
export * from "./chat-filter.ts";
export * from "./checkup.ts";
export * from "./model-choice.ts";
export * from "./workspace.ts";
