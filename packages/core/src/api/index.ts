// The HTTP API's operations, requests and answers, shared by its server and its clients.

export {
  type AgentSummary,
  type CaptureEvent,
  type CaptureProject,
  type ChangeCounts,
  changeCountsSchema,
  type ChangesQuery,
  type ChatOverview,
  type ChatPage,
  type ChatSettingsRequest,
  type Feed,
  type FeedEvent,
  type FeedMessage,
  type HistoryPage,
  type Identity,
  type ListEvent,
  type MoveRequest,
  moveRequestSchema,
  type NewChatRequest,
  type PairRequest,
  type PromptRequest,
  type QueuedPrompt,
  type QueueEdit,
  type Scope,
  type TokenInfo,
  tokenInfoSchema,
  tokenNameSchema,
  workerStatusSchema,
} from "./api.ts";
export { latestFirst, matchesChat, searchTextOf, searchWordsOf } from "./chat-filter.ts";
export { chatOperations } from "./chat-operations.ts";
export {
  brokenBy,
  type ChatCheck,
  examine,
  type Finding,
  findingSchema,
  type Hop,
  isFault,
} from "./checkup.ts";
export { mergeOperations } from "./merge-operations.ts";
export { choiceOf, chooseModel, type ModelList } from "./model-choice.ts";
export * from "./operation.ts";
export { projectOperations } from "./project-operations.ts";
export { sourceOperations } from "./source-operations.ts";
export {
  type Entity,
  type EntityData,
  entitySchema,
  layoutSchema,
  type LayoutState,
  type Pane,
  type Tab,
  type TabTarget,
} from "./workspace.ts";
export * as schemas from "./schemas.ts";
