import { type ChatClient, FarhandError, hasCode, messageOf, type Pool } from "@farhand/core";
import type { ClientInfo } from "@farhand/core/backend";
import type { Seat } from "@farhand/core/chat";
import { mayRunOn } from "@farhand/topology";
import { poolsOf } from "../host.ts";
import type { ChatMover } from "./mover.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { directoriesOn } from "../log/checkpoint-log.ts";
import { callsAfterCheckpoint } from "./lost-calls.ts";
import { movedWithFiles, movedWithoutFiles } from "./notices.ts";

/** Finds a pool chat a worker for each turn, and takes the turn off one that is lost. */
export class PoolPlacement {
  readonly #parts: ChatParts;
  readonly #mover: ChatMover;
  #seat?: Seat;
  #watch?: { placement: number; cancel: () => void };

  constructor(parts: ChatParts, mover: ChatMover) {
    this.#parts = parts;
    this.#mover = mover;
  }

  /** Waits for a worker with room, and brings the chat there. Call it outside the steps. */
  async reach(
    pool: Pool,
    onWait: (detail: string) => void,
    signal: AbortSignal,
  ): Promise<{ client: ChatClient; info: ClientInfo }> {
    const { host, log, config } = this.#parts;
    this.#leaveSeat();
    const trust = await config.trust();
    const failed = new Set<string>();
    const untried = new Set<string>();
    const allows = (worker: string) => {
      if (failed.has(worker) || !mayRunOn(trust, worker)) return false;
      untried.add(worker);
      return true;
    };
    while (true) {
      untried.clear();
      const request = { pool, current: log.state.worker, allows, onWait };
      const seat = await poolsOf(host).claim(request, signal);
      const linked = AbortSignal.any([signal, seat.cut]);
      try {
        const client = host.clientFor(seat.worker);
        const info = await client.info(linked);
        if (seat.worker !== log.state.worker) await this.#bring(seat.worker, info.boot, linked);
        else if (info.boot !== log.state.boot) await this.#afterRestart(linked);
        signal.throwIfAborted();
        this.#seat = seat;
        return { client, info };
      } catch (error) {
        seat[Symbol.dispose]();
        if (signal.aborted) throw error;
        if (seat.cut.aborted || hasCode(error, "link_down")) continue;
        // One with a full disk or no git stays the least loaded, and would fail every chat.
        failed.add(seat.worker);
        if (untried.isSubsetOf(failed)) throw error;
        host.logger.warn("A worker could not take a chat.", {
          worker: seat.worker,
          error: messageOf(error),
        });
      }
    }
  }

  /** Call it after each step. `starting`: a turn is about to use the seat. */
  tend(starting: boolean): void {
    const { host, log, engine, step, closed } = this.#parts;
    const { pool, worker, placement } = log.state;
    const running = engine.turn !== undefined && !closed.aborted;
    if (!running && (!starting || closed.aborted)) this.#leaveSeat();
    if (running && this.#watch?.placement === placement) return;
    this.#watch?.cancel();
    this.#watch = undefined;
    if (!running || !pool || worker === null || !host.pools) return;
    const cancel = host.pools.onLost(worker, () => {
      // Now, not in its turn among the steps: the worker might come back and be given a lease.
      engine.stopLeasing();
      const suspend = async () =>
        this.#watch?.cancel === cancel && engine.suspend(`Worker ${worker} was lost.`);
      step(suspend).catch(() => {});
    });
    this.#watch = { placement, cancel };
  }

  #leaveSeat(): void {
    this.#seat?.[Symbol.dispose]();
    this.#seat = undefined;
  }

  /** The snapshots that the worker had taken are gone, so what it still has is saved afresh. */
  async #afterRestart(signal: AbortSignal): Promise<void> {
    const { log, checkpoints } = this.#parts;
    await this.#mover.replaceLostFiles(signal);
    if (log.state.checkpoints && log.state.sessionId !== null)
      await checkpoints.saveNow(signal).catch(() => {});
  }

  async #bring(worker: string, boot: string, signal: AbortSignal): Promise<void> {
    const { host, log, checkpoints, step } = this.#parts;
    const { checkpoints: on, sessionId, askedCwd, worker: from } = log.state;
    const isThere = from === null || host.pools?.isLinked(from) === true;
    // One that drains, or that the chat has outgrown, can still say how the files are.
    const fresh =
      on &&
      sessionId !== null &&
      isThere &&
      (await this.#mover.saveNow(signal).then(
        () => true,
        () => false,
      ));
    const before = directoriesOn(log.state, worker);
    const where = {
      into: askedCwd === null ? before : [...before, askedCwd],
      over: log.state.visited.map(({ id }) => id),
      named: false,
      otherwise: "own",
    } as const;
    // The checkpoints of a chat that has left its files behind are of another directory.
    const latest = () => (on && !log.state.parted ? log.state.saved?.last : undefined);
    const restored = latest()
      ? await checkpoints.restore(host.clientFor(worker), where, signal)
      : undefined;
    const lost = restored && !fresh ? await callsAfterCheckpoint(this.#parts) : [];
    await step(async () => {
      if (signal.aborted) throw new FarhandError("link_down", `Worker ${worker} went offline.`);
      // The old worker may have come back for just long enough. `reach` then tries again.
      if (latest() !== restored?.id)
        throw new FarhandError("link_down", "A later checkpoint has arrived.");
      const to = { worker, cwd: restored?.cwd ?? askedCwd };
      const { state } = log;
      const cause = isThere ? "can no longer take this chat" : "was lost";
      // A suspended turn has said why already.
      const why = from === null || state.suspended ? undefined : `Worker ${from} ${cause}.`;
      const notices = restored
        ? [movedWithFiles(state, to, { why, restored, lost, fresh })]
        : movedWithoutFiles(state, to, { why });
      await this.#mover.place({ ...to, carried: restored !== undefined, notices, boot });
    });
  }
}
