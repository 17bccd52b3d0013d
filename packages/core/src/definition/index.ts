// Checking what people write: agents, trust profiles and MCP entries, and the secrets in them.

export * from "./agent-definition.ts";
export { toolNameSchema } from "./definition-fields.ts";
export * from "./definition-secrets.ts";
export { describeFault, maxFaults, notValid, refuseFaults } from "./faults.ts";
export { ignoredTokenLimits, refuseIneffectiveLimits } from "./ineffective-limits.ts";
export { parseAcceptedDefinition } from "./parse-definition.ts";
export { backendNames, backendOf, builtinProviders } from "./providers.ts";
export * from "./tool-names.ts";
export * from "./trust-profile.ts";
export { parseWritten } from "./written.ts";
