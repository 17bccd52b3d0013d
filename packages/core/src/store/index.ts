// The `Store` seam in full, and the rules that every store shares.

export { planCommit, prepareCommit, type PreparedCommit } from "./commit-plan.ts";
export {
  type FileChange,
  fileChangeSchema,
  type FileEntry,
  isSourcePath,
  sourceDirectory,
} from "./file-change.ts";
export { checkRead, chunkBytes, ChunkEdit, fileNotFound, FileRead } from "./file-chunks.ts";
export * from "./file-plan.ts";
export { retryWhileUnavailable } from "./store-outage.ts";
export * from "./store-pages.ts";
export * from "./store-rules.ts";
export * from "./store.ts";
export { eventsAfter, readEvent } from "./stored-events.ts";
export { readStoredFiles } from "./stored-files.ts";
