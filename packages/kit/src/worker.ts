import { join } from "node:path";
import { type Backends, ChatClientListener } from "@farhand/chat-listener";
import { WorkerEndpoint, type WorkerEndpointOptions } from "@farhand/transport";
import { lockFile } from "./lock-file.ts";

export interface WorkerOptions extends Omit<WorkerEndpointOptions, "keyFile" | "services"> {
  /** Holds the worker's key. With it, a worker that has joined needs no `join` again. */
  directory: string;
  /** The back end for each `model.provider`. Closing the worker leaves them open. */
  backends: Backends;
}

/** The side that runs chats for one source. */
export interface Worker
  extends AsyncDisposable, Pick<WorkerEndpoint, "name" | "url" | "done" | "connected"> {
  /** Stops every chat. A source sees their running turns as interrupted once the worker is back. */
  close(): Promise<void>;
}

/** Resolves once the worker is listening or has begun to dial; `connected()` waits for the link. */
export async function createWorker(options: WorkerOptions): Promise<Worker> {
  const { directory, backends, clock, logger } = options;
  await using undo = new AsyncDisposableStack();
  undo.use(
    lockFile(join(directory, "worker.lock"), `A worker is already running from ${directory}.`),
  );
  const listener = undo.use(
    new ChatClientListener({ backends, directory: join(directory, "outbox"), clock, logger }),
  );
  const { services } = listener;
  const endpoint = undo.use(
    await WorkerEndpoint.start({ ...options, keyFile: join(directory, "key.json"), services }),
  );

  const owned = undo.move();
  // A worker that has been unpaired must not go on with that source's turns.
  endpoint.done.catch(() => listener.close());
  return {
    name: endpoint.name,
    url: endpoint.url,
    done: endpoint.done,
    connected: (signal) => endpoint.connected(signal),
    close: () => owned.disposeAsync(),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
