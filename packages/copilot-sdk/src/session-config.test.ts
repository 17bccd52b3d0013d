import { defineTool, parseAgentDefinition } from "@farhand/core";
import { agentDefinitionSchema } from "@farhand/core/definition";
import { expect, test } from "vitest";
import { sessionConfigFor } from "./session-config.ts";

const minimal = { kind: "prompt", name: "coder", model: { id: "m" } };
const agent = (rest) => parseAgentDefinition({ ...minimal, ...rest });
const configOf = (rest, tools = []) => sessionConfigFor(agent(rest), tools);
const tool = (name, needsApproval = false) =>
  defineTool({ name, description: `Does ${name}.`, needsApproval, handler() {} });
const builtins = (lists) => ({ kind: "github-cli-builtin-tools", ...lists });

test("a bare agent uses the worker's sign-in and the built-in tools, but no hooks or other sessions", () => {
  expect(configOf({})).toMatchObject({
    model: "m",
    streaming: true,
    provider: undefined,
    systemMessage: undefined,
    availableTools: undefined,
    excludedTools: ["builtin:session_store_sql", "builtin:lsp"],
    enableFileHooks: false,
    enableSessionStore: false,
  });
});

test("instructions are added to the runtime's own", () => {
  const { systemMessage } = configOf({ instructions: "One.", additionalInstructions: "Two." });
  expect(systemMessage).toEqual({ mode: "append", content: "One.\n\nTwo." });
});

test("a connection becomes the session's provider", () => {
  const endpoint = "https://models.test";
  const same = { apiKey: "key", wireApi: "responses", wireModel: "w", headers: { a: "b" } };
  const connection = { endpoint, providerType: "azure", apiVersion: "v1", ...same };
  const tokens = { maxPromptTokens: 10, maxOutputTokens: 5 };
  const options = { reasoningEffort: "high", ...tokens };
  expect(configOf({ model: { id: "m", connection, options } })).toMatchObject({
    reasoningEffort: "high",
    provider: { type: "azure", baseUrl: endpoint, azure: { apiVersion: "v1" }, ...same, ...tokens },
  });
  const { provider } = configOf({ model: { id: "m", connection: { endpoint, apiKey: "" } } });
  expect(provider).toEqual({ type: "openai", baseUrl: endpoint });
});

test("tools are declared with no handler, and the runtime asks about none", () => {
  const lookup = tool("lookup", true);
  const { tools } = configOf({}, [lookup]);
  expect(tools).toMatchObject([
    {
      name: "lookup",
      description: "Does lookup.",
      parameters: lookup.inputSchema,
      skipPermission: true,
    },
  ]);
  expect(tools.filter(({ handler }) => handler)).toEqual([]);
});

test("limiting the built-in tools leaves the chat's own", () => {
  const only = (names) => configOf({ tools: [builtins({ "available-tools": names })] });
  expect(only(["view"]).availableTools).toEqual(["builtin:view", "custom:*"]);
  expect(only([]).availableTools).toEqual(["custom:*"]);
  const { excludedTools } = configOf({ tools: [builtins({ "excluded-tools": ["bash"] })] });
  expect(excludedTools).toEqual(["builtin:bash", "builtin:session_store_sql", "builtin:lsp"]);
});

test("an exclusion in a second entry is never silently ignored", () => {
  const tools = ["edit", "bash"].map((name) => builtins({ "excluded-tools": [name] }));
  const refused = !agentDefinitionSchema.safeParse({ ...minimal, tools }).success;
  expect(refused || configOf({ tools }).excludedTools.includes("builtin:bash")).toBe(true);
});

test("an Azure endpoint with no key never gets the machine's own identity instead", () => {
  const connection = { endpoint: "https://models.test", providerType: "azure" };
  const definition = parseAgentDefinition({
    kind: "prompt",
    name: "a",
    model: { id: "m", connection },
  });
  expect(sessionConfigFor(definition, []).provider.apiKey).toBe("none");
});
