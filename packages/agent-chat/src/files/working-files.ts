import { posix } from "node:path";
import type { CheckpointRepository } from "@farhand/checkpoints";
import { type ChatDiff, FarhandError, hasCode, limits, messageOf } from "@farhand/core";
import type { ChangesQuery } from "@farhand/core/api";
import { describePlace } from "@farhand/core/chat";
import { abortable, RecentMap, withTimeout } from "@farhand/core/support";
import { describeUncovered, type FileList, fileList, type Uncovered } from "@farhand/core/workdirs";
import { bootOf, connect, workdirsOf } from "../connect.ts";
import type { ChatHost } from "../host.ts";
import type { ChatState } from "../log/state.ts";
import { readCheckpointLog } from "../log/checkpoint-log.ts";
import { type Checkpoint, EditHistory, type Span } from "./edit-history.ts";
import { showsLoss } from "../relocate/after-restart.ts";
import { UnpackedCheckpoints } from "./unpacked-checkpoints.ts";

type Chat = ChatState & { id: string };
type Later = Pick<ChatDiff, "changedLater" | "laterUnknown">;

const followedChats = 32;
/** How long a diff that is whole up to its end waits to learn what has changed since. */
const surveyMs = 5000;
const unknownHere = "The chat's directory is not known on this source.";
const noStart = "No checkpoint shows the files as they were at the start.";

/** Reads the working files of chats, without opening them. It writes nothing to the store. */
export class WorkingFiles {
  readonly #host: Omit<ChatHost, "files">;
  readonly #closed: AbortSignal;
  readonly #unpacked: UnpackedCheckpoints;
  /** By key. */
  readonly #histories = new RecentMap<string, EditHistory>(followedChats);

  constructor(host: Omit<ChatHost, "files">, closed: AbortSignal) {
    this.#host = host;
    this.#closed = closed;
    this.#unpacked = new UnpackedCheckpoints(host.store, closed);
  }

  /** Up to date with the store. */
  history(id: string, key: string): Promise<EditHistory> {
    const history = this.#histories.get(key) ?? new EditHistory(this.#host.store, id);
    this.#histories.set(key, history);
    return history.catchUp();
  }

