import { z } from "zod";
import { slipOf } from "../support/near-miss.ts";

/** Farhand's own back ends. Any other `model.provider` is a preset, or names a user's back end. */
export const backendNames = ["github-copilot", "acp", "copilot-api"] as const;

export const providerNameSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z][a-z\d-]{0,63}$/, "expected a back end's name: letters, digits and '-'");

interface Preset {
  providerType: "openai" | "azure" | "anthropic";
  endpoint?: string;
  apiKey?: string;
}

/** Providers that are the Copilot runtime with a connection filled in. */
const modelPresets: Record<string, Preset> = {
  openai: {
    providerType: "openai",
    endpoint: "https://api.openai.com/v1",
    apiKey: "${OPENAI_API_KEY}",
  },
  "azure-openai": { providerType: "azure" },
  anthropic: {
    providerType: "anthropic",
    endpoint: "https://api.anthropic.com",
    apiKey: "${ANTHROPIC_API_KEY}",
  },
  ollama: { providerType: "openai", endpoint: "http://127.0.0.1:11434/v1" },
  "github-models": {
    providerType: "openai",
    endpoint: "https://models.github.ai/inference",
    apiKey: "${GITHUB_TOKEN}",
  },
};

export const builtinProviders = [...backendNames, ...Object.keys(modelPresets)] as const;

/** The back end that serves a model. */
export function backendOf({ provider }: { provider: string }): string {
  return Object.hasOwn(modelPresets, provider) ? "github-copilot" : provider;
}

/** Whether a name is a built-in provider's, or more likely a mistake for one than a user's own. */
export function meansBuiltin(provider: string): boolean {
  const isPart = builtinProviders.some((known) => `-${known}-`.includes(`-${provider}-`));
  return isPart || slipOf(provider, builtinProviders) !== undefined;
}

/** A preset's key goes only to the preset's own endpoint. */
export function presetFor(provider: string, endpoint: string | undefined): Preset | undefined {
  const preset = Object.hasOwn(modelPresets, provider) ? modelPresets[provider] : undefined;
  return !preset || endpoint === undefined || endpoint === preset.endpoint
    ? preset
    : { providerType: preset.providerType };
}
