import { mkdir } from "node:fs/promises";
import { startScriptedModel } from "@farhand/harness";
import { createSource, createWorker } from "@farhand/kit";
import { MemoryStore } from "@farhand/store-memory";
import { CompletionsBackend } from "./own-backend.ts";

await mkdir("data/project", { recursive: true });
await using model = await startScriptedModel();
const command = "echo hello > note.txt && cat note.txt";
model.enqueue({ toolCalls: [{ name: "bash", input: { command } }] }, "I wrote the note.");
await using source = await createSource({ store: new MemoryStore(), listen: { port: 0 } });
const join = await source.pair("box");

// #region serve
const machine = { directory: "data/box", roots: ["data/project"] };
await using completions = new CompletionsBackend(machine);
await using worker = await createWorker({ ...machine, join, backends: { completions } });

const chat = await source.createChat({
  worker: worker.name,
  agent: {
    kind: "prompt",
    name: "writer",
    model: {
      provider: "completions",
      id: "qwen3-coder",
      connection: { endpoint: model.url },
      options: { temperature: 0.2 },
    },
  },
});
// #endregion

for await (const event of await chat.send("Write a note.", { approve: "ask" })) {
  if (event.type === "turn.ended") console.log(event.status, event.text);
  if (event.type !== "approval.requested") continue;
  console.log("Approving:", event.subject);
  await chat.answer(event.requestId, { approved: true });
}
// Output:
// Approving: echo hello > note.txt && cat note.txt
// completed I wrote the note.
