interface Preset {
  providerType: "openai" | "azure" | "anthropic";
  endpoint?: string;
  apiKey?: string;
}

/** Providers that are the Copilot runtime with a connection filled in. */
const modelPresets = {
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
} satisfies Record<string, Preset>;

/** A preset's key goes only to the preset's own endpoint. */
export function presetFor(provider: string, endpoint: string | undefined): Preset | undefined {
  const preset = (modelPresets as Record<string, Preset>)[provider];
  return !preset || endpoint === undefined || endpoint === preset.endpoint
    ? preset
    : { providerType: preset.providerType };
}
