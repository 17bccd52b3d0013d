import { expect, test, vi } from "vitest";
import { z } from "zod";
import { z as zod3 } from "zod/v3";
import { limits } from "../support/limits.ts";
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
  ["a name with a space", { name: "add up" }, "expected 1 to 64 letters"],
  ["an input that is not an object", { input: z.string() }, "must be a z.object()"],
  ["`parameters`", { parameters: input }, "parameters: unknown option. Name it `input`."],
  ["`inputSchema`", { inputSchema: input }, "Name it `input`."],
  ["`execute`", { handler: undefined, execute() {} }, "execute: unknown option. Name it `handler`"],
  ["`isTerminal`", { isTerminal: true }, "Name it `terminal`."],
  ["`skipPermission`", { skipPermission: false }, "unless it has `needsApproval: true`"],
  ["`requiresApproval`", { requiresApproval: true }, "write `needsApproval: true`"],
  ["a misspelt option", { needsAproval: true }, 'Did you mean "needsApproval"?'],
  ["any other option", { defer: "never" }, "The options are name, description, input,"],
  ["an option of the wrong type", { needsApproval: null }, "needsApproval: Invalid input"],
  ["no handler", { handler: undefined }, "handler: expected a function"],
  ["a schema of zod 3", { input: zod3.object({}) }, '"zod/v4"'],
  ["a field of zod 3", { input: z.object({ a: zod3.string() }) }, "only zod 4 schemas"],
  ["a bare shape", { input: { a: z.number() } }, "Put it in z.object()."],
  ["a JSON Schema", { input: { type: "object" } }, "z.fromJSONSchema()"],
  ["a field that JSON cannot hold", { input: z.object({ at: z.date() }) }, "z.iso.datetime()"],
])("%s is refused when the tool is defined, with the cure", ([, options, cure]) => {
  expect(() => tool(options)).toThrow(
    expect.objectContaining({ code: "invalid_input", message: expect.stringContaining(cure) }),
  );
});

test("the Copilot SDK's form, with the name first, is answered with this one", () => {
  expect(() => defineTool("add", { handler() {} })).toThrow("defineTool({ name, description");
});

test("a JSON Schema works as the error says", () => {
  const schema = { type: "object", properties: { a: { type: "number" } }, required: ["a"] };
  const add = tool({ input: z.fromJSONSchema(schema) });
  expect(add.inputSchema).toMatchObject(schema);
  expect(add.faultIn({})).toContain("at a");
});
