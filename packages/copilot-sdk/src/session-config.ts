import type { AgentDefinition, FunctionTool } from "@farhand/core";
import { instructionsOf, type SessionRequest } from "@farhand/core/backend";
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
  { definition, sourceTools }: SessionRequest["setup"],
  functionTools: Iterable<FunctionTool>,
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
    tools: [
      // The source asks for its own tools' approvals, since it does not trust a worker to.
      ...sourceTools.map((tool) => declare(tool, false)),
      ...[...functionTools].map((tool) => declare(tool, tool.needsApproval)),
    ],
    // A repository's hooks would run commands that nobody approved.
    enableFileHooks: false,
    // One chat's content must not become searchable from another.
    enableSessionStore: false,
    // Requests are answered from their events, by id, which also works on a restarted runtime.
    onPermissionRequest: () => ({ kind: "no-result" }),
  };
}

/** With no handler, a call stays pending in the runtime's log and so outlives a crash. */
function declare({ name, description, inputSchema, terminal }: ToolSpec, needsApproval: boolean) {
  return {
    name,
    description,
    parameters: inputSchema,
    skipPermission: !needsApproval,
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
