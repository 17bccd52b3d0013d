import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { FarhandClient } from "@farhand/client";
import type { Json } from "@farhand/core";
import type { PromptRequest } from "@farhand/core/api";
import { type ModelReply, type ModelRequest } from "@farhand/harness";
import { Cluster } from "@farhand/scenarios/support/cluster";
import { stalled } from "@farhand/scenarios/support/replies";
import { crowded, nested, roomyAgent } from "./inputs.ts";
import { type Door, heapCap } from "./trial.ts";

function reply(request: ModelRequest): ModelReply | string {
  const { prompt, toolResults } = request;
  const [, task, size] = /(produce|nest|crowd|stall) (\d+)\s*$/.exec(prompt.slice(-100)) ?? [];
  if (task === "stall") return stalled("Well")(request);
  if (!task || toolResults.length > 0) return "Done.";
  const shape = task === "nest" ? nested : crowded;
  const input: Json =
    task === "produce"
      ? { length: Number(size) }
      : { length: 1, extra: JSON.parse(shape(Number(size))) };
  return { toolCalls: [{ name: "produce", input }] };
}

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** A `serve` on SQLite, a worker on the real runtime, and a chat that must outlast every trial. */
export async function startRig(resources: AsyncDisposableStack) {
  const cluster = resources.use(await Cluster.start(reply));
  cluster.env = { NODE_OPTIONS: heapCap };
  const serve = await cluster.serve("--tools", fileURLToPath(new URL("tools.ts", import.meta.url)));
  const box = await cluster.addWorker("box", [], cluster.env);
  const { api } = JSON.parse(await readFile(join(cluster.home, "serve.json"), "utf8")) as {
    api: { url: string; token: string };
  };
  const client = new FarhandClient(api);
  const agent = roomyAgent(cluster.model.url);
  await cluster.writeAgent(agent);
  const newChat = async (worker = "box") => (await client.createChat({ agent, worker })).id;

  /** Throws unless the turn and its tool calls succeed. */
  async function run(id: string, prompt: PromptRequest): Promise<void> {
    const { seq } = await client.send(id, prompt);
    for await (const event of await client.follow(id, seq, AbortSignal.timeout(30_000))) {
      if (event.type === "tool.ended" && event.status !== "succeeded")
        throw new Error(event.output);
      if (event.type !== "turn.ended") continue;
      if (event.status !== "completed") throw new Error(event.error?.message);
      return;
    }
  }

  const bystander = await newChat();
  let turns = 0;
  async function checkBystander(): Promise<void> {
    cluster.model.requests.length = 0;
    await run(bystander, { text: `Bystander ${++turns}` });
    const { conversation = [] } = cluster.model.requests.at(-1) ?? {};
    if (conversation.length !== 2 * turns - 1) throw new Error("another chat lost its history");
    if (await client.getChat("imported").catch(() => false))
      throw new Error("an import left a chat");
  }
  const door = (name: string, more = (): number[] => []): Door => ({
    name,
    pids: () => [serve.pid, box.process.pid, ...more()],
    checkBystander,
  });
  return { cluster, api, client, agent, newChat, run, door };
}
