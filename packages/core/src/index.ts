// For programs whose `lib` is older, and that lack the types of Node, such as those for browsers.
/// <reference lib="esnext.disposable" preserve="true" />

export * from "./api/index.ts";
export * from "./backend/index.ts";
export * from "./chat/index.ts";
export * from "./definition/index.ts";
export * from "./store/index.ts";
export * from "./support/index.ts";
export * from "./workdirs/index.ts";
