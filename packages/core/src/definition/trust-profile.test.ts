import { expect, test } from "vitest";
import { trustPolicySchema, trustReferenceSchema } from "./trust-profile.ts";
import { parseWritten } from "./written.ts";

const parse = (reference) => parseWritten(trustReferenceSchema, reference, "It");

test("a reference is a name or a profile, and reads back as it was written", () => {
  const profile = {
    "hosting-workspaces-client-instances": [".", "box"],
    "default-execution-target": "box",
    "allowed-mcp-tool-call-schemas": [true],
    "restricted-mcp-tool-call-schemas": [{ properties: { toolName: { const: "bash" } } }],
    "base-trust-profiles": [{ profile: "a" }, { profile: "b", "inheritance-mode": "permissive" }],
  };
  expect([parse("read-only.v2"), parse(profile)]).toEqual(["read-only.v2", profile]);
});

test.for([
  [{ "mount-points": [] }, "cannot enforce mount-points"],
  [{ "network-access-policy": "none" }, "confine the worker"],
  [{ "allowed-tools": [] }, "allowed-tools: unknown field"],
  [{ "default-execution-target": "*" }, "one worker's name"],
  [{ "allowed-mcp-tool-call-schemas": ["bash"] }, "[0]: expected a JSON Schema"],
  [{ "allowed-mcp-tool-call-schemas": null }, "expected a list"],
  [{ "base-trust-profiles": [{ profile: "a", "inheritance-mode": "loose" }] }, "inheritance-mode"],
  [{ "base-trust-profiles": [{ profile: "../a" }] }, "expected a name"],
  ["../secrets", "expected a name"],
  ["", "expected a name"],
  [null, "a trust profile, or the name of one"],
])("%j is refused with its fault named", ([reference, fault]) => {
  expect(() => parse(reference)).toThrow(fault);
});

test.for([
  ["a limit from a later release", { mounts: [] }],
  ["no last rule", { allow: [] }],
  ["a rule that refers to itself", { allow: [{ schema: true }, { allOf: [1] }] }],
])("a policy with %s is refused", ([, policy]) => {
  expect(trustPolicySchema.safeParse(policy).success).toBe(false);
});
