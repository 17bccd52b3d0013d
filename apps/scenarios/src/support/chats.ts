import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import type { StreamEvent } from "@farhand/core";
import {
  agentFor,
  offlineEnvironment,
  type PairOptions,
  startPair,
  startScriptedModel,
} from "@farhand/harness";
import { type ChatSettings, createWorker, type Turn } from "@farhand/kit";

/** A scripted model, and a source and a worker in this process, on the real runtime. */
export async function startRemote(options?: PairOptions) {
  const model = await startScriptedModel();
  const pair = await startPair(options);
  const others = new AsyncDisposableStack();
  const restarts = new Map<string, () => Promise<void>>();
  return {
    ...pair,
    model,
    newChat: (settings?: ChatSettings) =>
      pair.source.createChat({
        worker: "worker",
        ...settings,
        agent: settings?.agent ?? agentFor(model.url),
      }),
    /** Another worker, with an empty disk. Returns its root. */
    async addWorker(name: string): Promise<string> {
      const directory = join(pair.root, "..", name);
      const root = `${directory}-root`;
      await mkdir(root);
      const env = offlineEnvironment(directory);
      const copilot = others.use(
        new CopilotSdkChatClient({ ...options?.copilot, directory, roots: [root], env }),
      );
      const settings = { directory, roots: [root], backends: { "github-copilot": copilot } };
      let worker = await createWorker({ ...settings, join: await pair.source.pair(name) });
      others.defer(() => worker.close());
      restarts.set(name, async () => {
        await worker.close();
        worker = await createWorker(settings);
      });
      await pair.source.waitForWorker(name);
      return root;
    },
    /** For one that `addWorker` made. It keeps its disk. */
    restartWorker: (name: string) => restarts.get(name)?.(),
    async [Symbol.asyncDispose]() {
      await others.disposeAsync();
      await pair.close();
      await model.close();
    },
  };
}

/** The first event of a turn that has these fields. Throws if the turn ends without one. */
export async function eventOf(turn: Turn, fields: object): Promise<StreamEvent> {
  for await (const event of turn) {
    if (Object.entries(fields).every(([name, value]) => Reflect.get(event, name) === value))
      return event;
  }
  throw new Error(
    `The turn ended with no ${JSON.stringify(fields)}: ${JSON.stringify(await turn.ended())}`,
  );
}
