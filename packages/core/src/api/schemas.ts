/**
 * All that the table of operations builds its schemas from. The server passes this module to the
 * table, which imports it only as a type, so that a client can load the table without zod.
 */

export { array, boolean, coerce, int, object, record, strictObject, string, stringbool } from "zod";
export { loginStepSchema, signInStatusSchema } from "../backend/sign-in.ts";
export { approvalAnswerSchema, chatEventSchema } from "../chat/chat-event.ts";
export { approvalModeSchema } from "../chat/prompt.ts";
export { chatDiffSchema } from "../workdirs/chat-diff.ts";
export { directoryInfoSchema, packedCheckpointSchema, packSchema } from "../workdirs/project.ts";
export { includedFilesSchema } from "../workdirs/project-setup.ts";
export {
  readRequestSchema,
  recoveredSchema,
  recoverRequestSchema,
  saveSchema,
} from "../workdirs/workdirs.ts";
export {
  appliedSchema,
  applyOptionsSchema,
  chatResultSchema,
  mergedSchema,
  syncOptionsSchema,
} from "../workdirs/merge.ts";
export * from "./api.ts";
export { chatCheckSchema, findingsSchema } from "./checkup.ts";
export { modelListsSchema, modelsRequestSchema } from "./model-choice.ts";
export { entitySchema, layoutSchema, tabTargetSchema } from "./workspace.ts";
