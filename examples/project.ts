import { mkdtempDisposable, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { agentFor, startPair, startScriptedModel } from "@farhand/harness";

await using model = await startScriptedModel();
await using pair = await startPair();
await using scratch = await mkdtempDisposable(join(tmpdir(), "shop-"));
const { source } = pair;
const agent = agentFor(model.url);
const project = scratch.path;
await writeFile(join(project, "list.txt"), "apples\n");
model.enqueue(
  {
    toolCalls: [{ name: "bash", input: { command: "echo pears >> list.txt", description: "Add" } }],
  },
  "Done.",
);

// #region usage
const chat = await source.createChat({ agent, worker: "worker", project });
await chat.run("Add pears to the list.", { approve: "all" });
const { outcome, changed } = await source.chats.apply(chat.id);
// #endregion
console.log(outcome, changed.paths);
console.log((await readFile(join(project, "list.txt"), "utf8")).trim());
// Output:
// merged [ 'list.txt' ]
// apples
// pears
