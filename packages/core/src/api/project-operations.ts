import { operation } from "./operation.ts";

/** The operations that bring a project to the source. `Operation` explains the fields. */
export const projectOperations = {
  inspectDirectory: operation("GET /directory", {
    summary: "Says what a directory of a worker's, or of the source's, holds, and who works there",
    scope: "full",
    query: (s) => s.machineSchema.extend({ path: s.string().max(4096).optional() }),
    answer: (s) => s.directoryInfoSchema,
  }),
  /** `captureProject` is the convenient form. */
  streamCapture: operation("POST /captures", {
    operationId: "captureProject",
    summary:
      "Stores a directory of a worker's, or of the source's own machine, for chats to start from",
    body: (s) => s.captureProjectSchema,
    events: (s) => s.captureEventSchema,
  }),
  /** In the order of `packs`. */
  heldPacks: operation("POST /packs/held", {
    summary: "Says how many bytes of each pack the store has",
    body: (s) => s.strictObject({ packs: s.packedCheckpointSchema.shape.packs }),
    answer: (s) => s.object({ held: s.array(s.int()) }),
    arguments: ["packs"],
    returns: "held",
  }),
  /** Returns how many of the pack's bytes the store then has. `uploadPacks` is the convenient form. */
  appendPack: operation("PUT /packs/:packId", {
    summary: "Stores bytes of a pack from an offset. What arrives before a cut is kept",
    query: (s) => s.object({ size: s.byteCount.min(1), from: s.byteCount.default(0) }),
    upload: "application/octet-stream",
    answer: (s) => s.object({ held: s.int() }),
    returns: "held",
  }),
  /** Takes the `included` of a capture that was taken on the caller's machine, and returns its `sealed`. */
  sealFiles: operation("POST /sealed-files", {
    summary: "Encrypts and stores the ignored files that are to come along with a project",
    body: (s) => s.strictObject({ files: s.includedFilesSchema }),
    answer: (s) => s.packSchema,
    arguments: ["files"],
  }),
  /** By id. A chat is left out if its counts are not known. */
  countChanges: operation("POST /change-counts", {
    summary: "Counts the files and lines that each chat has changed, up to its last checkpoint",
    scope: "read",
    body: (s) => s.strictObject({ ids: s.array(s.string()).max(500) }),
    answer: (s) => s.object({ counts: s.record(s.string(), s.changeCountsSchema) }),
    arguments: ["ids"],
    returns: "counts",
  }),
};
