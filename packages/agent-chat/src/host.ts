import { type ChatClient, type Clock, FarhandError, type Logger, type Store } from "@farhand/core";
import type { ClientInfo, GitHubCredential } from "@farhand/core/backend";
import type { Pools } from "@farhand/core/chat";
import type { SetupSources } from "./config/setup.ts";
import type { Leases } from "./ownership/leases.ts";
import type { UserHandlers } from "./turn/user-handlers.ts";
import type { WorkingFiles } from "./files/working-files.ts";

/** What all the chats of one source share. Its handlers serve the chats that have none. */
export interface ChatHost extends SetupSources, UserHandlers {
  store: Store;
  /** Every commit goes through them. */
  leases: Pick<Leases, "commit" | "allSure">;
  /** The chat client on a worker, or for null the source's own. May throw if there is none. */
  clientFor: (worker: string | null) => ChatClient;
  pools?: Pools;
  files: WorkingFiles;
  /** The source's GitHub sign-in, if that worker may have it. */
  loginFor?: (worker: string) => Promise<GitHubCredential | undefined>;
  /** How long a new chat, a prompt or a move waits for its worker before it is refused. */
  connectMs: number;
  /** For a source that will not stay long enough to see a turn through: its prompts only queue. */
  holdQueues?: boolean;
  /** Told of a chat that closes with a checkpoint still on its worker. Default: a line in the log. */
  onUncollected?: (chatId: string, worker: string | null) => void;
  clock: Clock;
  logger: Logger;
}

export function poolsOf({ pools }: ChatHost): Pools {
  if (pools) return pools;
  throw new FarhandError("unsupported", "This source has no pools of workers.");
}

/** Finds a chat client, allowing for a worker that is just now reconnecting. */
export async function reach(
  host: Pick<ChatHost, "clientFor" | "clock" | "connectMs">,
  worker: string | null,
  signal: AbortSignal,
): Promise<{ client: ChatClient; info: ClientInfo }> {
  const client = host.clientFor(worker);
  const patience = new AbortController();
  let why = `Worker ${worker} is offline. Start \`farhand worker\` on its machine, or choose another.`;
  const cancel = host.clock.after(host.connectMs, () =>
    patience.abort(new FarhandError("worker_offline", why)),
  );
  try {
    const until = AbortSignal.any([signal, patience.signal]);
    return { client, info: await client.info(until, (detail) => (why = detail)) };
  } finally {
    cancel();
  }
}
