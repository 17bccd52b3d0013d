export { eventKinds } from "./event-kinds.ts";
export { StreamAdapter } from "./stream-adapter.ts";
