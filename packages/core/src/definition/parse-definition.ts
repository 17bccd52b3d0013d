import { z } from "zod";
import { FarhandError } from "../support/error.ts";
import { limits } from "../support/limits.ts";
import {
  type AgentDefinition,
  agentDefinitionSchema,
  builtinAgentSchema,
} from "./agent-definition.ts";
import { refuseIneffectiveLimits } from "./ineffective-limits.ts";
import { builtinProviders, meansBuiltin, providerNameSchema } from "./providers.ts";
import { parseWritten } from "./written.ts";

/** Checks an agent and fills in its defaults. Throws `invalid_input`, with each mistake in `faults`. */
export function parseAgentDefinition(value: unknown, what = "The agent"): AgentDefinition {
  const definition = parse(value, what, meansBuiltin);
  refuseIneffectiveLimits(definition, what);
  return definition;
}

/**
 * Parses a stored chat's definition again, after a part of it has changed. It does not look for
 * misspelt names: the known names change with each release, and the chat must still open.
 */
export function parseAcceptedDefinition(value: unknown, what = "The agent"): AgentDefinition {
  return parse(value, what, (provider) => builtinProviders.includes(provider));
}

const providerOf = z.object({ model: z.object({ provider: providerNameSchema }) });

function parse(value: unknown, what: string, isBuiltin: (provider: string) => boolean) {
  const provider = providerOf.safeParse(value).data?.model.provider;
  const schema = !provider || isBuiltin(provider) ? builtinAgentSchema : agentDefinitionSchema;
  const { $schema: _, ...definition } = parseWritten(schema, value, what);
  if (JSON.stringify(definition).length > limits.definitionLength) {
    throw new FarhandError("limit_exceeded", `${what} is over 1 MiB. Shorten its instructions.`);
  }
  return definition;
}
