import { type ChatDiff, FarhandError, type Store } from "@farhand/core";
import type { ChangesQuery } from "@farhand/core/api";
import { describePlace } from "@farhand/core/chat";
import { abortable, ignoring, withTimeout } from "@farhand/core/support";
import type { PackReader, Survey } from "@farhand/core/workdirs";
import { ChatChanges, readCheckpointLog } from "@farhand/workdirs/changes";
import { bootOf, connect, copiesOf, workdirsOf, type Workers } from "../connect.ts";
import { currentCheckpoint } from "../log/checkpoint-log.ts";
import type { ChatState } from "../log/state.ts";
import type { Home } from "../projects/projects.ts";

/** How long a diff that is whole up to its end waits to learn what has changed since. */
const surveyMs = 5000;
/** How long an apply or a removal waits for the same. */
const copyMs = 30_000;

/** Whether a pool chat is to get its files back. What was undone in the very same directory stays so. */
export function showsLoss({ holds, lacking, origin }: Survey): boolean {
  return holds === "nothing" || (lacking.paths.length > 0 && origin !== "same");
}

/** Reads the working files of chats, without opening them: from their workers, or else from the store. */
export class WorkingFiles {
  readonly changes: ChatChanges;
  readonly #host: Workers & { store: Store };
  readonly #closed: AbortSignal;

  constructor(
    host: Workers & { store: Store; home?: Home; readPack: PackReader },
    closed: AbortSignal,
  ) {
    this.#host = host;
    this.#closed = closed;
    this.changes = new ChatChanges(host.store, closed, {
      readPack: host.readPack,
      directory: host.home?.packDirectory,
    });
  }

  diff(id: string, state: ChatState, query: ChangesQuery): Promise<ChatDiff> {
    const { key, worker, cwd, boot } = state;
    const signal = this.#closed;
    const requireKnown = () => {
      // An export may name any directory.
      if (state.readOnly || boot === null)
        throw new FarhandError("forbidden", "The chat's directory is not known on this source.");
    };
    return this.changes.diff({ ...state, id }, query, {
      checkpoint: async (have) => {
        requireKnown();
        const wasRestarted = (await bootOf(this.#host, worker, signal)) !== boot;
        // This comes first, as a snapshot replaces what the worker remembers of the directory.
        if (wasRestarted && !(await this.survived(id, state, signal))) {
          const message = `Since ${describePlace(worker)} was restarted, it may have lost the chat's files.`;
          throw new FarhandError("conflict", message);
        }
        return workdirsOf(this.#host.clientFor(worker)).checkpoint({ key, cwd, have }, signal);
      },
      survey: async (last) => {
        requireKnown();
        const survey = (until: AbortSignal) =>
          abortable(this.#survey(id, state, { first: last, last }, until), until);
        const reason = () => new FarhandError("link_down", "Reading the directory took too long.");
        return withTimeout(this.#host.clock, surveyMs, survey, { signal, reason });
      },
    });
  }

  /** The files of a chat's copy that differ from its last checkpoint. Undefined if its machine is away. */
  changedInCopy(id: string, state: ChatState): Promise<Survey["changed"]> {
    return this.#askOfCopy(state, async (last, signal) => {
      return (await this.#survey(id, state, { first: last, last }, signal)).changed;
    }).catch(ignoring("link_down"));
  }

  /** The chats that are running a turn in a chat's copy. Throws `link_down` if its machine is away. */
  async activeInCopy(state: ChatState): Promise<string[]> {
    const found = await this.#askOfCopy(state, (_, signal) =>
      copiesOf(this.#host.clientFor(state.worker)).inspect({ path: state.cwd }, signal),
    );
    return found?.activeChats ?? [];
  }

  /** Whether a worker that was restarted shows that it still has the chat's files. */
  async survived(id: string, state: ChatState, signal: AbortSignal): Promise<boolean> {
    if (!state.saved || !currentCheckpoint(state)) return true;
    const found = await this.#survey(id, state, state.saved, signal);
    // Another directory that is just as the checkpoint has it shows nothing of the later calls.
    return !showsLoss(found) && (found.holds !== "last" || found.origin === "same");
  }

  /** From the worker. From the last checkpoint if that is away or has lost the files, or if the chat can only be read. */
  async read(
    id: string,
    state: ChatState,
    path: string,
  ): Promise<{ from: "worker" | "checkpoint"; bytes: AsyncIterable<Uint8Array> }> {
    const { worker, cwd, pool, sessionId } = state;
    if (sessionId === null || (pool && worker === null))
      throw new FarhandError("not_found", `Chat ${id} has no working directory yet.`);
    // An export may name any directory.
    const client = state.readOnly ? undefined : await this.#clientWithFiles(id, state);
    if (client)
      return { from: "worker", bytes: workdirsOf(client).read({ cwd, path }, this.#closed) };
    const subdirectory = state.copy ? state.project?.subdirectory : undefined;
    const bytes = await this.changes.readSaved({ ...state, id }, path, subdirectory);
    return { from: "checkpoint", bytes };
  }

  /** Undefined if the chat has no copy. */
  async #askOfCopy<T>(
    { copy, cwd, readOnly, saved, worker, key }: ChatState,
    ask: (last: string, signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    if (!copy || cwd === null || readOnly || !saved) return undefined;
    const work = async (signal: AbortSignal) => {
      if (worker !== null) await bootOf(this.#host, worker, signal);
      const isThere = await copiesOf(this.#host.clientFor(worker)).has(key, signal);
      return isThere ? abortable(ask(saved.last, signal), signal) : undefined;
    };
    const reason = () => new FarhandError("runtime_failed", "Reading the copy took too long.");
    return withTimeout(this.#host.clock, copyMs, work, { signal: this.#closed, reason });
  }

  /** Has the chat's worker compare its directory with two of its checkpoints. */
  async #survey(
    id: string,
    { key, worker, cwd, saved }: ChatState,
    { first, last }: { first: string; last: string },
    signal: AbortSignal,
  ): Promise<Survey> {
    const { store, clientFor } = this.#host;
    const log = readCheckpointLog(store.readFile.bind(store, id), 0, saved?.size ?? 0);
    return workdirsOf(clientFor(worker)).survey({ key, cwd, first, last }, log, signal);
  }

  /** Undefined if the last checkpoint is to stand in for the worker's directory. */
  async #clientWithFiles(id: string, state: ChatState) {
    const { worker, pool, boot } = state;
    if (!currentCheckpoint(state)) return (await connect(this.#host, worker, this.#closed)).client;
    const briefly = { ...this.#host, connectMs: Math.min(1000, this.#host.connectMs) };
    const found = await connect(briefly, worker, this.#closed).catch(
      ignoring("worker_offline", "not_found"),
    );
    if (!found || !pool || found.info.boot === boot) return found?.client;
    // A pool chat gets its last checkpoint back before its next turn, so that is its files.
    const survived = await this.survived(id, state, this.#closed).catch(() => false);
    return survived ? found.client : undefined;
  }
}
