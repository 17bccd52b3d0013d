import { posix } from "node:path";
import type { CheckpointRepository, NewWork } from "@farhand/checkpoints";
import { type ChatDiff, FarhandError, hasCode, limits, messageOf, type Store } from "@farhand/core";
import type { ChangesQuery } from "@farhand/core/api";
import { RecentMap, withResult } from "@farhand/core/support";
import { describeUncovered, fileList, type Survey } from "@farhand/core/workdirs";
import { type Checkpoint, EditHistory, type Span } from "./edit-history.ts";
import { type PackSource, type UnpackedChat, UnpackedCheckpoints } from "./unpacked-checkpoints.ts";

interface Chat extends UnpackedChat {
  cwd: string | null;
  /** Whether it keeps checkpoints. */
  checkpoints: boolean;
}

/** A chat's directory as it is now, wherever that is. A failure's message is shown to the user. */
export interface ChatDirectory {
  /** The generator yields what the directory adds to checkpoint `have`, and returns its id. */
  checkpoint(have: string): Promise<AsyncGenerator<Uint8Array, string>>;
  /** Compares the directory with checkpoint `id`. */
  survey(id: string): Promise<Survey>;
}

const followedChats = 32;

/** What chats have changed, from their logs and checkpoints. It writes nothing to the store. */
export class ChatChanges {
  readonly #store: Store;
  readonly #closed: AbortSignal;
  readonly #unpacked: UnpackedCheckpoints;
  /** By key. */
  readonly #histories = new RecentMap<string, EditHistory>(followedChats);

  constructor(store: Store, closed: AbortSignal, packs: PackSource) {
    this.#store = store;
    this.#closed = closed;
    this.#unpacked = new UnpackedCheckpoints(store, closed, packs);
  }

  /** Up to date with the store. */
  history(id: string, key: string): Promise<EditHistory> {
    const history = this.#histories.get(key) ?? new EditHistory(this.#store, id);
    this.#histories.set(key, history);
    return history.catchUp();
  }

