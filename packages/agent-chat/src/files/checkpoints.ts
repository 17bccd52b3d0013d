import { FarhandError, hasCode, messageOf } from "@farhand/core";
import {
  abortable,
  ignoring,
  parseOrThrow,
  Serial,
  sleep,
  withTimeout,
} from "@farhand/core/support";
import { checkpointIdSchema, listUncovered, type Moment } from "@farhand/core/workdirs";
import { mayEdit } from "@farhand/workdirs/changes";
import { bootOf, workdirsOf } from "../connect.ts";
import type { ChatHost } from "../host.ts";
import type { Steps } from "../lifecycle/steps.ts";
import type { LossCause } from "../log/checkpoint-log.ts";
import type { ChatLog, Entry } from "../log/log.ts";
import { IncomingCheckpoint } from "./incoming-checkpoint.ts";
import { type Loss, lostNotice, replacedNotice } from "./lost-checkpoints.ts";

interface CheckpointsOptions {
  host: ChatHost;
  log: ChatLog;
  steps: Steps;
  closed: AbortSignal;
}

interface Wanted {
  /** The worker's process whose files are meant. */
  boot: string | null;
  /** Without it, the present. */
  moment?: Moment;
  /** Set if the worker has lost its snapshot of `moment`, and takes one now: the notice that says so. */
  replacing?: Entry;
  /** What has changed the files, other than a call. It is committed with the checkpoint, or not at all. */
  cause?: Entry;
}

const retryMs = 500;
/** A worker that is linked has stopped a turn well within this. */
const stopMs = 5000;
const closeMs = 5000;

/**
 * Brings a chat's checkpoints into the store. A checkpoint is "owed" from the moment
 * that the worker should have taken its snapshot, until the store has it. Its methods queue steps
 * and wait for them, so a step must not call them.
 */
export class ChatCheckpoints {
  readonly #options: CheckpointsOptions;
  readonly #log: ChatLog;
  readonly #transfers = new Serial();
  /** What had come of a checkpoint when the link was cut. */
  #cut?: IncomingCheckpoint;
  #lastFailure?: string;
  #closing?: Promise<void>;

  constructor(options: CheckpointsOptions) {
    this.#options = options;
    this.#log = options.log;
  }

