import { type AgentDefinition, FarhandError, messageOf, parseAgentDefinition } from "@farhand/core";
import type { AgentSummary } from "@farhand/core/api";
import type { AgentCatalog } from "./api-options.ts";

export const noAgents: AgentCatalog = { names: () => [], find: async () => undefined };

/** `given` is a definition or a name. Without one, it is the default agent. */
export async function resolveAgent(
  catalog: AgentCatalog,
  given: unknown = catalog.defaultName,
): Promise<{ agent: AgentDefinition; origin?: string }> {
  if (given === undefined) throw new FarhandError("invalid_input", "A new chat needs an agent.");
  if (typeof given !== "string") return { agent: parseAgentDefinition(given) };
  const found = await catalog.find(given);
  if (!found) {
    const names = (await catalog.names()).join(", ") || "none";
    throw new FarhandError("not_found", `There is no agent ${given}. This source has: ${names}.`);
  }
  return { agent: parseAgentDefinition(found.agent), origin: found.origin };
}

/** An agent that cannot be read is listed with its fault, and hides none of the others. */
export async function listAgents(catalog: AgentCatalog): Promise<AgentSummary[]> {
  return Promise.all(
    (await catalog.names()).map(async (name) => ({
      name,
      isDefault: name === catalog.defaultName,
      ...(await resolveAgent(catalog, name).then(
        ({ agent }) => ({ description: agent.description, model: agent.model.id }),
        (error: unknown) => ({ error: messageOf(error) }),
      )),
    })),
  );
}
