export { parseInput, Toolbox, type ToolCall } from "./toolbox.ts";
