import {
  type ChatClient,
  checkpointIdSchema,
  FarhandError,
  type FileChange,
  hasCode,
  limits,
  messageOf,
  type Moment,
  parseOrThrow,
  type RestoreRequest,
  Serial,
  sleep,
  type Workdirs,
} from "@farhand/core";
import type { ChatLog, Entry } from "./chat-log.ts";
import type { ChatParts } from "./chat-parts.ts";
import { checkpointLogPath, mayEdit, pieceBytes, readCheckpointLog } from "./checkpoint-log.ts";

type CheckpointsOptions = Pick<ChatParts, "log" | "host" | "closed" | "step">;

/** A worker that is linked says who it is well within this. */
const promptlyMs = 500;

export function workdirsOf({ workdirs }: ChatClient): Workdirs {
  if (workdirs) return workdirs;
  throw new FarhandError("unsupported", "The chat's back end does not share its files.");
}

/** Brings a chat's checkpoints into the store, and out again. Call it outside the chat's steps. */
export class ChatCheckpoints {
  readonly #options: CheckpointsOptions;
  readonly #log: ChatLog;
  readonly #transfers = new Serial();
  #collecting?: { worker: string | null; stop: AbortController };
  #lastFailure?: string;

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
        await host.clientFor(worker).info(signal);
        await this.flush(signal).catch(() => sleep(host.clock, promptlyMs, signal));
      }
      finish();
    };
    const unlessUnpaired = async (error: unknown) => {
      if (hasCode(error, "not_found")) await this.#forgo(this.#log.lastSeq);
    };
    // Any other failure means that the chat has closed or moved.
    persist().catch(unlessUnpaired).then(finish, finish);
  }

  /** Collects what is owed. Throws `link_down` if the worker is away. */
  flush(signal: AbortSignal): Promise<void> {
    return this.#transfers.run(async () => {
      for (let owed; (owed = this.#log.state.owed[0]);) {
        const { turnId, at } = owed;
        const { boot } = this.#log.state;
        const { lastSeq } = this.#log;
        // After a restart it has no snapshot of these moments, and perhaps an empty disk.
        if ((await this.bootOfWorker(signal)) !== boot) await this.#forgo(lastSeq);
        else await this.#save({ turnId, at }, signal).catch(this.#excuse(owed.seq, signal));
      }
    });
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
  ): Promise<{ cwd: string; id: string; size: number; seq: number } | undefined> {
    const { key, saved } = this.#log.state;
    if (!saved) return undefined;
    const { last: id, size, seq } = saved;
    const bytes = readCheckpointLog((...args) => this.#log.readFile(...args), from, size);
    return {
      cwd: await workdirsOf(client).restore({ key, id, ...where }, bytes, signal),
      id,
      size,
      seq,
    };
  }

  /** Throws `link_down` if the worker is away. */
  async bootOfWorker(signal: AbortSignal): Promise<string> {
    const { worker } = this.#log.state;
    const patience = AbortSignal.any([signal, AbortSignal.timeout(promptlyMs)]);
    const info = () => this.#options.host.clientFor(worker).info(patience);
    const { boot } = await Promise.try(info).catch((cause: unknown) => {
      signal.throwIfAborted();
      const state = hasCode(cause, "not_found") ? "not paired" : "offline";
      throw new FarhandError("link_down", `Worker ${worker} is ${state}.`, { cause });
    });
    return boot;
  }

  async #save(moment: Moment | undefined, signal: AbortSignal): Promise<void> {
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
    await commit({ type: "checkpoint.saved", id, size, moment, asOf });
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
