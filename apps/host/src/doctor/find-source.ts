import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { FarhandClient } from "@farhand/client";
import { FarhandError, hasCode, type WorkerStatus } from "@farhand/core";
import { brokenBy, examine, type Finding } from "@farhand/core/api";
import { abortable, isProcessGone } from "@farhand/core/support";
import { linkWorkers, serveClient, replaceServe, type StoreOption } from "../connect.ts";
import { readServeNote, type ServeNote } from "../home.ts";
import { hubAccess } from "../hub-token.ts";
import { existingSecret, newSecret } from "../secret.ts";
import { inspectStore, openStore, storeFingerprint } from "../stores.ts";

/** What is known of the source before it is asked anything. With no `client`, the way ends here. */
export interface FoundSource {
  store?: Finding;
  source?: Finding;
  client?: FarhandClient;
  /** Where it listens for workers. */
  workerUrl?: string;
  /** Nothing has been stored here yet. */
  isFresh?: boolean;
  /** Set if this process is the source: it then has to let the workers in. */
  link?: (workers: WorkerStatus[]) => Promise<void>;
}

/** Longer than a source waits for MongoDB, which it asks for the caller's token. */
const timeoutMs = 8000;

/** The source that any other command would use. All that it opens is closed with `resources`. */
export async function findSource(
  resources: AsyncDisposableStack,
  { store, server }: StoreOption,
): Promise<FoundSource> {
  if (server) {
    const { remoteClient } = await import("../remote-server.ts");
    // Only once it is known to hold no token may the address be shown.
    return askWhoItIs(() => [remoteClient(server), server]);
  }
  const note = await readServeNote();
  const { api } = note ?? {};
  const isOurs = await Promise.try(() => api?.store === storeFingerprint(store)).catch(() => false);
  const client = isOurs || store === undefined ? serveClient(api, store) : undefined;
  if (api && client) {
    const [answered, inspected] = await Promise.all([
      askWhoItIs(() => [client, `\`farhand serve\` (process ${api.pid}) at ${api.url}`]),
      isOurs ? inspect(store) : undefined,
    ]);
    return { ...answered, store: inspected?.store };
  }

  const found = await inspect(store);
  if (found.store.state === "broken") return found;
  if (api && (isOurs || store === undefined)) {
    const seen = `\`farhand serve\` (process ${api.pid}) was killed, or has crashed.`;
    const source: Finding = { hop: "source", state: "broken", code: "link_down", seen };
    return { store: isOurs ? found.store : undefined, source };
  }
  // A store that was named but does not exist may be a typing mistake.
  if (found.isFresh && store !== undefined) found.store.state = "note";
  else if (found.isFresh && note) {
    const seen = "The last `farhand serve` here used another store. Name it, to have it checked.";
    found.store = { hop: "store", state: "note", seen };
  }
  return { ...found, ...(await becomeSource(resources, found.isFresh ? "memory" : store, note)) };
}

async function askWhoItIs(find: () => [FarhandClient, name: string]): Promise<FoundSource> {
  const found: FoundSource = {};
  const source = await examine("source", async () => {
    const [client, name] = find();
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      found.workerUrl = (await abortable(client.me(signal), signal)).workerUrl;
      found.client = client;
    } catch (error) {
      if (signal.aborted)
        throw new FarhandError("link_down", `${name} gave no answer in 8 s. It may be suspended.`, {
          reason: "no_answer",
        });
      if (!hasCode(error, "store_unavailable")) throw error;
      found.store = brokenBy("store", error);
    }
    return `${name} answers.`;
  });
  return { ...found, source };
}

async function inspect(option: string | undefined) {
  let isFresh = false;
  const store = await examine("store", async () => {
    const seen = await abortable(inspectStore(option), AbortSignal.timeout(2 * timeoutMs));
    isFresh = seen === undefined;
    return seen ?? "There is none yet. The first chat or pairing makes it.";
  });
  return { store, isFresh };
}

async function becomeSource(
  resources: AsyncDisposableStack,
  store: string | undefined,
  note: ServeNote | undefined,
): Promise<FoundSource> {
  const directory = await mkdtemp(join(tmpdir(), "farhand-doctor-"));
  resources.defer(() => rm(directory, { recursive: true, force: true, maxRetries: 3 }));
  const { source, client } = await replaceServe(resources, note, {
    store: resources.use(await openStore(store)),
    // Only a store that has no key yet, and so no worker to link, will take a made-up one.
    secret: (await existingSecret()) ?? newSecret(),
    // The hub is checked with the token that the next `serve` would use.
    hub: process.env.FARHAND_HUB_TOKEN ? await hubAccess(note?.hub?.urls) : note?.hub,
    directory,
  });
  const seen = "No `farhand serve` is running, so each command is the source for a while.";
  return {
    client,
    source: { hop: "source", state: note ? "note" : "ok", seen },
    async link(workers) {
      // This store may be a copy of the running `serve`'s, whose workers would then leave it for this process.
      if (note?.api && !isProcessGone(note.api.pid)) {
        const message = "A `farhand serve` with another store is running, so no worker is linked.";
        throw new FarhandError("conflict", message, { reason: "locked" });
      }
      await linkWorkers(resources, source, { workers, store, note });
    },
  };
}
