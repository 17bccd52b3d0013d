import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CheckpointRepository, PackCache } from "@farhand/checkpoints";
import type { Store } from "@farhand/core";
import { Serial } from "@farhand/core/support";
import type { PackedCheckpoint, PackReader } from "@farhand/core/workdirs";
import { readCheckpointLog } from "./checkpoint-log.ts";
import type { Checkpoint } from "./edit-history.ts";

const unpackedChats = 8;

/** Where the packs of projects come from. */
export interface PackSource {
  readPack: PackReader;
  /** This machine's cache of packs, which may have them already. Default: a temporary one. */
  directory?: string;
}

export interface UnpackedChat {
  id: string;
  key: string;
  /** What its checkpoints build on. */
  bases: PackedCheckpoint[];
}

interface Unpacked {
  repository: CheckpointRepository;
  directory: string;
  /** The last checkpoint of the log that it has. */
  upTo?: Checkpoint;
  serial: Serial;
}

/** The checkpoints of the chats that were last asked about, in a temporary directory. */
export class UnpackedCheckpoints {
  readonly #store: Store;
  readonly #closed: AbortSignal;
  readonly #packs: PackSource;
  readonly #directory = join(tmpdir(), `farhand-changes-${crypto.randomUUID()}`);
  /** By key, least recently used first. */
  readonly #chats = new Map<string, Unpacked>();
  /** Settles once all removals so far are done. Undefined before the first. */
  #removed?: Promise<void>;

  constructor(store: Store, closed: AbortSignal, packs: PackSource) {
    this.#packs = packs;
    this.#store = store;
    this.#closed = closed;
  }

  /** Runs `work` on a repository that has the chat's checkpoints up to `last`. One at a time for a chat. */
  use<T>(
    { id, key, bases }: UnpackedChat,
    last: Checkpoint,
    work: (repository: CheckpointRepository) => Promise<T>,
  ): Promise<T> {
    const unpacked = this.#chats.get(key) ?? this.#create();
    this.#chats.delete(key);
    this.#chats.set(key, unpacked);
    for (const oldest of [...this.#chats.keys()].slice(0, -unpackedChats)) void this.forget(oldest);
    return unpacked.serial.run(async () => {
      this.#closed.throwIfAborted();
      const { repository, upTo } = unpacked;
      for (const base of bases)
        if (!(await repository.has(base.id))) await this.#adopt(repository, base);
      // Something may have tidied the temporary directory.
      const size = upTo && (await repository.has(upTo.id)) ? upTo.size : 0;
      if (last.size > size) {
        const read = this.#store.readFile.bind(this.#store, id);
        await repository.unpack(readCheckpointLog(read, size, last.size), this.#closed);
        unpacked.upTo = last;
      }
      return work(repository);
    });
  }

  /** Deletes a chat's repository, once the work on it is done. Never rejects. */
  async forget(key: string): Promise<void> {
    const unpacked = this.#chats.get(key);
    if (!unpacked) return;
    this.#chats.delete(key);
    const remove = () => rm(unpacked.directory, { recursive: true, force: true });
    const removal = unpacked.serial.run(remove).catch(() => {});
    this.#removed = this.#removed?.then(() => removal) ?? removal;
    await removal;
  }

  async close(): Promise<void> {
    for (const key of this.#chats.keys()) void this.forget(key);
    await this.#removed?.then(() => rm(this.#directory, { recursive: true, force: true }));
  }

  async #adopt(repository: CheckpointRepository, base: PackedCheckpoint): Promise<void> {
    const { readPack, directory = join(this.#directory, "packs") } = this.#packs;
    const cache = new PackCache(directory);
    for (const pack of base.packs) {
      const from = await cache.held(pack);
      if (from < pack.size)
        await cache.receive(pack, from, readPack(pack, from, this.#closed), this.#closed);
    }
    await repository.adopt(base, cache, this.#closed);
  }

  #create(): Unpacked {
    const directory = join(this.#directory, crypto.randomUUID());
    // The worker has applied its own limit, which may be above the default.
    const repository = new CheckpointRepository(directory, { maxBytes: 2 ** 30 });
    return { repository, directory, serial: new Serial() };
  }
}
