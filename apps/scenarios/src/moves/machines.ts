import { mkdir, mkdtempDisposable, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import { offlineEnvironment, startScriptedModel } from "@farhand/harness";
import { createSource, createWorker, type Worker } from "@farhand/kit";
import { MemoryStore } from "@farhand/store-memory";
import { freePort } from "../support/processes.ts";

/** A source and the workers `a` and `b` of pool `ci`, in this process so that they restart quickly. */
export async function startMachines() {
  await using undo = new AsyncDisposableStack();
  const scratch = undo.use(await mkdtempDisposable(join(tmpdir(), "farhand-")));
  const directory = await realpath(scratch.path);
  const model = undo.use(await startScriptedModel());
  const rootOf = (worker: string | null) => join(directory, `${worker ?? "source"}-root`);
  const backendOf = async (worker: string | null) => {
    const home = join(directory, worker ?? "source");
    await Promise.all([mkdir(home), mkdir(rootOf(worker))]);
    const roots = worker === null ? undefined : [rootOf(worker)];
    const env = offlineEnvironment(home);
    return undo.use(new CopilotSdkChatClient({ directory: home, roots, env }));
  };
  const options = {
    store: undo.use(new MemoryStore()),
    listen: { port: await freePort() },
    id: "only",
    failoverMs: 500,
    local: await backendOf(null),
    savesDirectory: join(directory, "saves"),
  };
  const backends = { a: await backendOf("a"), b: await backendOf("b") };
  let source = await createSource(options);
  undo.defer(() => source.close());
  const code = await source.pair("ci", { pool: true });
  const running = new Map<string, Worker>();
  undo.defer(async () => {
    for (const worker of running.values()) await worker.close();
  });

  const start = async (name: "a" | "b") => {
    const worker = await createWorker({
      directory: join(directory, name, "worker"),
      name,
      join: code,
      roots: [rootOf(name)],
      backends: { "github-copilot": backends[name] },
    });
    running.set(name, worker);
    await worker.connected();
    await source.waitForWorker(name);
  };
  const stop = async (name: "a" | "b") => running.get(name)?.close();
  for (const name of ["a", "b"] as const) await start(name);

  const owned = undo.move();
  return {
    directory,
    model,
    rootOf,
    start,
    stop,
    get source() {
      return source;
    },
    /** All that a worker knows of its chats' directories. */
    dropCheckpoints: (name: string) =>
      rm(join(directory, name, "worker", "checkpoints"), { recursive: true, force: true }),
    async restartAll(): Promise<void> {
      await source.close();
      await Promise.all([stop("a"), stop("b")]);
      source = await createSource(options);
      await Promise.all([start("a"), start("b")]);
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