  /**
   * If calls may have changed files since the checkpoint that it would end at, it ends at the
   * directory as it is now. If that cannot be had, it names those calls.
   */
  async diff(id: string, state: ChatState, query: ChangesQuery): Promise<ChatDiff> {
    const { turn, detail } = query;
    const chat = { ...state, id };
    const history = await this.history(id, state.key);
    const { last } = history;
    // A move takes checkpoints of any chat, but they do not begin where the chat did.
    if (!state.checkpoints && (!last || (turn === undefined && query.to === undefined))) {
      const message = `Chat ${id} keeps no checkpoints, so its changes are not known. Turn them on with --checkpoints.`;
      throw new FarhandError("not_found", message);
    }
    const span = turn === undefined ? history.wholeChat() : history.turn(turn);
    if (!span) {
      const message = `Chat ${id} has no turn ${turn}. It has had ${history.turnCount}.`;
      throw new FarhandError("not_found", message);
    }
    if (turn !== undefined && !span.from && span.before.length + span.unreported.length === 0)
      return { files: [], truncated: false };
    if (!last || !span.from || !span.to) throw await notKnown(history, span, id, turn);
    const given = turn === undefined ? query : {};
    const { from = span.from.id } = given;
    let { to = span.to.id } = given;
    const before = given.from ? [] : span.before;
    const isBehind = !given.to && span.after.length + span.unreported.length > 0;
    const asksLater = span.mayRunOn && !isBehind && !given.to && detail !== "counts";
    const surveyed = asksLater && span.reachesPresent && this.#changedSince(chat, span.to, last);
    return this.#unpacked.use(chat, last, async (repository) => {
      let live = false;
      let obstacle = "The directory has since been left, or used for other work.";
      if (isBehind && span.reachesPresent) {
        try {
          to = await this.#fetchPresent(chat, repository, last.id, this.#closed);
          live = true;
        } catch (error) {
          this.#closed.throwIfAborted();
          obstacle = messageOf(error);
        }
      }
      const endsEarly = isBehind && !live;
      const reasons = [
        ...(before.length > 0 ? [noStart] : []),
        ...(endsEarly ? [obstacle, "This ends at an earlier checkpoint."] : []),
        ...(endsEarly ? span.unreported.map(mayHaveCalled) : []),
      ];
      const options = {
        patches: detail !== "counts",
        binary: detail === "binary",
        signal: this.#closed,
      };
      const changes = {
        ...(await repository.diff(from, to, options)),
        ...(live && { live: true as const }),
        ...(asksLater &&
          (await (surveyed ||
            repository
              .changedPaths(to, span.latest?.id ?? to)
              .then(fileList)
              .then(asLater)))),
      };
      if (reasons.length === 0) return changes;
      const named = await history.name([...before, ...(endsEarly ? span.after : [])]);
      return { ...changes, behind: true, uncovered: { reason: reasons.join(" "), ...named } };
    });
  }

  /** Whether a worker that was restarted shows that it still has the chat's files. */
  async survived(id: string, state: ChatState, signal: AbortSignal): Promise<boolean> {
    const { key, worker, cwd, saved, parted } = state;
    if (!saved || parted) return true;
    const { store, clientFor } = this.#host;
    const log = readCheckpointLog(store.readFile.bind(store, id), 0, saved.size);
    const request = { key, cwd, first: saved.first, last: saved.last };
    const found = await workdirsOf(clientFor(worker)).survey(request, log, signal);
    // Another directory that is just as the checkpoint has it shows nothing of the later calls.
    return !showsLoss(found) && (found.holds !== "last" || found.origin === "same");
  }

  /** From the worker. From the last checkpoint if that is away or has lost the files, or if the chat can only be read. */
  async read(
    id: string,
    state: ChatState,
    path: string,
  ): Promise<{ from: "worker" | "checkpoint"; bytes: AsyncIterable<Uint8Array> }> {
    const { worker, cwd, pool, sessionId, boot } = state;
    if (sessionId === null || (pool && worker === null))
      throw new FarhandError("not_found", `Chat ${id} has no working directory yet.`);
    // Its directory is whichever one the export names.
    if (state.readOnly) return this.#readCheckpoint({ ...state, id }, path);
    // The checkpoints of a chat that left its files behind are of another directory.
    const isSaved = state.saved !== null && !state.parted;
    const host = isSaved
      ? { ...this.#host, connectMs: Math.min(1000, this.#host.connectMs) }
      : this.#host;
    const reached = await connect(host, worker, this.#closed).catch((error: unknown) => {
      if (!isSaved || !hasCode(error, "worker_offline", "not_found")) throw error;
    });
    // A pool chat gets its last checkpoint back before its next turn, so that is its files.
    const mayBeLost = isSaved && pool && reached?.info.boot !== boot;
    const isThere =
      reached && (!mayBeLost || (await this.survived(id, state, this.#closed).catch(() => false)));
    if (!isThere) return this.#readCheckpoint({ ...state, id }, path);
    return { from: "worker", bytes: workdirsOf(reached.client).read({ cwd, path }, this.#closed) };
  }

  forget(key: string): Promise<void> {
    this.#histories.delete(key);
    return this.#unpacked.forget(key);
  }

  close(): Promise<void> {
    return this.#unpacked.close();
  }

  /** Asks the worker which files differ from checkpoint `from` by now. Never rejects. */
  async #changedSince(chat: Chat, from: Checkpoint, last: Checkpoint): Promise<Later> {
    const { id, key, worker, cwd } = chat;
    const { store, clientFor, clock } = this.#host;
    // An export may name any directory.
    if (chat.readOnly || chat.boot === null) return { laterUnknown: unknownHere };
    const log = readCheckpointLog(store.readFile.bind(store, id), 0, last.size);
    const request = { key, cwd, first: from.id, last: from.id };
    const survey = async (signal: AbortSignal) =>
      abortable(workdirsOf(clientFor(worker)).survey(request, log, signal), signal);
    const reason = () => new FarhandError("link_down", "Reading the directory took too long.");
    return withTimeout(clock, surveyMs, survey, { signal: this.#closed, reason }).then(
      ({ holds, changed }) =>
        holds === "nothing"
          ? { laterUnknown: "The directory is now empty or gone." }
          : asLater(changed),
      (error: unknown) => ({ laterUnknown: messageOf(error) }),
    );
  }

  async #readCheckpoint(chat: Chat, path: string) {
    const { last } = await this.history(chat.id, chat.key);
    if (!last) {
      const message = `Chat ${chat.id} was imported with no checkpoint of its files.`;
      throw new FarhandError("not_found", message);
    }
    const relative = posix.isAbsolute(path) ? posix.relative(chat.cwd ?? "/", path) : path;
    const read = (repository: CheckpointRepository) =>
      Array.fromAsync(repository.readFile(last.id, relative, this.#closed, { follow: true }));
    const pieces = await this.#unpacked.use(chat, last, read).catch((cause: unknown) => {
      if (!hasCode(cause, "not_found")) throw cause;
      const message = `The chat's directory is out of reach, and may have ${path} by now. ${cause.message}`;
      throw new FarhandError("not_found", message, { cause });
    });
    return { from: "checkpoint", bytes: ReadableStream.from(pieces) } as const;
  }

  /**
   * Brings the directory as it is now into `repository`, which has checkpoint `have`, and returns its id.
   * Throws `conflict` if it may be only what a restart has left.
   */
  async #fetchPresent(
    chat: Chat,
    repository: CheckpointRepository,
    have: string,
    signal: AbortSignal,
  ): Promise<string> {
    const { key, worker, cwd } = chat;
    // An export may name any directory.
    if (chat.readOnly || chat.boot === null) throw new FarhandError("forbidden", unknownHere);
    const wasRestarted = (await bootOf(this.#host, worker, signal)) !== chat.boot;
    // This comes first, as a snapshot replaces what the worker remembers of the directory.
    if (wasRestarted && !(await this.survived(chat.id, chat, signal))) {
      const message = `Since ${describePlace(worker)} was restarted, it may have lost the chat's files.`;
      throw new FarhandError("conflict", message);
    }
    const workdirs = workdirsOf(this.#host.clientFor(worker));
    let present = "";
    const pack = async function* () {
      present = yield* workdirs.checkpoint({ key, cwd, have }, signal);
    };
    await repository.unpack(withinLimit(pack()), signal);
    return present;
  }
}

function asLater(changed: FileList | undefined): Later {
  return changed?.paths.length ? { changedLater: changed } : {};
}

function mayHaveCalled(turn: number): string {
  return `Turn ${turn} may have made calls that were never reported.`;
}

async function* withinLimit(pack: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const bytes of pack) {
    if ((size += bytes.length) > limits.checkpointLogBytes)
      throw new FarhandError("limit_exceeded", "The worker sent more than 2 GiB of files.");
    yield bytes;
  }
}

async function notKnown(history: EditHistory, span: Span, id: string, turn: string | undefined) {
  const reason =
    turn === undefined
      ? `Chat ${id} has no checkpoint yet.`
      : `The start of turn ${turn} has no checkpoint, so its changes are not known.`;
  const uncovered: Uncovered = { reason, ...(await history.name([...span.before, ...span.after])) };
  return new FarhandError("not_found", describeUncovered(uncovered));
}
