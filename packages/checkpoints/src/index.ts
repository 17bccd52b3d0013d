export { checkpointLimits } from "./limits.ts";
export { type CheckpointOptions, CheckpointRepository } from "./checkpoint-repository.ts";
export type { RestoreOptions } from "./restore/restore.ts";
export type { Replaced, Restored } from "./restore/plan.ts";
