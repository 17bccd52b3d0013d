import { FarhandError, hasCode, messageOf } from "@farhand/core";
import { parseOrThrow, shorten } from "@farhand/core/support";
import {
  type Applied,
  appliedBy,
  appliedSchema,
  type ApplyOptions,
  applyOptionsSchema,
  type ChatResult,
  describeUncovered,
  fileList,
  listFiles,
  type Merged,
  mergedSchema,
  type Supply,
} from "@farhand/core/workdirs";
import type { ChatHost } from "../host.ts";
import type { ChatState } from "../log/state.ts";
import { readChat, type StoredChat } from "../log/stored-chat.ts";
import { appliedPlaces, noteApplied } from "./applied-work.ts";
import { checkpointsOf, mergesAt, projectPlace } from "./project-place.ts";
import { supplyOf } from "./supply.ts";

/** Why a chat is not removed, and how to keep its work if `apply` does not. */
interface Kept {
  why: string;
  cure?: string;
}

/** Within what a gap may have. */
const namesLength = 10_000;

/** The work of chats, on its way to the user's directories. It comes from the store, and opens no chat. */
export class Results {
  readonly #host: ChatHost;
  readonly #readCollected: (id: string) => Promise<StoredChat>;
  readonly #closed: AbortSignal;

  /** `readCollected` first fetches the checkpoints that the chat is owed, if it can. */
  constructor(
    host: ChatHost,
    readCollected: (id: string) => Promise<StoredChat>,
    closed: AbortSignal,
  ) {
    this.#host = host;
    this.#readCollected = readCollected;
    this.#closed = closed;
  }