  /** Collects what is owed, whenever the worker can be reached. Rejects once the chat has closed. */
  async collect(): Promise<never> {
    const { host, steps, closed } = this.#options;
    while (true) {
      await steps.until(() => this.#log.state.owed.length > 0);
      const { worker, owed } = this.#log.state;
      const round = new AbortController();
      const signal = AbortSignal.any([closed, round.signal]);
      const endRound = () => round.abort();
      steps.until(() => this.#log.state.worker !== worker, signal).then(endRound, endRound);
      try {
        if (!owed[0]?.lost)
          await Promise.try(() => host.clientFor(worker).info(signal)).catch(ignoring("not_found"));
        await this.flush(signal);
      } catch {
        await sleep(host.clock, retryMs, signal).catch(() => closed.throwIfAborted());
      } finally {
        endRound();
      }
    }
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
          const lost = end === -1 ? owed : owed.slice(0, end);
          await this.#reportLoss({ lost, cause, worker }, signal);
        } else if (this.#log.state.owed[0] === next) {
          const { turnId, at, seq } = next;
          if (at === "end") await this.#untilStopped(turnId, signal);
          await this.#save({ boot, moment: { turnId, at } }, signal).catch((error: unknown) => {
            if (signal.aborted || hasCode(error, "link_down")) throw error;
            return this.#reportFailure(seq, error);
          });
        }
      }
    });
  }

  /** Gives what is owed a few seconds to arrive, and reports it if it does not. Never rejects. */
  beforeClose(): Promise<void> {
    const { host, closed } = this.#options;
    const finish = async () => {
      if (this.#log.state.owed.length === 0 || closed.aborted) return;
      const flush = (signal: AbortSignal) => abortable(this.flush(signal), signal);
      await withTimeout(host.clock, closeMs, flush, { signal: closed }).catch(() => {});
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

  /**
   * Takes a checkpoint of the present. False if the worker is no longer the process `boot`, or the
   * chat has left it. Throws `link_down` if the worker is away.
   */
  async saveNow(boot: string, signal: AbortSignal, cause?: Entry): Promise<boolean> {
    await this.flush(signal);
    return this.#transfers.run(() => this.#save({ boot, cause }, signal));
  }

  /** A line for each call whose edits the last checkpoint may lack. */
  async callsAfterLast(): Promise<string[]> {
    const history = await this.#options.host.files.changes.history(
      this.#log.id,
      this.#log.state.key,
    );
    return listUncovered(await history.name(history.wholeChat().after));
  }

  /** Undefined if the worker is still the process `boot`, which took the snapshots. */
  async #whyLost(boot: string | null, signal: AbortSignal): Promise<LossCause | undefined> {
    try {
      const now = await bootOf(this.#options.host, this.#log.state.worker, signal);
      return now === boot ? undefined : "restarted";
    } catch (error) {
      if (hasCode(error, "link_down") && hasCode(error.cause, "not_found")) return "unpaired";
      throw error;
    }
  }

  /** A turn that was ended without its worker may change files there until the worker has heard of that. */
  #untilStopped(turnId: string, signal: AbortSignal): Promise<void> {
    const { host, steps } = this.#options;
    const { worker } = this.#log.state;
    const hasStopped = () =>
      !this.#log.state.leftTurns.some((left) => left.turnId === turnId && left.worker === worker);
    const reason = () =>
      new FarhandError("link_down", `Worker ${worker} has not stopped the turn yet.`);
    const wait = (until: AbortSignal) => steps.until(hasStopped, until);
    return withTimeout(host.clock, stopMs, wait, { signal, reason });
  }

  /** Tells the user of a loss, and makes up for it where the directory still shows the turn's end. */
  async #reportLoss(loss: Loss, signal: AbortSignal): Promise<void> {
    const { host } = this.#options;
    const { id, state } = this.#log;
    const last = loss.lost.at(-1);
    if (!last) return;
    // Before its turn goes on, a pool chat has its files saved afresh, or is told what is gone.
    if (state.pool && !last.lost && (state.turn ? state.suspended : state.queue.length > 0))
      return this.#writeOff(last.seq);
    const history = await host.files.changes.history(id, state.key);
    if (loss.cause === "restarted" && !last.lost && last.at === "end" && !state.pool) {
      try {
        const boot = await bootOf(host, state.worker, signal);
        if (await host.files.survived(id, state, signal)) {
          const moment = { turnId: last.turnId, at: last.at };
          await this.#save({ boot, moment, replacing: replacedNotice(history, loss) }, signal);
          return;
        }
      } catch (error) {
        if (signal.aborted || hasCode(error, "link_down")) throw error;
      }
    }
    await this.#writeOff(last.seq, [await lostNotice(history, loss)]);
  }

  /** False if the checkpoint is of no use, because the chat or its worker has changed meanwhile. */
  async #save({ boot, moment, replacing, cause }: Wanted, signal: AbortSignal): Promise<boolean> {
    const { host, steps, closed } = this.#options;
    const { key, worker, askedCwd, cwd, saved, copy } = this.#log.state;
    const client = host.clientFor(worker);
    const workdirs = workdirsOf(client);
    const asOf = (moment ?? cause) ? undefined : await this.#settledUpTo();
    const start = saved?.size ?? 0;
    const incoming =
      this.#cut?.start === start && worker !== null ? this.#cut : new IncomingCheckpoint(start);
    this.#cut = undefined;
    const commit = (...entries: Entry[]) =>
      steps.run(async (step) => {
        const { state } = this.#log;
        if (state.worker !== worker || state.askedCwd !== askedCwd) return false;
        const latest = state.owed.at(-1);
        if (replacing && (latest?.turnId !== moment?.turnId || latest?.lost)) return false;
        await step.append(entries, { files: incoming.takeWrites(), state: {} });
        return true;
      });
    const request = { key, cwd, moment, have: saved?.last };
    const id = await incoming.receive(workdirs, request, commit, signal).catch((error: unknown) => {
      if (hasCode(error, "link_down")) this.#cut = incoming;
      throw error;
    });
    if (id === undefined) return false;
    const { size } = incoming;
    parseOrThrow(checkpointIdSchema, id, "The worker's checkpoint", "protocol");
    // A worker that restarted just before it was asked may have answered with an empty disk.
    if ((await bootOf(host, worker, signal)) !== boot) return false;
    this.#lastFailure = undefined;
    const along = [replacing, cause].filter((entry) => entry !== undefined);
    if (!(await commit(...along, { type: "checkpoint.saved", id, size, moment, asOf })))
      return false;
    // Without this the copy is only kept for longer, since a worker evicts none with unsaved work.
    if (copy) client.copies?.confirm(key, id, closed).catch(() => {});
    return true;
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

  /** A checkpoint that cannot be had does not stop the chat. The user is told, once for each cause. */
  #reportFailure(seq: number, error: unknown): Promise<void> {
    const text = `The chat's files could not be checkpointed, so they would not survive the loss of its worker. ${messageOf(error)}`;
    const isNew = text !== this.#lastFailure;
    this.#lastFailure = text;
    return this.#writeOff(seq, isNew ? [{ type: "notice", level: "warning", text }] : []);
  }

  /** The checkpoints up to event `seq` are no longer owed. */
  async #writeOff(seq: number, entries: Entry[] = []): Promise<void> {
    await this.#options.steps.run((step) => {
      const owed = this.#log.state.owed.filter((later) => later.seq > seq);
      return step.append(entries, { state: { owed } });
    });
  }
}
