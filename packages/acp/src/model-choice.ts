import { FarhandError, hasCode } from "@farhand/core";
import type { ModelInfo } from "@farhand/core/backend";
import { z } from "zod";
import type { AgentProcess } from "./agent-process.ts";
import { sessionSchema, type SessionState } from "./wire.ts";

/** As a model's id: whichever the agent would choose. */
const auto = "auto";

function optionOf({ configOptions }: SessionState) {
  return configOptions?.find(({ category }) => category === "model");
}

function offersOf(state: SessionState) {
  const choices = optionOf(state)?.options?.flatMap((one) => ("value" in one ? one : one.options));
  const offers =
    state.models?.availableModels ??
    choices?.map(({ value, ...rest }) => ({ modelId: value, ...rest }));
  return offers?.length
    ? offers.filter(({ _meta }) => (_meta?.copilotEnablement ?? "enabled") === "enabled")
    : undefined;
}

/** Undefined if the agent lists none, which does not mean that it has none. */
export function modelsOf(state: SessionState): ModelInfo[] | undefined {
  return offersOf(state)
    ?.filter(({ modelId }) => modelId !== auto)
    .map(({ modelId: id, name }) => ({ id, name }));
}

/**
 * Makes the session use the model `id`, or throws: an agent may quietly replace one that it lacks.
 * With `ownEndpoint`, the account's list says nothing about what there is.
 */
export async function chooseModel(
  process: AgentProcess,
  sessionId: string,
  state: SessionState,
  { id, ownEndpoint }: { id: string; ownEndpoint: boolean },
): Promise<void> {
  const { name } = process.launch.agent;
  const offers = ownEndpoint ? undefined : offersOf(state);
  const listed = offers?.some(({ modelId }) => modelId === id);
  if (id === auto && !listed && !ownEndpoint) return;
  const refusal = (why: string) =>
    new FarhandError("not_found", `The ACP agent ${name} cannot use the model ${id}. ${why}`);
  if (listed === false) {
    const ids = modelsOf(state)?.map((model) => model.id);
    throw refusal(`Its account has: ${ids?.join(", ") || "none"}.`);
  }
  const option = listed && optionOf(state);
  try {
    if (!option) {
      await process.ask("session/set_model", { sessionId, modelId: id }, z.unknown());
      return;
    }
    const params = { sessionId, configId: option.id, value: id };
    const after = optionOf(await process.ask("session/set_config_option", params, sessionSchema));
    if (after && after.currentValue !== id)
      throw refusal(`It chose ${JSON.stringify(after.currentValue)} instead.`);
  } catch (error) {
    if (!hasCode(error, "model_failed")) throw error;
    throw refusal(`With \`id: ${auto}\` it uses its own choice. ${error.message}`);
  }
}
