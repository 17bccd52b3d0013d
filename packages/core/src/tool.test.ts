import { expect, test, vi } from "vitest";
import { z } from "zod";
import { limits } from "./limits.ts";
import { defineTool } from "./tool.ts";

const context = { chatId: "chat", turnId: "turn", callId: "call" };
const tool = (options) =>
  defineTool({ name: "add", description: "Adds.", handler() {}, ...options });
const input = z.object({ a: z.number().describe("The first."), b: z.number().default(1) });

test("the model is shown the schema of what it must write", () => {
  expect(tool({ input }).inputSchema).toEqual({
    type: "object",
    properties: {
      a: { type: "number", description: "The first." },
      b: { type: "number", default: 1 },
    },
    required: ["a"],
  });
});

test("a tool needs approval only if it says so", () => {
  expect([tool({}), tool({ needsApproval: true })].map((t) => t.needsApproval)).toEqual([
    false,
    true,
  ]);
});

test("the handler gets the parsed input and the context", async () => {
  const handler = vi.fn();
  await tool({ input, handler }).call({ a: 2, extra: true }, context);
  expect(handler.mock.calls).toEqual([[{ a: 2, b: 1 }, context]]);
});

test("bad input names its field, and never reaches the handler", async () => {
  const handler = vi.fn();
  const result = await tool({ input, handler }).call({ a: "two" }, context);
  expect(result).toEqual({ status: "failed", output: expect.stringContaining("at a") });
  expect(handler).not.toHaveBeenCalled();
});

test("bad input is known before the call, in the words of the call's refusal", async () => {
  const add = tool({ input });
  expect(add.faultIn({ a: "two" })).toBe((await add.call({ a: "two" }, context)).output);
  expect([add.faultIn({ a: 2 }), tool({}).faultIn(null)]).toEqual([undefined, undefined]);
});

test("an asynchronous check is left to the call, even one that rejects", async () => {
  const add = tool({ input: input.refine(() => Promise.reject(new Error("No database."))) });
  expect(add.faultIn({ a: 2 })).toBeUndefined();
  expect(await add.call({ a: 2 }, context)).toEqual({ status: "failed", output: "No database." });
});

test.for([
  ["as it is", "as it is"],
  [{ sum: 3 }, '{"sum":3}'],
  [null, "null"],
  [undefined, ""],
])("%j reaches the model as %j", async ([value, output]) => {
  const result = await tool({ handler: async () => value }).call(null, context);
  expect(result).toEqual({ status: "succeeded", output });
});

test.for([
  ["rejects", () => Promise.reject(new Error("No luck.")), "No luck."],
  ["throws", () => JSON.parse("{"), "JSON"],
  ["returns what JSON cannot hold", () => 1n, "BigInt"],
  ["returns too much", () => "x".repeat(limits.toolResultLength + 1), "add ran, but"],
])("a handler that %s gives a failed result", async ([, handler, text]) => {
  const result = await tool({ handler }).call({}, context);
  expect(result).toEqual({ status: "failed", output: expect.stringContaining(text) });
});

test("an error's message is bounded, as a result is", async () => {
  const handler = () => Promise.reject(new Error("x".repeat(limits.toolResultLength + 1)));
  const { output } = await tool({ handler }).call({}, context);
  expect(output.length).toBeLessThanOrEqual(limits.toolResultLength);
});

test.for([
  ["a name with a space", { name: "add up" }],
  ["an input that is not an object", { input: z.string() }],
])("%s is refused when the tool is defined", ([, options]) => {
  expect(() => tool(options)).toThrow(expect.objectContaining({ code: "invalid_input" }));
});
