export { ChatCaches } from "./chat-caches.ts";
export { type ChatReplicaOptions, openChatReplica } from "./chat-replica.ts";
export { sessionFsConfig, sessionStatePath, toSessionPath } from "./config.ts";
export {
  openSessionFs,
  type OpenSessionFsOptions,
  type StoredSessionFs,
} from "./open-session-fs.ts";
export { OpenSessions } from "./open-sessions.ts";
export type { SessionFs } from "./provider.ts";
export {
  copilotHomeOf,
  instructionsDiffer,
  type InstructionVersions,
  instructionVersions,
} from "./instruction-files.ts";
export { type Reach, reachOf } from "./reach.ts";
export { describeCall, fileCallOf, filesOfPatch, marked, withHome } from "./reads/file-tools.ts";
export { refuseSecretInstructions } from "./reads/instructions.ts";
export {
  denialOfCall,
  isHarmlessCommand,
  judgeCall,
  judgePath,
  mayHoldSecret,
} from "./reads/judge.ts";
export { Replica, type ReplicaOptions } from "./replica.ts";
export { isInsideRoots } from "./roots.ts";
export { type SessionFiles, writeChanges } from "./session-files.ts";
export { createSessionFs, type SessionFsOptions } from "./session-fs.ts";
export { defaultSqlLimits, type SqlLimits } from "./sql-limits.ts";
export { confineDirectory, resolveWorkingDirectory } from "./working-directory.ts";
export { readInside, WorkspaceVolume } from "./workspace-volume.ts";
