import { join } from "node:path";
import { agentFor } from "@farhand/harness";
import { type AgentChat, createSource, defineTool } from "@farhand/kit";
import { Farhand, runtimePid } from "@farhand/scenarios/support/processes";
import { SqliteStore } from "@farhand/store-sqlite";
import type { Conversation } from "./contender.ts";
import type { Stage } from "./stage.ts";

const lookUp = defineTool({ name: "look_up", description: "Looks up.", handler: () => "Found." });

/** Farhand as shipped: a source on SQLite in this process, and `farhand worker` behind an encrypted link. */
export async function startFarhand(stage: Stage, viaHub?: { url: string; token: string }) {
  const storePath = join(await stage.directory(), "source.db");
  const store = stage.use(await SqliteStore.open(storePath));
  const [root, savesDirectory] = [await stage.directory(), await stage.directory()];
  const hubRelay = viaHub && (await stage.relay(viaHub.url));
  const way = hubRelay
    ? { hub: { urls: [hubRelay.url], token: viaHub.token } }
    : { listen: { port: 0 } };
  const source = stage.use(await createSource({ store, ...way, tools: [lookUp], savesDirectory }));
  const relay = hubRelay ?? (await stage.relay(source.url ?? ""));
  const addWorker = async (name: string, cwd?: string) => {
    const args = [
      "worker",
      "--join",
      await source.pair(name, viaHub ? {} : { url: relay.url }),
      "--root",
      cwd ?? (await stage.directory()),
    ];
    const worker = stage.use(new Farhand(await stage.directory(), args));
    await source.waitForWorker(name);
    return [worker.pid, await runtimePid(worker)];
  };
  const converse = (chat: AgentChat): Conversation & { chat: AgentChat } => ({
    chat,
    async turn(prompt, onText) {
      for await (const event of await chat.send(prompt, { approve: "all" })) {
        if (event.type === "message.delta") onText?.();
        if (event.type === "turn.ended" && event.status !== "completed")
          throw new Error(JSON.stringify(event));
      }
    },
    close: () => chat.close(),
    reopen: async () => converse(await source.openChat(chat.id)),
  });
  return {
    store,
    storePath,
    /** That of the first worker. */
    root,
    source,
    addWorker,
    converse,
    /** The source, the worker and its runtime. */
    pids: [process.pid, ...(await addWorker("worker", root))],
    create: async () =>
      converse(await source.createChat({ agent: agentFor(stage.modelUrl), worker: "worker" })),
    // Both sides dial a hub, so each byte crosses its relay twice.
    network: (roundTripMs: number) => relay.set(viaHub ? roundTripMs / 2 : roundTripMs),
  };
}
