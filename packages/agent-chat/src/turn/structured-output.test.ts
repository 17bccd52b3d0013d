import { expect, test } from "vitest";
import { checkOutput, compileOutputSchema } from "./structured-output.ts";

test.for([
  [{ type: "object", required: ["n"] }, "{}"],
  [{ properties: { n: { type: "integer" } } }, '{"n":"x"}'],
  [{ type: "array", minItems: 1 }, "[]"],
  [{ $ref: "#/definitions/a", definitions: { a: { type: "string" } } }, "1"],
  [{ $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: "string" }] }, "[1]"],
])("%j refuses %s", ([schema, text]) => {
  expect(() => checkOutput(schema, text)).toThrow(/does not fit/);
});

test("an answer in a code fence is read", () => {
  expect(checkOutput({ type: "array" }, "```json\n[1]\n```\n")).toEqual([1]);
});

test("a schema that is itself wrong is refused before the turn", () => {
  expect(() => compileOutputSchema({ minimum: "1" })).toThrow(/minimum/);
});
