import { mkdir, mkdtempDisposable, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ChatEvent } from "@farhand/core";
import { agentFor, type ModelScript, startFaultyLink, startScriptedModel } from "@farhand/harness";
import { type AgentChat, type ChatSettings, createSource, type SourceOptions } from "@farhand/kit";
import { SqliteStore } from "@farhand/store-sqlite";
import { Farhand, freePort, runtimePid } from "./processes.ts";

/** A source in this process, a scripted model, and `farhand worker` processes that join pool `ci`. */
export async function startPool(script?: ModelScript, options: Partial<SourceOptions> = {}) {
  const owned = new AsyncDisposableStack();
  const directory = await realpath(
    owned.use(await mkdtempDisposable(join(tmpdir(), "farhand-"))).path,
  );
  const model = owned.use(await startScriptedModel(script));
  const store = owned.use(await SqliteStore.open(join(directory, "source.db")));
  const listen = { port: await freePort() };
  const startSource = () =>
    createSource({ store, listen, id: "only", failoverMs: 1500, ...options });
  let source = await startSource();
  owned.defer(() => source.close());

  return {
    directory,
    model,
    get source() {
      return source;
    },
    async restartSource(): Promise<void> {
      await source.close();
      source = await startSource();
    },
    newChat: (settings?: ChatSettings) =>
      source.createChat({ pool: "ci", ...settings, agent: settings?.agent ?? agentFor(model.url) }),
    logOf: (chat: AgentChat): Promise<ChatEvent[]> =>
      source.chats.readEvents(chat.id, { limit: 1000 }),
    /** Each has a link of its own to break. Add them one at a time. */
    async addWorker(name: string, ...args: string[]) {
      const [home, root] = [join(directory, name), join(directory, `${name}-root`)];
      await Promise.all([mkdir(home), mkdir(root)]);
      const link = owned.use(await startFaultyLink({ target: source.url ?? "" }));
      const code = await source.pair("ci", { pool: true, url: link.url });
      const start = async () => {
        const process = owned.use(
          new Farhand(home, ["worker", "--join", code, "--name", name, "--root", root, ...args]),
        );
        await Promise.all([runtimePid(process), process.printed(/is online/)]);
        return process;
      };
      const worker = {
        name,
        home,
        root,
        link,
        process: await start(),
        restart: async () => void (worker.process = await start()),
        /** Kills it, and deletes its disk. */
        async destroy() {
          await worker.process.kill();
          for (const path of [home, root])
            await rm(path, { recursive: true, force: true, maxRetries: 5 });
        },
      };
      return worker;
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
