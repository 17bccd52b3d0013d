import { describeFault } from "@farhand/core/definition";
import { expect, test } from "vitest";
import { checkPolicy, compileTrustFor, ruleDoubtsOf, ruleFaultsOf } from "./trust-faults.ts";

const rule = (toolName, input) => ({
  properties: { ...(toolName && { toolName }), ...(input && { input }) },
});
const bash = { const: "bash" };
const field = (name, schema = { pattern: "^rm" }) => ({ properties: { [name]: schema } });
const denying = (...rules) => ({ "restricted-mcp-tool-call-schemas": rules });
const allowing = (...rules) => ({ "allowed-mcp-tool-call-schemas": rules });
const faults = (profile) => ruleFaultsOf(profile).map(describeFault);

test.for([
  [
    rule(bash, { required: ["comand"] }),
    '[0].properties.input.required[0]: the input of bash has no such field. Did you mean "command"?',
  ],
  [rule(bash, field("Command")), "input.properties.Command: the input of bash has no such field."],
  [rule(bash, field("cmd")), "Its fields are command, description,"],
  [rule({ enum: ["view", "edit"] }, field("file_path")), "the input of view or edit has no such"],
  [rule({ anyOf: [bash, { const: "powershell" }] }, field("script")), "no such field"],
  [rule({ const: "open_tab" }, field("URL")), 'Did you mean "url"?'],
  [rule(undefined, field("comand")), 'Did you mean "command"?'],
  [rule({ pattern: "^(bash|powershell)$" }, field("comand")), 'Did you mean "command"?'],
  [rule(bash, { not: { anyOf: [field("comand")] } }), "not.anyOf[0].properties.comand"],
  [{ allOf: [rule(bash), rule(undefined, field("cmd"))] }, "the input of bash has no such"],
  // oxlint-disable-next-line unicorn/no-thenable -- a keyword of JSON Schema
  [{ if: rule(bash), then: rule(undefined, field("cmd")) }, "then.properties.input.properties.cmd"],
  [{ $defs: { rm: field("cmd") }, ...rule(bash, { $ref: "#/$defs/rm" }) }, "$defs.rm.properties"],
  [{ $defs: { sh: { const: "bsh" } }, ...rule({ $ref: "#/$defs/sh" }) }, 'Did you mean "bash"?'],
  [rule(undefined, field("toolName", bash)), "this belongs beside input"],
  [rule(bash, { command: { pattern: "^rm" } }), "put it under properties"],
  [{ required: ["command"] }, "A tool's fields belong under input."],
  [
    rule(bash, { pattern: "^ls" }),
    "this tests nothing, since the input of bash is a set of fields",
  ],
  [rule(bash, { enum: ["rm -rf ."] }), "this never matches"],
  [rule({ const: "apply_patch" }, field("path")), "the input of apply_patch is text"],
  [{ enum: ["bash"] }, "Test toolName or input, under properties."],
  [rule({ items: bash }), "since toolName is text"],
  [{ readOnly: true }, "limits nothing"],
  [rule(bash, field("command", { pattern: "\brm\b" })), "is a backspace"],
  [rule(bash, field("command", { pattern: "/^rm/" })), "Leave out the slashes"],
  [rule({ enum: ["view", "grep"] }, field("path")), "models call grep with paths"],
  ...["bsh", "bas", "basj", "BASH"].map((name) => [rule({ const: name }), 'Did you mean "bash"?']),
])("%j is refused, in either list", ([schema, fault]) => {
  for (const profile of [denying(schema), allowing(schema)])
    expect(faults(profile)).toEqual([expect.stringContaining(fault)]);
});

test("another program's name for a tool is refused where it would deny nothing", () => {
  const shell = rule({ const: "shell" });
  expect(() => checkPolicy({ deny: [shell] }, [])).toThrow('Did you mean "bash" and "powershell"?');
  expect(() => checkPolicy({ deny: [shell] }, [{ name: "shell" }])).not.toThrow();
  expect(() => checkPolicy({ allow: [{ schema: shell }] }, [])).not.toThrow();
});

test.for([
  denying(rule(bash, { required: ["command"], ...field("command") })),
  denying(rule({ enum: ["bash", "view"] }, { anyOf: [field("command"), field("path")] })),
  denying(rule({ const: "docs-search" }, field("comand"))),
  denying(rule({ pattern: "^docs-" }, field("sessionId"))),
  denying(rule({ enum: ["bash", "deploy"] }, field("script"))),
  denying({ not: rule(bash), ...rule(undefined, field("path")) }),
  denying(rule({ const: "grep" }, field("path")), rule({ const: "grep" }, field("paths"))),
  denying(rule({ const: "apply_patch" }, { pattern: "\\.env" })),
  denying(rule({ const: "view" }, field("path", { pattern: "/etc/" }))),
  denying({ allOf: [{ $ref: "#/$defs/a" }], $defs: { a: { anyOf: [{ $ref: "#/$defs/a" }] } } }),
  allowing(rule({ const: "grep" }, { ...field("path"), additionalProperties: false })),
  allowing(rule(bash, field("timeout", { maximum: 60 }))),
  allowing(rule({ enum: ["hash", "exit", "tasks"] })),
])("%j is accepted", (profile) => {
  expect(faults(profile)).toEqual([]);
});

test("a field that only a user's tool can have is a doubt, unless the rule names that tool", () => {
  const profile = denying(rule(undefined, field("cmd")), rule({ const: "own" }, field("cmd")));
  expect(ruleDoubtsOf(profile).map(describeFault)).toEqual([
    expect.stringMatching(/\[0\]\.properties\.input\.properties\.cmd: no built-in tool/),
  ]);
});

test("a policy is compared with the fields of a chat's own tools", () => {
  const tools = [{ name: "refund", description: "", inputSchema: field("euros", {}) }];
  const policy = (name) => ({ deny: [rule({ const: "refund" }, { required: [name] })] });
  expect(() => checkPolicy(policy("euors"), tools)).toThrow(
    /input\.required\[0\]: the input of refund has no such field\. Did you mean "euros"\? The rule is \{/,
  );
  expect(() => checkPolicy(policy("euros"), tools)).not.toThrow();
});

test("a rule may test only the fields that a tool lists, unless the tool takes any", () => {
  const properties = { euros: {}, payee: { type: "object", properties: { country: {} } } };
  const compile = (input, toolName = { const: "pay" }, rest = {}) =>
    compileTrustFor({ deny: [rule(toolName, input)] }, [
      { name: "pay", inputSchema: { type: "object", properties, ...rest } },
    ]);
  expect(() => compile(field("amount"))).toThrow("no such field. Its fields are euros, payee.");
  expect(() => compile(field("payee", field("contry")))).toThrow('Did you mean "country"?');
  expect(() => compile(field("euors"), { pattern: "^pay$" })).toThrow('Did you mean "euros"?');

  const amount = { toolName: "pay", input: { amount: "rm" } };
  expect(compile(field("amount"), { pattern: "^pay$" })(amount)).toContain("denies");
  for (const open of [{ additionalProperties: {} }, { anyOf: [field("amount")] }])
    expect(compile(field("amount"), undefined, open)(amount)).toContain("denies");
  expect(compile(field("payee", { required: ["country"] }))(amount)).toContain("denies");
});
