import { type AgentDefinition, FarhandError, parseAgentDefinition } from "@farhand/core";
import { say } from "./terminal/output.ts";
import { defaultAgent, readAgentWithoutRules, registeredPath } from "./user-files.ts";

let hasWarned = false;

/** The agent that the user has set for new chats: by variables, or else in the data directory, with its file as `origin`. */
export async function configuredAgent(): Promise<
  { agent: AgentDefinition; origin?: string } | undefined
> {
  const { FARHAND_ENDPOINT: endpoint, FARHAND_MODEL: id, FARHAND_API_KEY: key } = process.env;
  if (endpoint && !id)
    throw new FarhandError(
      "invalid_input",
      "FARHAND_ENDPOINT is set. Set FARHAND_MODEL too, to the name of a model there.",
    );
  if (endpoint) {
    const connection = { endpoint, ...(key && { apiKey: "${FARHAND_API_KEY}" }) };
    const definition = { ...defaultAgent, name: "endpoint", model: { id, connection } };
    return { agent: parseAgentDefinition(definition, "FARHAND_ENDPOINT") };
  }
  if (id && !hasWarned) {
    hasWarned = true;
    // It may be left over from an endpoint, and name a model that the default agent does not have.
    const why = "FARHAND_MODEL is ignored, since FARHAND_ENDPOINT is not set.";
    say(`${why} To change the agent's model, use --model.`, "yellow");
  }
  const origin = registeredPath("agents", "default");
  return origin === undefined ? undefined : { agent: await readAgentWithoutRules(origin), origin };
}
