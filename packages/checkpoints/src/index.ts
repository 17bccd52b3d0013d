export { checkpointLimits } from "./limits.ts";
export { type CheckpointOptions, CheckpointRepository } from "./checkpoint-repository.ts";
export { type Captured, projectAt, type ProjectPlace } from "./capture/capture.ts";
export { exclude, type Uncommitted } from "./capture/outside-history.ts";
export { isWritablePath } from "./disk/paths.ts";
export type { Withheld } from "./snapshot/withheld.ts";
export { PackCache, type PackCacheOptions } from "./capture/pack-cache.ts";
export type { RestoreOptions } from "./restore/restore.ts";
export type { Replaced, Restored } from "./restore/plan.ts";
