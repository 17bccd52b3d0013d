import { instructionsOf } from "@farhand/backend";
import type { AgentDefinition } from "@farhand/core";
import type { ToolSpec } from "@farhand/core/chat";
import { builtinToolsOf } from "@farhand/core/definition";
import type { ProviderConfig, SessionConfig } from "@github/copilot-sdk";

const neverOffered = [
  // It searches other sessions, which on a signed-in worker are its owner's.
  "session_store_sql",
  // It starts the commands in a repository's .github/lsp.json, and asks nobody.
  "lsp",
];

/** All of a session's configuration that follows from what the source sent. */
export function sessionConfigFor(
  definition: AgentDefinition,
  tools: Iterable<ToolSpec>,
): SessionConfig {
  const { model } = definition;
  const content = instructionsOf(definition);
  const builtins = builtinToolsOf(definition);
  const builtin = (name: string) => `builtin:${name}`;
  const available = builtins?.["available-tools"];
  return {
    clientName: "farhand",
    streaming: true,
    model: model.id,
    reasoningEffort: model.options?.reasoningEffort,
    provider: providerFor(model),
    systemMessage: content ? { mode: "append", content } : undefined,
    availableTools: available && [...available.map(builtin), "custom:*"],
    excludedTools: [...(builtins?.["excluded-tools"] ?? []), ...neverOffered].map(builtin),
    tools: Array.from(tools, declare),
    // A repository's hooks would run commands that nobody approved.
    enableFileHooks: false,
    // One chat's content must not become searchable from another.
    enableSessionStore: false,
    // Requests are answered from their events, by id, which also works on a restarted runtime.
    onPermissionRequest: () => ({ kind: "no-result" }),
  };
}

/** With no handler, a call stays pending in the runtime's log and so outlives a crash. */
function declare({ name, description, inputSchema, terminal }: ToolSpec) {
  return {
    name,
    description,
    parameters: inputSchema,
    // The gate asks, when the runtime wants the call run.
    skipPermission: true,
    isTerminal: terminal,
    overridesBuiltInTool: true,
  };
}

function providerFor({
  connection,
  options,
}: AgentDefinition["model"]): ProviderConfig | undefined {
  if (!connection) return undefined;
  const { endpoint, providerType = "openai", apiKey, apiVersion, ...rest } = connection;
  return {
    type: providerType,
    baseUrl: endpoint,
    // Given no key for Azure, the runtime would fetch this machine's managed identity and send that.
    apiKey: apiKey || (providerType === "azure" ? "none" : undefined),
    azure: apiVersion ? { apiVersion } : undefined,
    wireApi: rest.wireApi,
    wireModel: rest.wireModel,
    headers: rest.headers,
    maxPromptTokens: options?.maxPromptTokens,
    maxOutputTokens: options?.maxOutputTokens,
  };
}
