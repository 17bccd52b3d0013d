import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { CheckpointRepository } from "@farhand/checkpoints";
import {
  type Changes,
  type ChangesQuery,
  type ChatEvent,
  FarhandError,
  hasCode,
  Serial,
} from "@farhand/core";
import { workdirsOf } from "./chat-checkpoints.ts";
import { type ChatHost, reach } from "./chat-host.ts";
import type { ChatState } from "./chat-state.ts";
import { mayEdit, readCheckpointLog } from "./checkpoint-log.ts";

const unpackedChats = 8;

/** Reads the working files of chats, without opening them. */
export class WorkingFiles {
  readonly #host: ChatHost;
  readonly #closed: AbortSignal;
  readonly #directory = join(tmpdir(), `farhand-changes-${crypto.randomUUID()}`);
  /** By key, least recently used first. `size` is how much of the log it has. */
  readonly #unpacked = new Map<string, { repository: CheckpointRepository; size: number }>();
  readonly #serial = new Serial();

  constructor(host: ChatHost, closed: AbortSignal) {
    this.#host = host;
    this.#closed = closed;
  }

  async diff(
    id: string,
    state: ChatState,
    { turn, detail, ...range }: ChangesQuery,
  ): Promise<Changes> {
    const { saved, checkpoints } = state;
    const toLatest = turn === undefined && range.to === undefined;
    // A move takes checkpoints of any chat, but they do not begin where the chat did.
    if (!saved || (!checkpoints && toLatest)) {
      const message = checkpoints
        ? `Chat ${id} has no checkpoint yet.`
        : `Chat ${id} keeps no checkpoints, so its changes are not known. Turn them on with --checkpoints.`;
      throw new FarhandError("not_found", message);
    }
    const { from = saved.first, to = saved.last } =
      turn === undefined ? range : await this.#rangeOf(id, turn);
    const changes = await this.#withRepository(id, state, (repository) =>
      repository.diff(from, to, { patches: detail !== "counts", signal: this.#closed }),
    );
    if (toLatest)
      for await (const event of this.#eventsAfter(id, saved.seq))
        if (mayEdit(event)) return { ...changes, behind: true };
    return changes;
  }

  /** From the worker; if that is offline, or the chat can only be read, from the last checkpoint. */
  async read(
    id: string,
    state: ChatState,
    path: string,
  ): Promise<{ from: "worker" | "checkpoint"; bytes: AsyncIterable<Uint8Array> }> {
    const { worker, cwd, saved, pool, sessionId } = state;
    if (sessionId === null || (pool && worker === null))
      throw new FarhandError("not_found", `Chat ${id} has no working directory yet.`);
    const fromCheckpoint = async (last: string) => {
      const relative = posix.isAbsolute(path) ? posix.relative(cwd ?? "/", path) : path;
      const pieces = await this.#withRepository(id, state, (repository) =>
        Array.fromAsync(repository.readFile(last, relative, this.#closed)),
      );
      return { from: "checkpoint", bytes: ReadableStream.from(pieces) } as const;
    };
    // Its directory is whichever one the export names.
    if (state.readOnly) {
      if (saved) return fromCheckpoint(saved.last);
      throw new FarhandError(
        "not_found",
        `Chat ${id} was imported with no checkpoint of its files.`,
      );
    }
    const host = saved
      ? { ...this.#host, connectMs: Math.min(1000, this.#host.connectMs) }
      : this.#host;
    try {
      const { client } = await reach(host, worker, this.#closed);
      return { from: "worker", bytes: workdirsOf(client).read({ cwd, path }, this.#closed) };
    } catch (error) {
      if (!saved || !hasCode(error, "worker_offline", "not_found")) throw error;
      return fromCheckpoint(saved.last);
    }
  }

  forget(key: string): Promise<void> {
    return this.#serial.run(() => this.#drop(key));
  }

  close(): Promise<void> {
    return this.#serial.run(() => rm(this.#directory, { recursive: true, force: true }));
  }

  async #rangeOf(id: string, turn: string): Promise<{ from?: string; to?: string }> {
    let count = 0;
    let turnId: string | undefined;
    let from: string | undefined;
    for await (const event of this.#eventsAfter(id, 0)) {
      if (event.type === "turn.started" && [String(++count), event.turnId].includes(turn))
        turnId ??= event.turnId;
      if (event.type !== "checkpoint.saved" || !event.moment || event.moment.turnId !== turnId)
        continue;
      if (event.moment.at === "start") from = event.id;
      if (event.moment.at === "end" && from) return { from, to: event.id };
    }
    const message =
      turnId === undefined
        ? `Chat ${id} has no turn ${turn}. It has had ${count}.`
        : `Turn ${turn} is still running, or its start or its end was not checkpointed.`;
    throw new FarhandError("not_found", message);
  }

  async *#eventsAfter(id: string, after: number): AsyncGenerator<ChatEvent> {
    while (true) {
      const page = await this.#host.store.readEvents(id, { after, limit: 1000 });
      if (page.length === 0) return;
      after += page.length;
      yield* page;
    }
  }

  #withRepository<T>(
    id: string,
    { key, saved }: ChatState,
    work: (repository: CheckpointRepository) => Promise<T>,
  ): Promise<T> {
    return this.#serial.run(async () => {
      this.#closed.throwIfAborted();
      const unpacked = this.#unpacked.get(key) ?? {
        // The worker has applied its own limit, which may be above the default.
        repository: new CheckpointRepository(join(this.#directory, key), { maxBytes: 2 ** 30 }),
        size: 0,
      };
      this.#unpacked.delete(key);
      this.#unpacked.set(key, unpacked);
      for (const oldest of [...this.#unpacked.keys()].slice(0, -unpackedChats))
        await this.#drop(oldest);
      // Something may have tidied the temporary directory.
      if (saved && !(await unpacked.repository.has(saved.first))) unpacked.size = 0;
      if (saved && saved.size > unpacked.size) {
        const bytes = readCheckpointLog(
          (...args) => this.#host.store.readFile(id, ...args),
          unpacked.size,
          saved.size,
        );
        await unpacked.repository.unpack(bytes, this.#closed);
        unpacked.size = saved.size;
      }
      return work(unpacked.repository);
    });
  }

  async #drop(key: string): Promise<void> {
    if (this.#unpacked.delete(key))
      await rm(join(this.#directory, key), { recursive: true, force: true });
  }
}
