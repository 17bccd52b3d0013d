import { type Clock, FarhandError, type Logger, messageOf, type Store } from "@farhand/core";
import { type FileChange, type FileEntry, retryWhileUnavailable } from "@farhand/core/store";
import { ignoring, sleep } from "@farhand/core/support";
import { FileTree } from "./file-tree.ts";
import type { SessionFiles } from "./session-files.ts";

export interface LeaseOptions {
  /** How long a holder that died keeps others out. */
  leaseMs: number;
  clock: Clock;
  logger: Logger;
}

interface HeldLease {
  store: Store;
  chatId: string;
  owner: string;
  epoch: number;
}

/** A chat's session files, read from and committed to a store under the chat's lease. */
export class LeasedFiles implements SessionFiles {
  readonly frozen = false;
  readonly #lease: HeldLease;
  readonly #options: LeaseOptions;
  readonly #tree: FileTree;
  readonly #closed = new AbortController();
  readonly #renewing: Promise<void>;
  #lastCommit: Promise<unknown> = Promise.resolve();

  /** Creates the chat if there is none. Throws `conflict` while somebody else holds it. */
  static async open(store: Store, chatId: string, options: LeaseOptions): Promise<LeasedFiles> {
    await store.createChat(chatId, null).catch(ignoring("already_exists"));
    const owner = `session-fs:${crypto.randomUUID()}`;
    const { epoch } = (await store.acquireLease(chatId, owner, options.leaseMs)).lease;
    try {
      const tree = new FileTree(await store.listFiles(chatId));
      return new LeasedFiles({ store, chatId, owner, epoch }, options, tree);
    } catch (error) {
      await store.releaseLease(chatId, epoch).catch(() => {});
      throw error;
    }
  }

  private constructor(lease: HeldLease, options: LeaseOptions, tree: FileTree) {
    this.#lease = lease;
    this.#options = options;
    this.#tree = tree;
    this.#renewing = this.#keepRenewing().catch(() => {});
  }

  get entries(): ReadonlyMap<string, FileEntry> {
    return this.#tree.entries;
  }

  async read(path: string, offset: number, length: number): Promise<Uint8Array> {
    const { store, chatId } = this.#lease;
    const data = await this.#persevere(() => store.readFile(chatId, path, offset, length));
    if (data.length === length) return data;
    throw new FarhandError("fenced", `Somebody else has changed ${path}. Open the session again.`);
  }

  async apply(changes: FileChange[]): Promise<void> {
    const { store, chatId, epoch } = this.#lease;
    const plan = this.#tree.plan(changes, this.#options.clock.now());
    // One id for every attempt: a commit that landed but was reported as failed is not repeated.
    const commit = { id: crypto.randomUUID(), epoch, files: changes };
    await (this.#lastCommit = this.#persevere(() => store.commit(chatId, commit)));
    this.#tree.commit(plan);
  }

  /** Fails whatever is waiting out an outage, and frees the lease or else leaves it to expire. */
  async close(): Promise<void> {
    const { store, chatId, epoch } = this.#lease;
    if (this.#closed.signal.aborted) return;
    this.#closed.abort(new FarhandError("closed", "The session's files are closed."));
    await Promise.allSettled([this.#renewing, this.#lastCommit]);
    await store.releaseLease(chatId, epoch).catch((error) => this.#warn("free the lease", error));
  }

  /** Outlasts an outage, because the runtime takes no harm from a slow call, only a failed one. */
  async #persevere<T>(call: () => Promise<T>): Promise<T> {
    const { signal } = this.#closed;
    const onOutage = (error?: FarhandError) => error && this.#warn("reach the store", error);
    signal.throwIfAborted();
    return retryWhileUnavailable(call, {
      clock: this.#options.clock,
      signals: [signal],
      onOutage,
    }).catch((cause: unknown) => {
      signal.throwIfAborted();
      // A store's own ENOENT must not tell the runtime that the session has no such file.
      throw cause instanceof FarhandError
        ? cause
        : new FarhandError("internal", `The store failed: ${messageOf(cause)}`, { cause });
    });
  }

  /** Ends by throwing, on `close`. */
  async #keepRenewing(): Promise<never> {
    const { store, owner } = this.#lease;
    const { clock, leaseMs } = this.#options;
    for (;;) {
      await sleep(clock, leaseMs / 3, this.#closed.signal);
      await store
        .renewLeases(owner, leaseMs)
        .catch((error) => this.#warn("renew the lease", error));
    }
  }

  #warn(action: string, error: unknown): void {
    const fields = { chatId: this.#lease.chatId, error: messageOf(error) };
    this.#options.logger.warn(`Could not ${action}.`, fields);
  }
}
