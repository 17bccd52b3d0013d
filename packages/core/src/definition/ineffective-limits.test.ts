import { expect, test } from "vitest";
import { parseAgentDefinition } from "./parse-definition.ts";

const parse = (rest) =>
  parseAgentDefinition({ kind: "prompt", name: "a", model: { id: "m" }, ...rest });
const profile = { "restricted-mcp-tool-call-schemas": [true] };

test.for([
  ...[
    "trust",
    "Trust",
    "trsut",
    "trustProfile",
    "trust-policy",
    "trust_profiles",
    "x-trust",
    "turst-profil",
  ].map((key) => [
    { [key]: "reviewer" },
    `metadata.${key}: this sets no profile. Did you mean "trust-profile"?`,
  ]),
  [{ policy: profile }, 'metadata.policy: this sets no profile. Did you mean "trust-profile"?'],
  [profile, "It belongs in metadata.trust-profile."],
  [{ "default-execution-target": "box" }, "It belongs in metadata.trust-profile."],
  [
    { farhand: { "trust-profile": "reviewer" } },
    "metadata.farhand.trust-profile: this sets no limit",
  ],
  [
    { limits: [profile] },
    "metadata.limits[0].restricted-mcp-tool-call-schemas: this sets no limit",
  ],
  [{ excludedTools: ["bash"] }, "github-cli-builtin-tools"],
])("the metadata %j is refused", ([metadata, fault]) => {
  expect(() => parse({ metadata })).toThrow(fault);
});

test("other programs' metadata is kept", () => {
  const metadata = {
    "trusted-by": "ops",
    "trust-score": 3,
    profile: "prod",
    rust: { description: "" },
  };
  expect(parse({ metadata }).metadata).toEqual(metadata);
});

test("a list of tools that need no approval is refused where no tool would ask", () => {
  const entry = { kind: "mcp", serverName: "files", neverRequireApprovalTools: ["read"] };
  expect(() => parse({ tools: [{ ...entry, approvalMode: "never" }] })).toThrow("Write specify");
});
