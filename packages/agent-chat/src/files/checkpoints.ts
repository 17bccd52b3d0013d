import { type ChatClient, FarhandError, hasCode, limits, messageOf } from "@farhand/core";
import type { FileChange } from "@farhand/core/store";
import { abortable, parseOrThrow, Serial, sleep } from "@farhand/core/support";
import {
  checkpointIdSchema,
  type Moment,
  type Restored,
  type RestoreRequest,
  type Workdirs,
} from "@farhand/core/workdirs";
import type { ChatHost } from "../host.ts";
import type { ChatLog, Entry } from "../log/log.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import {
  checkpointLogPath,
  type LossCause,
  mayEdit,
  pieceBytes,
  readCheckpointLog,
} from "../log/checkpoint-log.ts";
import { type Loss, lostNotice, replacedNotice } from "./lost-checkpoints.ts";

type CheckpointsOptions = Pick<ChatParts, "log" | "host" | "closed" | "step">;

/** A checkpoint that has been put in a directory, and the size of the checkpoint log with it. */
export type Delivery = Restored & { id: string; size: number };

/** A worker that is linked says who it is well within this. */
const promptlyMs = 500;
/** And has stopped a turn well within this. */
const stopMs = 5000;
const closeMs = 5000;

export function workdirsOf({ workdirs }: ChatClient): Workdirs {
  if (workdirs) return workdirs;
  throw new FarhandError("unsupported", "The chat's back end does not share its files.");
}

/** The worker's process. Throws `link_down` if the worker is away. */
export async function bootOf(
  host: Pick<ChatHost, "clientFor">,
  worker: string | null,
  signal: AbortSignal,
): Promise<string> {
  const patience = AbortSignal.any([signal, AbortSignal.timeout(promptlyMs)]);
  const info = () => host.clientFor(worker).info(patience);
  const { boot } = await Promise.try(info).catch((cause: unknown) => {
    signal.throwIfAborted();
    const state = hasCode(cause, "not_found") ? "not paired" : "offline";
    throw new FarhandError("link_down", `Worker ${worker} is ${state}.`, { cause });
  });
  return boot;
}

function unlessUnpaired(error: unknown): void {
  if (!hasCode(error, "not_found")) throw error;
}

/** Brings a chat's checkpoints into the store, and out again. Call it outside the chat's steps. */
export class ChatCheckpoints {
  readonly #options: CheckpointsOptions;
  readonly #log: ChatLog;
  readonly #transfers = new Serial();
  #collecting?: { worker: string | null; stop: AbortController };
  #lastFailure?: string;
  #closing?: Promise<void>;

  constructor(options: CheckpointsOptions) {
    this.#options = options;
    this.#log = options.log;
  }

