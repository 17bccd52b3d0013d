export { checkpointLimits } from "./limits.ts";
export { type CheckpointOptions, CheckpointRepository } from "./repository.ts";
export type { Restored, RestoreOptions } from "./restore.ts";
export type { Replaced } from "./restore-plan.ts";
