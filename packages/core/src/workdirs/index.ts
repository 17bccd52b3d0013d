// The `Workdirs` seam: checkpoints, diffs and saves of a chat's directory.

export { type Changes, changesSchema } from "./changes.ts";
export { countsOf, type Uncovered } from "./chat-diff.ts";
export * from "./diff-gaps.ts";
export { type LeftBehind, leftBehindLimits, leftBehindSchema } from "./left-behind.ts";
export * from "./merge.ts";
export { describeMerge, type MergeLine } from "./merge-words.ts";
export * from "./project.ts";
export {
  type CopySetup,
  type IncludedFiles,
  includedFilesSchema,
  includePath,
  type SecretsReport,
  setupLimits,
  type SetupOrder,
  setupPath,
  setupRecordSchema,
  unignoredWarning,
} from "./project-setup.ts";
export { describeSave, listFiles, recoverCommand, shellWord } from "./save-words.ts";
export { setupKind } from "./setup-kind.ts";
export {
  checkpointIdSchema,
  type CheckpointRequest,
  checkpointRequestSchema,
  type FileList,
  fileList,
  type LogReader,
  type Moment,
  momentSchema,
  type ReadRequest,
  readRequestSchema,
  type Recovered,
  recoveredSchema,
  type RecoverRequest,
  recoverRequestSchema,
  type Restored,
  restoredSchema,
  type RestoreRequest,
  restoreRequestSchema,
  saveIdSchema,
  saveSchema,
  sessionKeySchema,
  type Survey,
  type SurveyRequest,
  surveyRequestSchema,
  surveySchema,
  type Workdirs,
} from "./workdirs.ts";
