import { z } from "zod";
import type { AgentDefinition } from "../definition/agent-definition.ts";
import { backendNames, providerNameSchema } from "../definition/providers.ts";
import { modelInfoSchema } from "../backend/chat-client.ts";
import { errorInfoSchema } from "../support/error.ts";

/** One back end's models. With neither `models` nor `error`, it does not say which it has. */
const modelListSchema = z.object({
  backend: providerNameSchema,
  /** `choice` is what to pass as a chat's `model`. */
  models: z.array(modelInfoSchema.extend({ choice: z.string() })).optional(),
  error: errorInfoSchema.optional(),
});
export type ModelList = z.infer<typeof modelListSchema>;
export const modelListsSchema = z.object({ backends: z.array(modelListSchema) });

/** Without a worker, the source's models. Without a back end, those of each. */
export const modelsRequestSchema = z.object({
  worker: z.string().optional(),
  backend: providerNameSchema.optional(),
});

const prefixes = { "github-copilot": "github-copilot:", acp: "acp:", "copilot-api": "copilot/" };

/** The choice of a model of a user's own back end is its bare id. */
export function choiceOf(backend: string, id: string): string {
  const [, prefix = ""] = Object.entries(prefixes).find(([name]) => name === backend) ?? [];
  return id.startsWith(prefix) ? id : prefix + id;
}

/** A bare id changes only that. A choice that names a back end replaces the agent's endpoint too. */
export function chooseModel(
  model: AgentDefinition["model"],
  choice: string,
): AgentDefinition["model"] {
  const provider = backendNames.find((name) => choice.startsWith(prefixes[name]));
  if (!provider) return { ...model, id: choice };
  const id = provider === "copilot-api" ? choice : choice.slice(prefixes[provider].length);
  return { id, provider, ...(model.options && { options: model.options }) };
}
