import { parseAgentDefinition } from "@farhand/core";
import { parseWritten, trustProfileSchema } from "@farhand/core/definition";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { jsonSchemaOf } from "./json-schemas.ts";

const ajv = new Ajv({ strict: true });
const validators = {
  agent: ajv.compile(jsonSchemaOf("agent")),
  trust: ajv.compile(jsonSchemaOf("trust")),
};
const parsers = {
  agent: parseAgentDefinition,
  trust: (value) => parseWritten(trustProfileSchema, value, "It"),
};

function verdicts(kind, value) {
  const schema = validators[kind](value);
  try {
    parsers[kind](value);
    return { schema, parser: true };
  } catch {
    return { schema, parser: false };
  }
}

const trust = {
  $schema: "./trust.schema.json",
  description: "Reads.",
  "hosting-workspaces-client-instances": ["box", "."],
  "default-execution-target": "box",
  "allowed-mcp-tool-call-schemas": [true, {}],
  "base-trust-profiles": [{ profile: "base", "inheritance-mode": "permissive" }],
};
const agent = {
  $schema: "./agent.schema.json",
  kind: "Prompt",
  name: "coder",
  instructions: "Be brief.",
  model: {
    id: "m",
    provider: "openai",
    options: { reasoningEffort: "HIGH", maxOutputTokens: 100 },
    connection: { endpoint: "HTTPS://models.test", credentials: "source", headers: { a: "b" } },
  },
  tools: [
    { kind: "current-session" },
    { kind: "function", name: "ledger" },
    { kind: "github-cli-builtin-tools", "excluded-tools": ["bash"] },
    { kind: "mcp", serverName: "docs", runsOn: "source", allowedTools: ["find"] },
  ],
  metadata: { team: 1, "trust-profile": trust },
};

/** The value with one thing changed, in every way: a field gone, added, or of another type. */
function* mutations(value, path = "") {
  for (const other of [null, true, 0, 1.5, "", "*", "odd word", [], {}]) yield [path, other];
  if (typeof value !== "object") return;
  const isList = Array.isArray(value);
  if (!isList) yield [`${path}.odd`, { ...value, odd: "x" }];
  for (const [key, item] of Object.entries(value)) {
    const { [key]: _, ...rest } = value;
    if (!isList) yield [`${path}.${key} gone`, rest];
    for (const [where, changed] of mutations(item, `${path}.${key}`))
      yield [where, isList ? value.with(Number(key), changed) : { ...value, [key]: changed }];
  }
}

test.for(Object.entries({ agent, trust }))(
  "the %s schema and its parser agree",
  ([kind, sample]) => {
    expect(verdicts(kind, sample)).toEqual({ schema: true, parser: true });
    const all = [...mutations(sample)].map(([where, value]) => ({
      where,
      ...verdicts(kind, value),
    }));
    expect(all.filter(({ schema, parser }) => schema !== parser)).toEqual([]);
    expect(new Set(all.map(({ parser }) => parser))).toEqual(new Set([true, false]));
  },
);

test.for([
  { model: { id: "m", agent: "gemini" } },
  { model: { id: "m", provider: "azure-openai" } },
  { tools: [{ kind: "mcp", serverName: "a", connection: { args: [] } }] },
  { tools: [{ kind: "github-cli-builtin-tools", "excluded-tools": ["Bash"] }] },
])("only the parser sees what is wrong with %j", (change) => {
  expect(verdicts("agent", { ...agent, ...change })).toEqual({ schema: true, parser: false });
});

test("every field has a description for an editor to show", () => {
  const undescribed = (node) =>
    typeof node !== "object" || node === null
      ? []
      : [
          ...Object.keys(node.properties ?? {}).filter((key) => !node.properties[key].description),
          ...Object.values(node).flatMap(undescribed),
        ];
  expect(undescribed([jsonSchemaOf("agent"), jsonSchemaOf("trust")])).toEqual([]);
});
