export * from "./changes.ts";
export * from "./chat-diff.ts";
export * from "./diff-gaps.ts";
export * from "./left-behind.ts";
export * from "./save-words.ts";
export * from "./workdirs.ts";