  /** Collects what is owed in the background, whenever the worker can be reached. */
  collect(): void {
    const { worker, owed } = this.#log.state;
    if (this.#collecting?.worker === worker) return;
    this.#collecting?.stop.abort();
    this.#collecting = undefined;
    if (owed.length === 0) return;
    const { host, closed } = this.#options;
    const collecting = (this.#collecting = { worker, stop: new AbortController() });
    const signal = AbortSignal.any([closed, collecting.stop.signal]);
    const finish = () => {
      if (this.#collecting === collecting) this.#collecting = undefined;
    };
    const persist = async () => {
      while (this.#log.state.owed.length > 0) {
        if (!this.#log.state.owed[0]?.lost)
          await Promise.try(() => host.clientFor(worker).info(signal)).catch(unlessUnpaired);
        await this.flush(signal).catch(() => sleep(host.clock, promptlyMs, signal));
      }
      finish();
    };
    // A failure means that the chat has closed or moved.
    persist().catch(finish);
  }

  /** Collects what is owed, or tells the user that it is lost. Throws `link_down` if the worker is away. */
  flush(signal: AbortSignal): Promise<void> {
    return this.#transfers.run(async () => {
      for (let next; (next = this.#log.state.owed[0]);) {
        const { owed, boot, worker } = this.#log.state;
        const cause = next.lost ?? (await this.#whyLost(boot, signal));
        if (cause) {
          const { lost: mark } = next;
          const end = owed.findIndex(({ lost }) => lost !== mark);
          await this.#giveUp(
            { lost: end === -1 ? owed : owed.slice(0, end), cause, worker },
            signal,
          );
        } else if (this.#log.state.owed[0] === next) {
          const moment = { turnId: next.turnId, at: next.at };
          if (moment.at === "end") await this.#untilStopped(moment.turnId, signal);
          await this.#save(moment, signal).catch(this.#excuse(next.seq, signal));
        }
      }
    });
  }

  /** Gives what is owed a few seconds to arrive, and reports it if it does not. Never rejects. */
  beforeClose(): Promise<void> {
    const { host, closed } = this.#options;
    const finish = async () => {
      if (this.#log.state.owed.length === 0 || closed.aborted) return;
      const patience = AbortSignal.any([closed, AbortSignal.timeout(closeMs)]);
      await abortable(this.flush(patience), patience).catch(() => {});
      const { id, state } = this.#log;
      if (state.owed.length === 0) return;
      const { worker } = state;
      const text =
        "A chat's last checkpoint has not reached the store. The next source tries again.";
      if (host.onUncollected) host.onUncollected(id, worker);
      else host.logger.warn(text, { chat: id, worker });
    };
    return (this.#closing ??= finish());
  }

  /** Takes a checkpoint of the present. Throws `link_down` if the worker is away. */
  async saveNow(signal: AbortSignal): Promise<void> {
    await this.flush(signal);
    await this.bootOfWorker(signal);
    await this.#transfers.run(() => this.#save(undefined, signal));
  }

  /** Puts the last checkpoint on `client`, which has the log up to `from`. Undefined if there is none. */
  async restore(
    client: ChatClient,
    where: Omit<RestoreRequest, "key" | "id">,
    signal: AbortSignal,
    from = 0,
  ): Promise<Delivery | undefined> {
    const { key, saved } = this.#log.state;
    if (!saved) return undefined;
    const { last: id, size } = saved;
    const bytes = readCheckpointLog((...args) => this.#log.readFile(...args), from, size);
    return {
      ...(await workdirsOf(client).restore({ key, id, ...where }, bytes, signal)),
      id,
      size,
    };
  }

  /** Throws `link_down` if the worker is away. */
  bootOfWorker(signal: AbortSignal): Promise<string> {
    return bootOf(this.#options.host, this.#log.state.worker, signal);
  }

  /** Undefined if the worker is still the process `boot`, which took the snapshots. */
  async #whyLost(boot: string | null, signal: AbortSignal): Promise<LossCause | undefined> {
    try {
      return (await this.bootOfWorker(signal)) === boot ? undefined : "restarted";
    } catch (error) {
      if (hasCode(error, "link_down") && hasCode(error.cause, "not_found")) return "unpaired";
      throw error;
    }
  }

  /** A turn that was ended without its worker may change files there until the worker has heard of that. */
  async #untilStopped(turnId: string, signal: AbortSignal): Promise<void> {
    const { worker } = this.#log.state;
    const isLeft = () =>
      this.#log.state.leftTurns.some((left) => left.turnId === turnId && left.worker === worker);
    for (let waitedMs = 0; isLeft(); waitedMs += 50) {
      if (waitedMs >= stopMs)
        throw new FarhandError("link_down", `Worker ${worker} has not stopped the turn yet.`);
      await sleep(this.#options.host.clock, 50, signal);
    }
  }

  /** Tells the user of a loss, and makes up for it where the directory still shows the turn's end. */
  async #giveUp(loss: Loss, signal: AbortSignal): Promise<void> {
    const { files } = this.#options.host;
    const { id, state } = this.#log;
    const last = loss.lost.at(-1);
    if (!last) return;
    // Before its turn goes on, a pool chat has its files saved afresh, or is told what is gone.
    if (state.pool && !last.lost && (state.turn ? state.suspended : state.queue.length > 0))
      return this.#forgo(last.seq);
    const history = await files.history(id, state.key);
    if (loss.cause === "restarted" && !last.lost && last.at === "end" && !state.pool) {
      try {
        if (await files.survived(id, state, signal)) {
          const moment = { turnId: last.turnId, at: last.at };
          return await this.#save(moment, signal, replacedNotice(history, loss));
        }
      } catch (error) {
        if (signal.aborted || hasCode(error, "link_down")) throw error;
      }
    }
    await this.#forgo(last.seq, [await lostNotice(history, loss)]);
  }

  /** With `replacing`, the worker has no snapshot of `moment`, and takes one now. That is its notice. */
  async #save(moment: Moment | undefined, signal: AbortSignal, replacing?: Entry): Promise<void> {
    const { key, worker, askedCwd, cwd, saved } = this.#log.state;
    const workdirs = workdirsOf(this.#options.host.clientFor(worker));
    const asOf = moment ? undefined : await this.#settledUpTo();
    const pending: Uint8Array[] = [];
    // What an earlier attempt left beyond the last checkpoint is overwritten.
    let offset = saved?.size ?? 0;
    let size = offset;
    const commit = (...entries: Entry[]) =>
      this.#options.step(async () => {
        const { state } = this.#log;
        if (state.worker !== worker || state.askedCwd !== askedCwd)
          throw new FarhandError("link_down", "The chat moved meanwhile.");
        const latest = state.owed.at(-1);
        if (replacing && (latest?.turnId !== moment?.turnId || latest?.lost))
          throw new FarhandError("link_down", "Another turn began meanwhile.");
        const data = Buffer.concat(pending.splice(0));
        const files: FileChange[] = [];
        for (let at = 0; at < data.length; at += pieceBytes) {
          const piece = data.subarray(at, at + pieceBytes);
          files.push({
            op: "write",
            path: checkpointLogPath,
            offset,
            data: piece,
            size: (offset += piece.length),
          });
        }
        await this.#log.append(entries, { files, state: {} });
      });
    let id = "";
    const pack = async function* () {
      id = yield* workdirs.checkpoint({ key, cwd, moment, have: saved?.last }, signal);
    };
    for await (const bytes of pack()) {
      if ((size += bytes.length) > limits.checkpointLogBytes)
        throw new FarhandError(
          "limit_exceeded",
          "The chat's checkpoints have reached 2 GiB. Start a new chat.",
        );
      pending.push(bytes);
      if (size - offset >= 4 * pieceBytes) await commit();
    }
    parseOrThrow(checkpointIdSchema, id, "The worker's checkpoint", "protocol");
    const notices = replacing ? [replacing] : [];
    await commit(...notices, { type: "checkpoint.saved", id, size, moment, asOf });
    this.#lastFailure = undefined;
  }

  /** The last event before any call that may still be changing files. */
  async #settledUpTo(): Promise<number> {
    const { lastSeq, state } = this.#log;
    const running = new Map<string, number>();
    for await (const event of this.#log.eventsFrom(state.turn?.seq ?? Infinity)) {
      if (mayEdit(event)) running.set(event.callId, event.seq - 1);
      else if (event.type === "tool.ended") running.delete(event.callId);
    }
    return Math.min(lastSeq, ...running.values());
  }

  /** A checkpoint that cannot be had does not stop the chat, but the user must know. */
  #excuse(seq: number, signal: AbortSignal) {
    return async (error: unknown) => {
      if (signal.aborted || hasCode(error, "link_down")) throw error;
      const text = `The chat's files could not be checkpointed, so they would not survive the loss of its worker. ${messageOf(error)}`;
      const news = text !== this.#lastFailure;
      this.#lastFailure = text;
      await this.#forgo(seq, news ? [{ type: "notice", level: "warning", text }] : []);
    };
  }

  async #forgo(seq: number, entries: Entry[] = []): Promise<void> {
    await this.#options.step(() => {
      const owed = this.#log.state.owed.filter((later) => later.seq > seq);
      return this.#log.append(entries, { state: { owed } });
    });
  }
}
