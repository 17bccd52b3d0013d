import { createSource, defineTool } from "@farhand/kit";
import { SqliteStore } from "@farhand/store-sqlite";

await using store = await SqliteStore.open("chats.db");
await using source = await createSource({ store, listen: { port: 7420 } });
if ((await source.workers()).length === 0) console.log("--join", await source.pair("box"));
await source.waitForWorker("box");

const chat = await source.createChat({
  worker: "box",
  agent: { kind: "prompt", name: "coder", model: { id: "auto" } },
  tools: [defineTool({ name: "ticket", description: "Today's task.", handler: () => "Fix CI." })],
  onApproval: ({ subject }) => subject === "npm test",
});
for await (const event of await chat.send("Do today's task.")) {
  if (event.type === "message.delta") process.stdout.write(event.text);
}
