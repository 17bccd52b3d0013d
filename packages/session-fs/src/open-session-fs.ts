import {
  FarhandError,
  type Logger,
  messageOf,
  silentLogger,
  type Store,
  systemClock,
} from "@farhand/core";
import { retryWhileUnavailable } from "@farhand/core/store";
import { ignoring, sleep } from "@farhand/core/support";
import { FileTree } from "./file-tree.ts";
import type { SessionFs } from "./provider.ts";
import type { SessionFiles } from "./session-files.ts";
import { createSessionFs, type SessionFsOptions } from "./session-fs.ts";

export interface OpenSessionFsOptions extends Omit<SessionFsOptions, "files"> {
  /** How long a holder that died keeps others out. */
  leaseMs?: number;
  logger?: Logger;
}

export interface StoredSessionFs extends SessionFs {
  /**
   * Whether to call `resumeSession` rather than `createSession`, which would start afresh on top
   * of the old log. A session that never had a message cannot be resumed.
   */
  readonly resumable: boolean;
}

/**
 * A provider that commits each write to the chat `chatId` in `store` before it returns. It creates
 * the chat if there is none, holds its lease until it is closed, and throws `conflict` if somebody
 * else does.
 */
export async function openSessionFs(
  store: Store,
  chatId: string,
  options: OpenSessionFsOptions,
): Promise<StoredSessionFs> {
  const { leaseMs = 30_000, clock = systemClock, logger = silentLogger } = options;
  const closing = new AbortController();
  const { signal } = closing;
  const warn = (action: string, error: unknown) =>
    logger.warn(`Could not ${action}.`, { chatId, error: messageOf(error) });

  await store.createChat(chatId, null).catch(ignoring("already_exists"));
  const owner = `session-fs:${crypto.randomUUID()}`;
  const { epoch } = (await store.acquireLease(chatId, owner, leaseMs)).lease;
  const release = () =>
    store.releaseLease(chatId, epoch).catch((error) => warn("free the lease", error));
  const listed = await store.listFiles(chatId).catch(async (error: unknown) => {
    await release();
    throw error;
  });
  const tree = new FileTree(listed);

  /** Ends by throwing, on `close`. */
  async function keepRenewing(): Promise<never> {
    for (;;) {
      await sleep(clock, leaseMs / 3, signal);
      await store.renewLeases(owner, leaseMs).catch((error) => warn("renew the lease", error));
    }
  }
  const renewing = keepRenewing().catch(() => {});

  /** Outlasts an outage, because the runtime takes no harm from a slow call, only a failed one. */
  async function persevere<T>(call: () => Promise<T>): Promise<T> {
    const onOutage = (error?: FarhandError) => error && warn("reach the store", error);
    signal.throwIfAborted();
    try {
      return await retryWhileUnavailable(call, { clock, signals: [signal], onOutage });
    } catch (cause) {
      signal.throwIfAborted();
      if (cause instanceof FarhandError) throw cause;
      // A store's own ENOENT must not tell the runtime that the session has no such file.
      throw new FarhandError("internal", `The store failed: ${messageOf(cause)}`, { cause });
    }
  }

  let lastCommit: Promise<void> | undefined;
  const files: SessionFiles = {
    entries: tree.entries,
    frozen: false,
    async read(path, offset, length) {
      const data = await persevere(() => store.readFile(chatId, path, offset, length));
      if (data.length === length) return data;
      throw new FarhandError(
        "fenced",
        `Somebody else has changed ${path}. Open the session again.`,
      );
    },
    async apply(changes) {
      const plan = tree.plan(changes, clock.now());
      // One id for every attempt: a commit that landed but was reported as failed is not repeated.
      const commit = { id: crypto.randomUUID(), epoch, files: changes };
      await (lastCommit = persevere(() => store.commit(chatId, commit)));
      tree.commit(plan);
    },
  };
  const provider = createSessionFs({ ...options, files });

  /** Fails whatever is waiting out an outage, and frees the lease or else leaves it to expire. */
  async function close(): Promise<void> {
    await provider.close();
    if (signal.aborted) return;
    closing.abort(new FarhandError("closed", "The session's files are closed."));
    await Promise.allSettled([renewing, lastCommit]);
    await release();
  }
  return {
    ...provider,
    get resumable() {
      return Boolean(tree.entries.get("events.jsonl")?.size);
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
