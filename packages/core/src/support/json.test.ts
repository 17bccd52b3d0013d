import * as fc from "fast-check";
import { expect, test } from "vitest";
import { jsonSchema, parseBoundedJson } from "./json.ts";
import { limits } from "./limits.ts";

const exceeded = expect.objectContaining({ code: "limit_exceeded" });
const nested = (levels, inner = "0") => "[".repeat(levels) + inner + "]".repeat(levels);
const zeros = (values) => JSON.stringify(Array.from({ length: values - 1 }, () => 0));

test("a document is parsed at each limit, and refused just past it", () => {
  for (const [make, limit] of [
    [nested, limits.documentDepth],
    [zeros, limits.documentValues],
  ]) {
    expect(JSON.stringify(parseBoundedJson(make(limit), "It"))).toBe(make(limit));
    expect(() => parseBoundedJson(make(limit + 1), "It")).toThrow(exceeded);
  }
});

test("a kept value passes at each limit, and not just past it", () => {
  const passes = (text) => jsonSchema.safeParse(JSON.parse(text)).success;
  expect([0, 1].map((more) => passes(nested(limits.jsonDepth + more)))).toEqual([true, false]);
  expect([0, 1].map((more) => passes(zeros(limits.jsonValues + more)))).toEqual([true, false]);
});

test("no string counts as nesting, or hides the nesting after it", async () => {
  const text = fc.string({ unit: fc.constantFrom('"', "\\", "[", "]", "{", "}", ",", "a") });
  const property = fc.property(text, (value) => {
    const within = (levels) =>
      `[${JSON.stringify(value)},${nested(levels, JSON.stringify(value))}]`;
    expect(parseBoundedJson(within(limits.documentDepth - 1), "It")[0]).toBe(value);
    expect(() => parseBoundedJson(within(limits.documentDepth), "It")).toThrow(exceeded);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
