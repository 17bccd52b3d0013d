import { mkdir, mkdtempDisposable, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CopilotSdkChatClient, type CopilotSdkOptions } from "@farhand/copilot-sdk";
import type { AgentDefinitionInput } from "@farhand/core";
import {
  createSource,
  createWorker,
  type Source,
  type SourceOptions,
  type Worker,
} from "@farhand/kit";
import { MemoryStore } from "@farhand/store-memory";
import { type FaultyLink, startFaultyLink } from "./faulty-link.ts";
import type { HubRelayHarness } from "./hub-relay-harness.ts";

export interface PairOptions {
  /** Default store: a new one in memory. */
  source?: Partial<SourceOptions>;
  /** With no `sdk`, the worker runs the real runtime, offline and with a scratch home. */
  copilot?: Partial<CopilotSdkOptions>;
  /** Links the two through this hub, which stays the caller's. */
  hub?: HubRelayHarness;
}

export interface Pair extends AsyncDisposable {
  source: Source;
  /** Its name is `worker`. */
  worker: Worker;
  /** Between the two. It passes everything until told otherwise. */
  link: FaultyLink;
  /** The worker's only root, an empty directory. */
  root: string;
  close(): Promise<void>;
}

/** A source and a worker in this process, paired and linked over a real socket. */
export async function startPair(options: PairOptions = {}): Promise<Pair> {
  await using undo = new AsyncDisposableStack();
  const scratch = await realpath(
    undo.use(await mkdtempDisposable(join(tmpdir(), "farhand-"))).path,
  );
  const root = join(scratch, "root");
  await mkdir(root);

  const directory = join(scratch, "worker");
  const env = { ...offlineEnvironment(scratch), ...options.copilot?.env };
  const copilot = undo.use(
    new CopilotSdkChatClient({ directory, roots: [root], ...options.copilot, env }),
  );
  const store = options.source?.store ?? undo.use(new MemoryStore());
  const { hub } = options;
  const way = hub ? { hub: hub.access } : { listen: { port: 0 } };
  const savesDirectory = join(scratch, "saves");
  const source = undo.use(await createSource({ ...way, savesDirectory, ...options.source, store }));
  const link = hub?.link ?? undo.use(await startFaultyLink({ target: source.url ?? "" }));
  const code = await source.pair("worker", hub ? {} : { url: link.url });
  const { timings } = options.source ?? {};
  const worker = undo.use(
    await createWorker({
      directory,
      join: code,
      roots: [root],
      backends: { "github-copilot": copilot },
      timings,
    }),
  );
  await source.waitForWorker(worker.name);

  const owned = undo.move();
  const close = () => owned.disposeAsync();
  return { source, worker, link, root, close, [Symbol.asyncDispose]: close };
}

/** Keeps a runtime off the network, and away from the user's own sign-in and settings. */
export function offlineEnvironment(home: string): Record<string, string> {
  const noToken = { COPILOT_GITHUB_TOKEN: "", GH_TOKEN: "", GITHUB_TOKEN: "" };
  const homes = {
    HOME: home,
    USERPROFILE: home,
    COPILOT_HOME: join(home, ".copilot"),
    GH_CONFIG_DIR: join(home, ".gh"),
  };
  return {
    COPILOT_OFFLINE: "true",
    NO_PROXY: "127.0.0.1",
    no_proxy: "127.0.0.1",
    ...homes,
    ...noToken,
  };
}

/** An agent for the model at `endpoint`, such as a scripted one's `url`. */
export function agentFor(
  endpoint: string,
  rest: Partial<AgentDefinitionInput> = {},
): AgentDefinitionInput {
  return {
    kind: "prompt",
    name: "scripted",
    model: { id: "scripted", connection: { endpoint } },
    ...rest,
  };
}
