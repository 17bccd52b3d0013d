import { operation } from "./operation.ts";

const anyBytes = "application/octet-stream";

/** The operations that bring a chat's work to its project, and back. `Operation` explains the fields. */
export const mergeOperations = {
  /** A conflict is an `outcome`, not an error. */
  apply: operation("POST /chats/:id/apply", {
    operationId: "applyChat",
    summary: "Merges a chat's changes into its project, or makes a branch of them",
    body: (s) => s.applyOptionsSchema,
    answer: (s) => s.mergedSchema,
  }),
  sync: operation("POST /chats/:id/sync", {
    operationId: "syncChat",
    summary: "Merges the project's newer edits into a chat's copy, and tells the model",
    body: (s) => s.syncOptionsSchema,
    answer: (s) => s.mergedSchema,
    passOn: "once",
  }),

  // The rest serve a caller that has the project on its own machine, and merges there.
  readResult: operation("GET /chats/:id/result", {
    summary: "Names the checkpoints and packs that hold a chat's work",
    scope: "full",
    answer: (s) => s.chatResultSchema,
  }),
  readPack: operation("GET /chats/:id/packs/:packId", {
    summary: "Reads one of a chat's packs, from an offset",
    scope: "full",
    query: (s) => s.object({ from: s.byteCount.default(0) }),
    download: anyBytes,
    arguments: ["from"],
    returns: "body",
  }),
  readCheckpoints: operation("GET /chats/:id/checkpoints", {
    summary: "Reads a chat's checkpoint log, from an offset",
    scope: "full",
    query: (s) => s.object({ from: s.byteCount.default(0) }),
    download: anyBytes,
    arguments: ["from"],
    returns: "body",
  }),
  noteApplied: operation("PUT /chats/:id/applied", {
    summary: "Records how much of a chat's work a directory or a branch has",
    body: (s) => s.appliedSchema,
  }),
};