  /**
   * If calls may have changed files since the checkpoint that it would end at, it ends at the
   * directory as it is now. If that cannot be had, it names those calls.
   */
  async diff(chat: Chat, query: ChangesQuery, directory: ChatDirectory): Promise<ChatDiff> {
    const { turn, detail } = query;
    const history = await this.history(chat.id, chat.key);
    const { last } = history;
    const span = spanOf(history, chat, query);
    if (turn !== undefined && !span.from && span.before.length + span.unreported.length === 0)
      return { files: [], truncated: false };
    if (!last || !span.from || !span.to) throw await notKnown(history, span, chat.id, turn);
    const given = turn === undefined ? query : {};
    const { from = span.from.id, to = span.to.id } = given;
    const isBehind = !given.to && span.after.length + span.unreported.length > 0;
    const compare = async (repository: CheckpointRepository): Promise<ChatDiff> => {
      const { present, obstacle } = isBehind
        ? await this.#fetchPresent(span, directory, repository, last)
        : {};
      const options = { patches: detail !== "counts", binary: detail === "binary" };
      return {
        ...(await repository.diff(from, present ?? to, { ...options, signal: this.#closed })),
        ...(present !== undefined && { live: true }),
        ...(await uncovered(history, given.from ? { ...span, before: [] } : span, obstacle)),
      };
    };
    const looksLater = span.runsPrograms && !isBehind && !given.to && detail !== "counts";
    const lookLater = () =>
      span.mayEndAtPresent
        ? changedByNow(directory, to)
        : this.#unpacked.use(chat, last, async (repository) =>
            later(fileList(await repository.changedPaths(to, span.latest?.id ?? to))),
          );
    const [changes, afterwards] = await Promise.all([
      this.#unpacked.use(chat, last, compare),
      looksLater && lookLater(),
    ]);
    return { ...changes, ...afterwards };
  }

  /** What the last checkpoint has that is not in the project as it was sent, and that merging `others` did not bring. */
  async newWork(chat: UnpackedChat, others: string[]): Promise<NewWork> {
    const { last } = await this.history(chat.id, chat.key);
    const isAsSent = chat.bases.some(({ id }) => id === last?.id);
    if (!last || (isAsSent && others.includes(last.id)))
      return { paths: [], hasCommits: false, aside: [] };
    return this.#unpacked.use(chat, last, (repository) =>
      repository.newWork(last.id, others, this.#closed),
    );
  }

  /**
   * A file of the last checkpoint, for a chat whose directory cannot be read. `subdirectory` is where
   * its `cwd` is in that checkpoint.
   */
  async readSaved(chat: Chat, path: string, subdirectory = ""): Promise<AsyncIterable<Uint8Array>> {
    const { last } = await this.history(chat.id, chat.key);
    if (!last) {
      const message = `Chat ${chat.id} was imported with no checkpoint of its files.`;
      throw new FarhandError("not_found", message);
    }
    const relative = posix.isAbsolute(path)
      ? posix.join(subdirectory, posix.relative(chat.cwd ?? "/", path))
      : path;
    const read = (repository: CheckpointRepository) =>
      Array.fromAsync(repository.readFile(last.id, relative, this.#closed, { follow: true }));
    const pieces = await this.#unpacked.use(chat, last, read).catch((cause: unknown) => {
      if (!hasCode(cause, "not_found")) throw cause;
      const message = `The chat's directory is out of reach, and may have ${path} by now. ${cause.message}`;
      throw new FarhandError("not_found", message, { cause });
    });
    return ReadableStream.from(pieces);
  }

  forget(key: string): Promise<void> {
    this.#histories.delete(key);
    return this.#unpacked.forget(key);
  }

  close(): Promise<void> {
    return this.#unpacked.close();
  }

  /** Brings the directory as it is now into `repository` and gives its id, or says why not. */
  async #fetchPresent(
    span: Span,
    directory: ChatDirectory,
    repository: CheckpointRepository,
    last: Checkpoint,
  ): Promise<{ present?: string; obstacle?: string }> {
    if (!span.mayEndAtPresent)
      return { obstacle: "The directory has since been left, or used for other work." };
    try {
      const pack = withResult(await directory.checkpoint(last.id));
      await repository.unpack(withinLimit(pack), this.#closed);
      return { present: pack.result };
    } catch (error) {
      this.#closed.throwIfAborted();
      return { obstacle: messageOf(error) };
    }
  }
}

function spanOf(history: EditHistory, { id, checkpoints }: Chat, { turn, to }: ChangesQuery): Span {
  // A move takes checkpoints of any chat, but they do not begin where the chat did.
  if (!checkpoints && (!history.last || (turn === undefined && to === undefined))) {
    const message = `Chat ${id} keeps no checkpoints, so its changes are not known. Turn them on with --checkpoints.`;
    throw new FarhandError("not_found", message);
  }
  const span = turn === undefined ? history.wholeChat() : history.turn(turn);
  if (span) return span;
  const message = `Chat ${id} has no turn ${turn}. It has had ${history.turnCount}.`;
  throw new FarhandError("not_found", message);
}

/** The calls that a diff lacks. `obstacle`: why it had to end before the span's last calls. */
async function uncovered(history: EditHistory, span: Span, obstacle: string | undefined) {
  const calls = [...span.before];
  const reasons =
    calls.length > 0 ? ["No checkpoint shows the files as they were at the start."] : [];
  if (obstacle !== undefined) {
    calls.push(...span.after);
    reasons.push(obstacle, "This ends at an earlier checkpoint.");
    for (const turn of span.unreported)
      reasons.push(`Turn ${turn} may have made calls that were never reported.`);
  }
  if (reasons.length === 0) return undefined;
  const named = await history.name(calls);
  return { behind: true as const, uncovered: { reason: reasons.join(" "), ...named } };
}

/** Never rejects: a diff that is whole up to its end is still given. */
function changedByNow(directory: ChatDirectory, since: string) {
  return directory.survey(since).then(
    ({ holds, changed }) =>
      holds === "nothing"
        ? { laterUnknown: "The directory is now empty or gone." }
        : later(changed),
    (error: unknown) => ({ laterUnknown: messageOf(error) }),
  );
}

function later(changedLater: Survey["changed"]) {
  return changedLater?.paths.length ? { changedLater } : {};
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
  const named = await history.name([...span.before, ...span.after]);
  return new FarhandError("not_found", describeUncovered({ reason, ...named }));
}