  /** As `Chats.apply`. */
  async apply(id: string, given: ApplyOptions): Promise<Merged> {
    const options = parseOrThrow(applyOptionsSchema, given, "The options to apply");
    const { state } = await this.#readCollected(id);
    const place = projectPlace(id, state, options.into, "--into");
    const { gaps, project: _, ...result } = await this.#resultOf(id, state);
    const merges = await mergesAt(this.#host, place, this.#closed);
    const request = { result, options, cwd: place.path };
    const [answer, later] = await Promise.all([
      merges.apply(request, this.#supplyOf(id, state), this.#closed),
      options.undo || gaps.length > 0 ? [] : this.#laterEdits(id, state),
    ]);
    const merged = parseOrThrow(mergedSchema, answer, "The result of the merge", "protocol");
    const applied = appliedBy(place.worker, merged, options);
    if (applied) await noteApplied(this.#host.store, state.key, applied);
    return options.undo ? merged : { ...merged, gaps: [...merged.gaps, ...gaps, ...later] };
  }

  /** With `supply` and `noteApplied`, for a caller that merges on its own machine. */
  async read(id: string): Promise<ChatResult> {
    const { state } = await this.#readCollected(id);
    const result = await this.#resultOf(id, state);
    return result.gaps.length > 0 ? result : { ...result, gaps: await this.#laterEdits(id, state) };
  }

  async supply(id: string): Promise<Supply> {
    return this.#supplyOf(id, (await readChat(this.#host.store, id)).state);
  }

  async noteApplied(id: string, applied: Applied): Promise<void> {
    const { key } = (await readChat(this.#host.store, id)).state;
    await noteApplied(
      this.#host.store,
      key,
      parseOrThrow(appliedSchema, applied, "What was applied"),
    );
  }

  /** Throws `conflict` unless all the work in the chat's copy is known to be somewhere else too. */
  async refuseUnapplied(id: string): Promise<void> {
    const { copy, readOnly } = (await readChat(this.#host.store, id)).state;
    // The export that a read-only chat came from has its work.
    if (!copy || readOnly) return;
    const { state } = await this.#readCollected(id);
    const kept = await this.#whyKept(id, state).catch((error: unknown): Kept => {
      if (hasCode(error, "closed", "store_unavailable")) throw error;
      return {
        why: `Whether chat ${id} has work that was never applied is not known. ${messageOf(error)}`,
        cure: hasCode(error, "link_down") ? "Try again when its worker is back" : undefined,
      };
    });
    if (!kept) return;
    const { why, cure = `Keep it with \`farhand apply ${id}\`` } = kept;
    const message = `${why}\n${cure}, or delete it with \`farhand rm ${id} --force\`.`;
    throw new FarhandError("conflict", message, { reason: "unapplied" });
  }

  async #whyKept(id: string, state: ChatState): Promise<Kept | undefined> {
    const { store, files } = this.#host;
    const { history, last } = checkpointsOf(id, state);
    const places = await appliedPlaces(store, state.key);
    // A later capture may show work that has been taken out of the project since.
    const synced = places.some(({ undone }) => undone) ? undefined : history.synced?.id;
    const whole = places.flatMap((place) => (place.lacking.paths.length > 0 ? [] : place.id));
    const elsewhere = [history.first, synced ?? history.origin, ...whole];
    const { paths, hasCommits, aside } = await files.changes.newWork({ ...state, id }, elsewhere);
    const get = `Keep it with \`farhand get ${id} PATH\``;
    if (paths.length > 0 || hasCommits) {
      const lacking = places.findLast((place) => place.id === last)?.lacking;
      if (lacking) {
        const why = `Chat ${id} has changes that an apply left out: ${listFiles(lacking)}.`;
        return { why, cure: get };
      }
      const what = paths.length > 0 ? `changes to ${listFiles(fileList(paths))}` : "commits";
      return { why: `Chat ${id} has work that was never applied: ${what}.` };
    }
    if (aside.length > 0) {
      const why = `Chat ${id} has commits or stashes that no apply brings: ${listFiles(fileList(aside))}.`;
      return { why, cure: "Have the chat merge, check out or pop each, and apply that" };
    }
    const mayHave = `Chat ${id} may have work that was never applied.`;
    const [gap] = await this.#gapsOf(id, state);
    if (gap) return { why: `${mayHave} ${gap}` };
    const [later] = await this.#laterEdits(id, state);
    if (later) return { why: `${mayHave} ${later}`, cure: get };
    const guests = await files.activeInCopy(state);
    if (guests.length === 0) return undefined;
    const why = `${mayHave} Other chats are at work in its copy: ${listFiles(fileList(guests))}.`;
    return { why, cure: "Wait for them" };
  }

  async #resultOf(id: string, state: ChatState): Promise<ChatResult> {
    const { bases, project, readOnly, title } = state;
    return {
      ...checkpointsOf(id, state),
      bases,
      message: `${title || "Work of a chat"}\n\nLeft uncommitted by Farhand chat ${id}.`,
      project: readOnly ? undefined : project,
      gaps: await this.#gapsOf(id, state),
    };
  }

  /** What the last checkpoint may lack. */
  async #gapsOf(id: string, { key, turn }: ChatState): Promise<string[]> {
    const history = await this.#host.files.changes.history(id, key);
    const { after, unreported } = history.wholeChat();
    if (after.length + unreported.length === 0) return [];
    const reason = turn
      ? "A turn is still running, and its work is in no checkpoint yet."
      : "The chat's last checkpoint does not show the end of its work.";
    return [describeUncovered({ reason, ...(await history.name(after)) })];
  }

  /** What no call of the chat accounts for: the edits of a daemon, of another chat or of the user. Never rejects. */
  async #laterEdits(id: string, state: ChatState): Promise<string[]> {
    try {
      const changed = await this.#host.files.changedInCopy(id, state);
      if (!changed?.paths.length) return [];
      const names = shorten(listFiles(changed), namesLength);
      return [
        `These have changed in the chat's copy since its last checkpoint: ${names}. An apply brings them only after another turn.`,
      ];
    } catch (error) {
      const cause = shorten(messageOf(error), namesLength);
      return [
        `Whether the chat's copy has changed since its last checkpoint is not known. ${cause}`,
      ];
    }
  }

  #supplyOf(id: string, state: ChatState): Supply {
    const readFile = this.#host.store.readFile.bind(this.#host.store, id);
    return supplyOf(this.#host, { state, readFile });
  }
}
