import { expect, test } from "vitest";
import { parseAgentDefinition } from "../definition/parse-definition.ts";
import { nearMiss, slipOf } from "./near-miss.ts";

const known = ["bash", "rg", "web_fetch", "instructions"];

test.for([
  ["bash", undefined, undefined],
  ["bsah", "bash", "bash"],
  ["WebFetch", "web_fetch", "web_fetch"],
  ["RG", "rg", "rg"],
  ["rm", undefined, undefined],
  ["instrcutons", "instructions", undefined],
  ["fetch", "web_fetch", undefined],
  ["deploy", undefined, undefined],
])("%s is a near miss of %s, and a slip for %s", ([name, near, slip]) => {
  expect([nearMiss(name, known), slipOf(name, known)]).toEqual([near, slip]);
});

const limiting = (name, ...entries) => ({
  kind: "prompt",
  name: "a",
  model: { id: "m" },
  tools: [{ kind: "github-cli-builtin-tools", "excluded-tools": [name] }, ...entries],
});

test("a misspelt built-in tool is refused, but not a user's tool with a name like it", () => {
  for (const name of [
    "Bash",
    "bsah",
    "bsh",
    "bassh",
    "vew",
    "webSearch",
    "web-search",
    "web_fetsh",
  ])
    expect(() => parseAgentDefinition(limiting(name))).toThrow("Did you mean");
  for (const agent of [
    ...["tasks", "hash", "kill", "ask", "list_agent", "tabs_list"].map((name) => limiting(name)),
    limiting("webSearch", { kind: "function", name: "webSearch" }),
    limiting("web-search", { kind: "mcp", serverName: "web", runsOn: "source" }),
  ])
    expect(parseAgentDefinition(agent).tools).toMatchObject(agent.tools);
});

test("a program's definition is refused with the field and the near miss", () => {
  const message = 'unknown field. Did you mean "id"?';
  expect(() => parseAgentDefinition({ kind: "prompt", name: "a", model: { ID: "m" } })).toThrow(
    expect.objectContaining({
      message: `The agent is not valid. model.ID: ${message}`,
      faults: [{ path: ["model", "ID"], message, inKey: true }],
    }),
  );
});
