import { type Clock, FarhandError, messageOf, systemClock } from "@farhand/core";
import {
  type FileChange,
  type FileEntry,
  fileNotFound,
  type StoredEntry,
} from "@farhand/core/store";
import { abortable } from "@farhand/core/support";
import { CacheDirectory } from "./cache-directory.ts";
import { FileTree } from "./file-tree.ts";
import type { SessionFiles } from "./session-files.ts";

export interface ReplicaOptions {
  /** Owned wholly by the replica, which may delete everything in it. */
  directory: string;
  /** Names the committed state. Null if there are no stored files. */
  version: string | null;
  /** The committed state. Not called if the cache was closed cleanly with the same `version`. */
  load: () => AsyncIterable<FileChange>;
  /**
   * Gets the changes of each operation, in order, once the cache has them. The operation waits
   * for a returned promise, or until `freeze`. Throwing fails the replica.
   */
  onChanges: (changes: FileChange[]) => void | Promise<void>;
  /** Called once, when the cache can no longer be trusted. Reads and writes throw from then on. */
  onFailure: (error: unknown) => void;
  clock?: Clock;
}

/**
 * A local copy of a session's files that answers at once and reports every change.
 *
 * It writes synchronously, into the operating system's cache, so no `freeze` can come between a
 * change and its report: what the replica holds is always what it has reported.
 */
export class Replica implements SessionFiles, AsyncDisposable {
  /** Whether the cache was used as it was found. */
  readonly reused: boolean;
  readonly #options: ReplicaOptions;
  readonly #cache: CacheDirectory;
  readonly #tree: FileTree;
  readonly #frozen = new AbortController();
  #failure: FarhandError | undefined;
  #closing: Promise<void> | undefined;

  static async open(options: ReplicaOptions): Promise<Replica> {
    const { directory, version, load } = options;
    const cache = new CacheDirectory(directory);
    const entries = version === null ? undefined : await cache.takeCleanMark(version);
    if (entries) return new Replica(options, cache, entries);

    await cache.wipe();
    const replica = new Replica(options, cache);
    if (version !== null) for await (const change of load()) replica.#store(change);
    return replica;
  }

  private constructor(options: ReplicaOptions, cache: CacheDirectory, kept?: StoredEntry[]) {
    this.#options = options;
    this.#cache = cache;
    this.#tree = new FileTree(kept);
    this.reused = kept !== undefined;
  }

  get entries(): ReadonlyMap<string, FileEntry> {
    return this.#tree.entries;
  }

  get frozen(): boolean {
    return this.#frozen.signal.aborted;
  }

  /** Of a session file, such as "events.jsonl". Undefined if there is no such file. */
  size(path: string): number | undefined {
    const entry = this.entries.get(path);
    return entry?.kind === "file" ? entry.size : undefined;
  }

  async read(path: string, offset: number, length: number): Promise<Uint8Array> {
    // The directory may already belong to the next replica.
    if (this.#closing) throw new FarhandError("closed", "The session's files are closed.");
    if (this.#failure) throw this.#failure;
    return this.#cache.read(this.#blobOf(path), offset, length).catch((error: unknown) => {
      throw this.#fail(error);
    });
  }

  async apply(changes: FileChange[]): Promise<void> {
    if (this.frozen) return;
    if (this.#failure) throw this.#failure;
    // A refusal is the caller's fault and changes nothing. Any error after this is a failure.
    this.#tree.plan(changes, 0);
    try {
      for (const change of changes) this.#store(change);
      const accepted = this.#options.onChanges(changes);
      if (accepted) await abortable(accepted, this.#frozen.signal);
    } catch (error) {
      if (error !== this.#frozen.signal.reason) throw this.#fail(error);
    }
  }

  /** From now on, writes succeed for the runtime but are dropped, even after a failure. */
  freeze(): void {
    this.#frozen.abort();
  }

  /**
   * Freezes. With a `version`, marks the cache as holding exactly that state, if it can.
   * Never throws, since a cache with no mark is only rebuilt. Only the first call counts.
   */
  close(version?: string): Promise<void> {
    this.freeze();
    return (this.#closing ??= this.#mark(version));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #mark(version: string | undefined): Promise<void> {
    if (version === undefined || this.#failure) return;
    await this.#cache.markClean(version, [...this.#tree.entries.values()]).catch(() => {});
  }

  #store(change: FileChange): void {
    const oldSize = this.size(change.path);
    const plan = this.#tree.plan([change], (this.#options.clock ?? systemClock).now());
    if (change.op === "write") {
      const written = plan.entries.find(({ path }) => path === change.path);
      this.#cache.writeSync(written?.inode ?? this.#blobOf(change.path), oldSize, change);
    }
    for (const blob of this.#tree.commit(plan)) this.#cache.removeSync(blob);
  }

  #blobOf(path: string): number {
    const entry = this.#tree.entries.get(path);
    if (entry?.kind !== "file") throw fileNotFound(path);
    return entry.inode;
  }

  /** Wraps `cause`, whose own `ENOENT` would tell the runtime that the session has no such file. */
  #fail(cause: unknown): FarhandError {
    if (this.#failure) return this.#failure;
    const message = `The session's cache failed and must be opened again: ${messageOf(cause)}`;
    this.#failure = new FarhandError("session_lost", message, { cause });
    if (!this.#closing) this.#options.onFailure(this.#failure);
    return this.#failure;
  }
}
