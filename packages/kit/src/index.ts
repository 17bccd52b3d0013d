export type {
  AgentChat,
  ApprovalHandler,
  ChatSettings,
  ImportOptions,
  QuestionHandler,
  NewChat,
  SendOptions,
  Turn,
} from "@farhand/agent-chat";
export { defineTool, FarhandError, routeBackends, ToolOutcome } from "@farhand/core";
export { registeredOrigin } from "@farhand/toolsets";
export { isLocked, lockFile } from "./lock-file.ts";
export { createSource, type Source, type SourceOptions } from "./source.ts";
export { createWorker, type Worker, type WorkerOptions } from "./worker.ts";
