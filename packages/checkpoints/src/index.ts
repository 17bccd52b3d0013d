export { checkpointLimits } from "./limits.ts";
export { type CheckpointOptions, CheckpointRepository } from "./repository.ts";
export type { RestoreOptions } from "./restore.ts";
export type { Replaced, Restored } from "./restore-plan.ts";
