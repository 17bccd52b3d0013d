import { once } from "node:events";
import { mkdir, mkdtempDisposable, realpath } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FarhandClient, type Live, type Snapshot } from "@farhand/client";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import type { ChatEvent, Store } from "@farhand/core";
import type { EventBody } from "@farhand/core/chat";
import {
  agentFor,
  type ModelScript,
  offlineEnvironment,
  startScriptedModel,
} from "@farhand/harness";
import { createSource, type SourceOptions } from "@farhand/kit";
import { type ApiOptions, createApi, Tokens } from "@farhand/server";
import { MemoryStore } from "@farhand/store-memory";
import { getRequestListener } from "@hono/node-server";

/** A source on the real runtime, with its API on a socket. Its default agent has a scripted model. */
export async function startApi(
  options: ApiOptions = {},
  ofSource: Partial<SourceOptions> = {},
  script?: ModelScript,
) {
  await using undo = new AsyncDisposableStack();
  const scratch = undo.use(await mkdtempDisposable(join(tmpdir(), "farhand-")));
  const home = await realpath(scratch.path);
  const directory = join(home, "project");
  await mkdir(directory);
  const model = undo.use(await startScriptedModel(script));
  const env = offlineEnvironment(home);
  const local = undo.use(
    new CopilotSdkChatClient({ directory: join(home, "data"), roots: [directory], env }),
  );
  const store = ofSource.store ?? new MemoryStore();
  const source = undo.use(
    await createSource({ local, savesDirectory: join(home, "saves"), ...ofSource, store }),
  );
  const agent = agentFor(model.url);
  const agents = {
    defaultName: "usual",
    names: () => ["usual"],
    find: async (name: string) => (name === "usual" ? { agent } : undefined),
  };
  const tokens = new Tokens(store);
  const token = await tokens.create("test", "full");
  const api = createApi(source, { tokens, agents, ...options });
  const listener = getRequestListener(api, { overrideGlobalObjects: false });
  const server = createServer((...args) => void listener(...args)).listen(0, "127.0.0.1");
  undo.defer(() => server.close().closeAllConnections());
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = new FarhandClient({ url, token });
  const owned = undo.move();
  const parts = { url, token, tokens, client, api, server, source, store, model, agent, directory };
  return { ...parts, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** Subscribes for as long as the result is held. */
export function hold<T>(view: Live<T>) {
  return {
    [Symbol.dispose]: view.subscribe(() => {}),
    until: (test: (snapshot: Snapshot<T>) => unknown) =>
      new Promise<Snapshot<T>>((resolve) => {
        const check = () => {
          if (!test(view.snapshot())) return;
          resolve(view.snapshot());
          unsubscribe();
        };
        const unsubscribe = view.subscribe(check);
        check();
      }),
  };
}

/** Adds ended turns to the log of a chat that is not open. Its summary does not follow them. */
export async function addTurns(
  store: Store,
  id: string,
  turns: number,
  messagesEach = 1,
): Promise<void> {
  const { lease, lastSeq } = await store.acquireLease(id, "filler", 60_000);
  const events: ChatEvent[] = [];
  for (let turn = 0; turn < turns; turn++) {
    const turnId = crypto.randomUUID();
    const add = (body: EventBody) =>
      events.push({ ...body, chatId: id, turnId, seq: lastSeq + events.length + 1, at: 0 });
    add({ type: "turn.started", text: `Prompt ${turn}`, approve: "none" });
    for (let index = 0; index < messagesEach; index++)
      add({
        type: "message.completed",
        messageId: `m${index}`,
        kind: "text",
        text: "Words. ".repeat(50),
      });
    add({ type: "turn.ended", status: "completed", text: "" });
  }
  await store.commit(id, { id: crypto.randomUUID(), epoch: lease.epoch, events });
  await store.releaseLease(id, lease.epoch);
}
