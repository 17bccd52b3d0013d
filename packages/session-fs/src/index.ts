export { sessionFsConfig, sessionStatePath, toSessionPath } from "./config.ts";
export {
  openSessionFs,
  type OpenSessionFsOptions,
  type StoredSessionFs,
} from "./open-session-fs.ts";
export type { SessionFs } from "./provider.ts";
export { Replica, type ReplicaOptions } from "./replica.ts";
export { type SessionFiles, writeChanges } from "./session-files.ts";
export { createSessionFs, type SessionFsOptions } from "./session-fs.ts";
export { defaultSqlLimits, type SqlLimits } from "./sql-limits.ts";
export { WorkspaceVolume } from "./workspace-volume.ts";
