import { parseAgentDefinition } from "@farhand/core";
import { expect, test } from "vitest";
import { placeTools, sourceToolsetsOf, topologyOf } from "./placement.ts";

const agent = (...tools) =>
  parseAgentDefinition({ kind: "prompt", name: "coder", model: { id: "m" }, tools });
const deploy = { kind: "function", name: "deploy" };

test("a chat is local unless it has a worker", () => {
  expect([topologyOf(null), topologyOf("box")]).toEqual(["local", "remote-chat-client"]);
});

test("each toolset of the source is named once", () => {
  const session = { kind: "current-session" };
  expect(sourceToolsetsOf(agent(session, deploy, session))).toEqual(["current-session"]);
  expect(sourceToolsetsOf(agent(deploy))).toEqual([]);
});

test.for(["box", null])("with worker %s, only source tools stay on the source", (worker) => {
  const placeOf = placeTools(agent(deploy), ["lookup"], worker);
  expect(placeOf("lookup")).toEqual({ kind: "source", worker: null });
  expect(placeOf("deploy")).toEqual({ kind: "function", worker });
  for (const name of ["bash", "Lookup", "constructor"]) {
    expect(placeOf(name)).toEqual({ kind: "builtin", worker });
  }
});

test.for([
  ["two source tools", agent(), ["deploy", "deploy"]],
  ["two function tools", agent(deploy, deploy), []],
  ["a source tool and a function tool", agent(deploy), ["deploy"]],
])("%s cannot share a name", ([, definition, sourceTools]) => {
  expect(() => placeTools(definition, sourceTools, "box")).toThrow("two tools named deploy");
});
