// The schemas of a chat's events, prompts and tools, and the small folds over them.

export { isFreer } from "./approval-order.ts";
export { argumentOf, builtinFacts, factsOf } from "./call-facts.ts";
export { exitResult } from "./call-outcome.ts";
export {
  approvalAnswerSchema,
  callResultSchema,
  chatEventSchema,
  type ClientEvent,
  clientEventSchema,
  describePlace,
  type EventBody,
  interruptedOutput,
  isKnownEventType,
  type LiveBody,
  liveEventSchema,
  toolResultSchema,
  usageSchema,
} from "./chat-event.ts";
export { jsonSchemaOf } from "./json-schema-of.ts";
export { type Ask, openAsks } from "./open-asks.ts";
export * from "./pool.ts";
export * from "./prompt.ts";
export { limitResult, type ToolSpec, toolSpecSchema } from "./tool.ts";
export { addUsage, unseenText } from "./transcript.ts";
