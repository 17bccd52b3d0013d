import { expect, test } from "vitest";
import { parseAgentDefinition } from "./parse-definition.ts";
import { limits } from "../support/limits.ts";

const minimal = { kind: "prompt", name: "coder", model: { id: "m" } };
const connected = (connection) => ({ model: { id: "m", connection } });
const refusal = (code, text) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

test("defaults are filled in", () => {
  expect(parseAgentDefinition(minimal)).toEqual({
    ...minimal,
    model: { id: "m", provider: "github-copilot" },
    tools: [],
  });
});

test("words may have any case, and parsing twice changes nothing", () => {
  const connection = { endpoint: " https://models.test/v1 ", providerType: "Azure" };
  const parsed = parseAgentDefinition({ ...minimal, kind: " Prompt", ...connected(connection) });
  expect(parsed).toMatchObject({
    kind: "prompt",
    model: { connection: { endpoint: "https://models.test/v1", providerType: "azure" } },
  });
  expect(parseAgentDefinition(parsed)).toEqual(parsed);
});

test.for(["${ENDPOINT}", "https://${HOST}/v1", "https://models.test/@team/v1"])(
  "the endpoint may be %s",
  (endpoint) => {
    const { model } = parseAgentDefinition({ ...minimal, ...connected({ endpoint }) });
    expect(model.connection).toEqual({ endpoint });
  },
);

const deep = JSON.parse("[".repeat(limits.jsonDepth + 1) + "]".repeat(limits.jsonDepth + 1));

test.for([
  ["a misspelt field", { instuctions: "x" }, "instuctions"],
  ["a blank name", { name: " " }, "name"],
  ["no model", { model: undefined }, "model"],
  ["a misspelt provider", { model: { id: "m", provider: "opnai" } }, 'mean "openai"'],
  ["part of a provider's name", { model: { id: "m", provider: "copilot" } }, "model.provider"],
  ["a provider that is no name", { model: { id: "m", provider: "my llm" } }, "model.provider"],
  ["a built-in provider's unknown option", { model: { id: "m", options: { seed: 1 } } }, "seed"],
  ["an endpoint with no scheme", connected({ endpoint: "models.test" }), "connection.endpoint"],
  ["an executable", connected({ endpoint: "https://models.test", cliPath: "sh" }), "cliPath"],
  ["an unknown kind of tool", { tools: [{ kind: "other" }] }, "tools[0].kind"],
  ["a tool name with a space", { tools: [{ kind: "function", name: "a b" }] }, "tools[0].name"],
  ["a trust profile with mounts", { metadata: { "trust-profile": { mounts: [] } } }, "mounts"],
  ["metadata nested too deep", { metadata: { deep } }, "metadata.deep"],
])("%s is refused by name", ([, change, named]) => {
  expect(() => parseAgentDefinition({ ...minimal, ...change })).toThrow(
    refusal("invalid_input", named),
  );
});

test("a password in the endpoint is refused without being repeated", () => {
  const agent = { ...minimal, ...connected({ endpoint: "https://me:hunter2@models.test" }) };
  const parse = () => parseAgentDefinition(agent);
  expect(parse).toThrow(refusal("invalid_input", "use apiKey"));
  expect(parse).not.toThrow("hunter2");
});

test("an oversize definition is refused, under the name that the caller gives", () => {
  const agent = { ...minimal, instructions: "x".repeat(limits.definitionLength) };
  expect(() => parseAgentDefinition(agent, "coder.yaml")).toThrow(
    refusal("limit_exceeded", "coder.yaml"),
  );
});

test("a preset fills in its connection, and keeps its key from any other endpoint", () => {
  const connectionOf = (model) =>
    parseAgentDefinition({ ...minimal, model: { id: "m", ...model } }).model.connection;
  const elsewhere = { endpoint: "https://gateway.test/v1" };

  expect(connectionOf({ provider: "Anthropic" })).toEqual({
    endpoint: "https://api.anthropic.com",
    apiKey: "${ANTHROPIC_API_KEY}",
    providerType: "anthropic",
  });
  expect(connectionOf({ provider: "github-models" }).endpoint).toBe(
    "https://models.github.ai/inference",
  );
  expect(connectionOf({ provider: "ollama" }).apiKey).toBeUndefined();
  expect(connectionOf({ provider: "openai", connection: elsewhere }).apiKey).toBeUndefined();
  expect(
    connectionOf({ provider: "openai", connection: { kind: "anonymous" } }).apiKey,
  ).toBeUndefined();
  expect(() => connectionOf({ provider: "azure-openai" })).toThrow(/connection\.endpoint/);
});
