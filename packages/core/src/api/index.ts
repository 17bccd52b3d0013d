export * from "./api.ts";
export * from "./chat-filter.ts";
export * from "./checkup.ts";
export * from "./model-choice.ts";
export * from "./workspace.ts";
export { chatOperations } from "./chat-operations.ts";
export {
  type InputOf,
  type Operation,
  operation,
  type ParamsOf,
  type Parsed,
  routeOf,
} from "./operation.ts";
export * as schemas from "./schemas.ts";
export { sourceOperations } from "./source-operations.ts";
