export * from "./agent-definition.ts";
export { toolNameSchema } from "./definition-fields.ts";
export * from "./definition-secrets.ts";
export * from "./faults.ts";
export * from "./mcp-entry.ts";
export * from "./tool-names.ts";
export * from "./trust-profile.ts";
export * from "./written.ts";
