import { expect, test } from "vitest";
import { inputFault } from "./input-fault.ts";

const tool = {
  name: "search",
  inputSchema: {
    type: "object" as const,
    properties: { query: { type: "string" }, limit: { type: "number", default: 10 } },
    required: ["query", "limit"],
  },
};

test.for([
  [{ qeury: "a" }, "Invalid input: it lacks query."],
  [null, "Invalid input: it lacks query."],
  [["a"], "Invalid input: expected an object."],
  [{ query: "a" }, undefined],
  [{ query: "a", limit: "5", more: true }, undefined],
])("the input %j gives %j", ([input, fault]) => {
  expect(inputFault(tool, input)).toBe(fault);
});
