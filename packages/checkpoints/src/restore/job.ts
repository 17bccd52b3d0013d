import type { Pace } from "../pace.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

/** What every step of one restore needs. */
export interface RestoreJob {
  storage: CheckpointStorage;
  /** The directory that is restored. */
  root: string;
  undo: boolean;
  pace: Pace;
}
