export { ChatChanges, type ChatDirectory } from "./chat-changes.ts";
export { checkpointLogPath, pieceBytes, readCheckpointLog } from "./checkpoint-log.ts";
export { type EditHistory, mayEdit } from "./edit-history.ts";
