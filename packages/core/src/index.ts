// The vocabulary that users meet. What only a store, a back end or Farhand's own packages need is in
// the subpaths, one for each folder.

// For programs whose `lib` is older, and that lack the types of Node, such as those for browsers.
/// <reference lib="esnext.disposable" preserve="true" />

// Agents
export type { AgentDefinition, AgentDefinitionInput } from "./definition/agent-definition.ts";
export { type McpConnection, type McpEntry, mcpEntrySchema } from "./definition/mcp-entry.ts";
export { parseAgentDefinition } from "./definition/parse-definition.ts";
export type { TrustPolicy, TrustProfile } from "./definition/trust-profile.ts";

// Tools
export {
  defineTool,
  type FunctionTool,
  type SourceToolContext,
  type Tool,
  type ToolContext,
  type ToolOptions,
  ToolOutcome,
} from "./chat/tool.ts";

// Chats, and where they run
export type { ChatDetail, ChatFilter, ChatSummary, WorkerStatus } from "./api/api.ts";
export type { Pool } from "./chat/pool.ts";
export type { ApprovalMode, Attachment } from "./chat/prompt.ts";
export type { FileDiff } from "./workdirs/changes.ts";
export type { ChatDiff } from "./workdirs/chat-diff.ts";
export type { Save } from "./workdirs/workdirs.ts";

// Events
export {
  type ApprovalAnswer,
  type ApprovalRequest,
  type CallAction,
  type CallResult,
  type ChatEvent,
  type EventOf,
  isLive,
  type LiveEvent,
  type Question,
  type StreamEvent,
  type Todo,
  type ToolResult,
  type TurnStatus,
  type Usage,
} from "./chat/chat-event.ts";

// The transcript, folded from events
export { type CallFacts, callFacts } from "./chat/call-facts.ts";
export { type CallOutcome, callOutcome, callResult } from "./chat/call-outcome.ts";
export {
  foldTranscript,
  type MessageNode,
  type NoticeNode,
  type SessionNode,
  type ToolNode,
  Transcript,
  type TranscriptNode,
  type TurnEndNode,
  type UnknownNode,
} from "./chat/transcript.ts";

// Errors
export {
  type ErrorCode,
  type ErrorInfo,
  type ErrorReason,
  FarhandError,
  type Fault,
  fromErrorInfo,
  hasCode,
  messageOf,
  toErrorInfo,
} from "./support/error.ts";

// What you can supply yourself
export { type Backends, routeBackends } from "./backend/backends.ts";
export { BatchQueue } from "./backend/batch-queue.ts";
export type { ChatClient, ChatSession } from "./backend/chat-client.ts";
export type { SignIn } from "./backend/sign-in.ts";
export type { RecordStore, Store } from "./store/store.ts";
export { type Clock, systemClock } from "./support/clock.ts";
export { type Logger, silentLogger } from "./support/logger.ts";

// Values and their limits
export { reportLimits } from "./backend/left-turns.ts";
export type { Json } from "./support/json.ts";
export { limits, maxListedChats } from "./support/limits.ts";
export { protocolVersion } from "./support/versions.ts";
