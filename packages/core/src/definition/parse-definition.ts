import { FarhandError } from "../support/error.ts";
import { limits } from "../support/limits.ts";
import { type AgentDefinition, agentDefinitionSchema } from "./agent-definition.ts";
import { refuseIneffectiveLimits } from "./ineffective-limits.ts";
import { parseWritten } from "./written.ts";

/** Checks an agent and fills in its defaults. Throws `invalid_input`, with each mistake in `faults`. */
export function parseAgentDefinition(value: unknown, what = "The agent"): AgentDefinition {
  const definition = parseAcceptedDefinition(value, what);
  refuseIneffectiveLimits(definition, what);
  return definition;
}

/**
 * Parses a stored chat's definition again, after a part of it has changed. It does not look for
 * misspelt tool names: the known names change with each release, and the chat must still open.
 */
export function parseAcceptedDefinition(value: unknown, what = "The agent"): AgentDefinition {
  const { $schema: _, ...definition } = parseWritten(agentDefinitionSchema, value, what);
  if (JSON.stringify(definition).length > limits.definitionLength) {
    throw new FarhandError("limit_exceeded", `${what} is over 1 MiB. Shorten its instructions.`);
  }
  return definition;
}
