import assert from "node:assert/strict";
import { agentFor, startPair, startScriptedModel } from "@farhand/harness";
import { defineTool } from "@farhand/kit";

await using model = await startScriptedModel();
await using pair = await startPair();
const price = defineTool({ name: "price", description: "The price.", handler: () => 42 });
const agent = agentFor(model.url);
const chat = await pair.source.createChat({ agent, worker: "worker", tools: [price] });

model.enqueue({ toolCalls: [{ name: "price" }] }, ({ toolResults }) => {
  pair.link.cut();
  return `It costs ${toolResults[0]}.`;
});
assert.equal((await chat.run("How much?")).text, "It costs 42.");
