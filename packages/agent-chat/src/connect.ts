import { type ChatClient, type Clock, FarhandError, hasCode } from "@farhand/core";
import type { ClientInfo } from "@farhand/core/backend";
import { withTimeout } from "@farhand/core/support";
import type { Copies, Merges, Workdirs } from "@farhand/core/workdirs";

/** How a source gets hold of its workers. */
export interface Workers {
  /** The chat client on a worker, or for null the source's own. May throw if there is none. */
  clientFor: (worker: string | null) => ChatClient;
  /** How long a new chat, a prompt or a move waits for its worker before it is refused. */
  connectMs: number;
  clock: Clock;
}

export interface Connection {
  client: ChatClient;
  info: ClientInfo;
}

/** A worker that is linked says who it is well within this. */
const promptlyMs = 500;

/** Allows for a worker that is just now reconnecting. Throws `worker_offline` if it stays away. */
export async function connect(
  { clientFor, clock, connectMs }: Workers,
  worker: string | null,
  signal: AbortSignal,
): Promise<Connection> {
  const client = clientFor(worker);
  let why = `Worker ${worker} is offline. Start \`farhand worker\` on its machine, or choose another.`;
  const ask = (until: AbortSignal) => client.info(until, (detail) => (why = detail));
  const reason = () => new FarhandError("worker_offline", why);
  return { client, info: await withTimeout(clock, connectMs, ask, { signal, reason }) };
}

/** How often in a row a transfer's link may be cut with nothing gained. */
const fruitlessCuts = 3;

/**
 * Tries a transfer again after each cut, for as long as the worker comes back and `progress` grows.
 * Then it throws the last `link_down`.
 */
export async function acrossCuts<T>(
  host: Workers,
  { worker, signal }: { worker: string | null; signal: AbortSignal },
  transfer: () => Promise<T>,
  progress: () => number | Promise<number>,
): Promise<T> {
  for (let cuts = 0, furthest = 0; ;) {
    try {
      return await transfer();
    } catch (error) {
      if (!hasCode(error, "link_down")) throw error;
      const reached = await progress();
      [cuts, furthest] = reached > furthest ? [0, reached] : [cuts + 1, furthest];
      if (cuts >= fruitlessCuts || !(await connect(host, worker, signal).catch(() => false)))
        throw error;
    }
  }
}

/** The id of the worker's process. It does not wait for a worker that is away, but throws `link_down`. */
export async function bootOf(
  { clientFor, clock }: Omit<Workers, "connectMs">,
  worker: string | null,
  signal: AbortSignal,
): Promise<string> {
  const ask = (until: AbortSignal) => clientFor(worker).info(until);
  const { boot } = await withTimeout(clock, promptlyMs, ask, { signal }).catch((cause: unknown) => {
    signal.throwIfAborted();
    const state = hasCode(cause, "not_found") ? "not paired" : "offline";
    throw new FarhandError("link_down", `Worker ${worker} is ${state}.`, { cause });
  });
  return boot;
}

export function workdirsOf({ workdirs }: ChatClient): Workdirs {
  if (workdirs) return workdirs;
  throw new FarhandError("unsupported", "The chat's back end does not share its files.");
}

export function copiesOf({ copies }: ChatClient): Copies {
  if (copies) return copies;
  const message = "That machine neither sends projects nor keeps copies of them.";
  throw new FarhandError("unsupported", message);
}

export function mergesOf({ merges }: ChatClient): Merges {
  if (merges) return merges;
  throw new FarhandError("unsupported", "That machine merges no changes.");
}
