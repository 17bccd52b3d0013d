import { join } from "node:path";
import { ChatClientListener, type ListenerOptions } from "@farhand/chat-listener";
import { type Backends, systemClock } from "@farhand/core";
import { withTimeout } from "@farhand/core/support";
import { readKeyFile, WorkerEndpoint, type WorkerEndpointOptions } from "@farhand/transport";
import { copiesBeside } from "@farhand/workdirs";
import { type CopiesOptions, LocalWorkdirs } from "@farhand/workdirs/local";
import { lockFile } from "./lock-file.ts";

export interface WorkerOptions
  extends
    Omit<WorkerEndpointOptions, "keyFile" | "services">,
    Pick<ListenerOptions, "labels" | "capacity">,
    CopiesOptions {
  /** Holds the worker's key. With it, a worker that has joined needs no `join` again. */
  directory: string;
  /** The back end for each `model.provider`. Closing the worker leaves them open. */
  backends: Backends;
  /**
   * The back ends' roots. With them, a source can checkpoint and fetch the files there, move a
   * chat's files into a directory that holds no other work, and have copies of projects made. With
   * an empty list, here and for the back ends, the worker serves copies only.
   */
  roots?: string[];
  /** The most that the files of one checkpoint may come to. Default 256 MiB. */
  checkpointBytes?: number;
}

/** The side that runs chats for one source. */
export interface Worker
  extends AsyncDisposable, Pick<WorkerEndpoint, "name" | "url" | "done" | "connected"> {
  /**
   * Closes, but first lets the running turns end, for up to `ms`, and hands the rest over with
   * their files. Meanwhile it is given no pool chat.
   */
  drain(ms: number): Promise<void>;
  /** Stops every chat. A source sees their running turns as interrupted once the worker is back. */
  close(): Promise<void>;
}

/** Resolves once the worker is listening or has begun to dial; `connected()` waits for the link. */
export async function createWorker(options: WorkerOptions): Promise<Worker> {
  const { directory, roots, checkpointBytes: maxBytes } = options;
  const keyFile = join(directory, "key.json");
  // This refuses a later release's directory, since the key file's format stands for all of it.
  await readKeyFile(keyFile);
  await using undo = new AsyncDisposableStack();
  undo.use(
    lockFile(
      join(directory, "worker.lock"),
      `A worker is already running from ${directory}. Stop it first.`,
    ),
  );
  const workdirs =
    roots &&
    undo.use(
      new LocalWorkdirs({
        directory: join(directory, "checkpoints"),
        savesDirectory: join(directory, "saves"),
        roots,
        maxBytes,
        copiesDirectory: options.copiesDirectory ?? copiesBeside(directory),
        copiesBytes: options.copiesBytes,
        trustsPacks: true,
        clock: options.clock,
        logger: options.logger,
      }),
    );
  const listener = undo.use(
    new ChatClientListener({ ...options, directory: join(directory, "outbox"), workdirs }),
  );
  const { services } = listener;
  const endpoint = undo.use(await WorkerEndpoint.start({ ...options, keyFile, services }));

  const owned = undo.move();
  // A worker that has been unpaired must not go on with that source's turns.
  endpoint.done.catch(() => listener.close());
  return {
    name: endpoint.name,
    url: endpoint.url,
    done: endpoint.done,
    connected: (signal) => endpoint.connected(signal),
    async drain(ms) {
      await withTimeout(options.clock ?? systemClock, ms, (until) => listener.drain(until));
      await owned.disposeAsync();
    },
    close: () => owned.disposeAsync(),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
