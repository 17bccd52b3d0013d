import { FarhandError, hasCode } from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import type { Restored } from "@farhand/core/workdirs";
import { checkPlacement } from "@farhand/topology";
import type { Delivery } from "../files/checkpoints.ts";
import { reach } from "../host.ts";
import type { ChatLog, Entry } from "../log/log.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { mayStillAct } from "../turn/left-turns.ts";
import { clip, withNote } from "../turn/model-notes.ts";
import { checkAfterRestart } from "./after-restart.ts";
import { deliver, emptyDirectory, type Move } from "./deliver.ts";
import type { Destination } from "./destination.ts";
import { callsAfterCheckpoint } from "./lost-calls.ts";
import { howToName, movedWithFiles, movedWithoutFiles, replacedIn } from "./notices.ts";

const moved = { code: "fenced", message: "The chat was moved." } as const;
/** How often a move asks for the files of a worker whose link keeps dropping. */
const fetchTries = 3;

/** Takes a chat to another place, with its files or without. */
export class ChatMover {
  readonly #parts: ChatParts;
  readonly #log: ChatLog;
  #moving = false;

  constructor(parts: ChatParts) {
    this.#parts = parts;
    this.#log = parts.log;
  }

  /** While this is true, no turn may start. */
  get moving(): boolean {
    return this.#moving;
  }

  /**
   * The files are copied while a turn runs on, so a refusal disturbs nothing. Only then is the
   * turn suspended, and what it changed meanwhile sent after them. Call it outside the steps.
   */
  async move(move: Move): Promise<void> {
    const { to, cwd } = move;
    const { worker: from, pool } = this.#log.state;
    if (to === from && cwd === undefined && (to !== null || !pool))
      throw new FarhandError("invalid_input", `The chat is on ${describePlace(to)} already.`);
    if (this.#moving) throw new FarhandError("conflict", "The chat is being moved already.");
    this.#moving = true;
    try {
      await this.#move(move);
    } finally {
      this.#moving = false;
      // Each step ends by starting the next turn.
      this.#parts.step(async () => {}).catch(() => {});
    }
  }

  /** Records the new place. A turn that is running ends; a suspended one goes on there. A step. */
  async place({ worker, cwd, carried, notices, ...given }: Destination): Promise<void> {
    const { state } = this.#log;
    const { pool = state.pool, boot = state.boot, askedCwd = state.askedCwd } = given;
    const entries: Entry[] = [
      { type: "chat.placed", worker, cwd, carried: carried ? { askedCwd } : undefined },
    ];
    if (pool === null && state.pool)
      entries.push({ type: "chat.configured", pool, checkpoints: state.checkpoints });
    let { notes } = state;
    for (const { level, text, forModel } of notices) {
      entries.push({ type: "notice", level, text });
      if (forModel) notes = withNote(notes, clip(forModel));
    }
    if (state.suspended) await this.#log.append(entries, { state: { notes, boot } });
    else await this.#parts.engine.giveUp("interrupted", moved, entries, { notes, boot });
  }

  /** Takes a checkpoint of the present, but not of what a restart has left of it. */
  async saveNow(signal: AbortSignal): Promise<void> {
    await this.replaceLostFiles(signal);
    await this.#parts.checkpoints.saveNow(signal);
  }

  /** If a pool chat's worker has restarted, gives the chat back any files that were lost with that. */
  async replaceLostFiles(signal: AbortSignal): Promise<void> {
    const { engine, checkpoints, step } = this.#parts;
    const { pool, worker, parted, checkpoints: on } = this.#log.state;
    if (!pool || !on || parted || engine.turn) return;
    const boot = await checkpoints.bootOfWorker(signal);
    if (boot === this.#log.state.boot) return;
    const destination = await checkAfterRestart(this.#parts, signal);
    if (!destination) return;
    await step(async () => {
      if (signal.aborted) throw new FarhandError("link_down", `Worker ${worker} went offline.`);
      await this.place({ ...destination, boot });
    });
  }

  async #move(move: Move): Promise<void> {
    const { host, config, engine, closed, step } = this.#parts;
    const { to, cwd, files = true } = move;
    const { worker: from, pool, sessionId } = this.#log.state;
    checkPlacement(await config.trust(), to);
    const { client, info } = await reach(host, to, closed);
    const stays = pool && to !== null && (await host.pools?.includes(pool, to));
    const terms = { worker: to, askedCwd: cwd, boot: info.boot, pool: stays ? pool : null };
    let wasRunning = false;
    await step(async () => void (wasRunning = engine.turn !== undefined));

    let fresh = false;
    let restored: Delivery | undefined;
    let obstacle: FarhandError | undefined;
    // A pool chat has no directory until it has had a worker.
    if (files && !(pool && from === null && sessionId === null)) {
      try {
        fresh = await this.#saveIfOnline(move);
        restored = await deliver(this.#parts, client, move);
      } catch (error) {
        // After a cut link, the directory may be half written.
        if (!move.evenWithoutFiles || !(error instanceof FarhandError)) throw error;
        if (closed.aborted || error.code === "link_down") throw error;
        obstacle = error;
      }
    }
    if (!restored) {
      // The source has one default directory, and a chat that has not begun is as a new one.
      const takesDefault = to === null || (sessionId === null && !wasRunning && !obstacle);
      const empty =
        cwd === undefined && !takesDefault ? await emptyDirectory(this.#parts, client) : undefined;
      const place = { ...terms, cwd: empty?.cwd ?? cwd ?? null };
      await this.#stopTurn(move, obstacle?.code === "worker_offline");
      const details = { obstacle: obstacle?.message, advice: this.#adviceOn(to, empty) };
      await step(() => {
        const notices = movedWithoutFiles(this.#log.state, place, details);
        return this.place({ ...place, carried: false, notices });
      });
      return;
    }

    const first = restored;
    try {
      await this.#stopTurn(move);
      if (fresh && wasRunning) fresh = await this.#saveIfOnline(move, { hasEarlier: true });
      for (let placed = false; !placed;) {
        // A worker that was away may come back at any moment, with a later checkpoint.
        if (restored.id !== this.#log.state.saved?.last)
          restored = (await deliver(this.#parts, client, move, restored)) ?? restored;
        const lost = fresh ? [] : await callsAfterCheckpoint(this.#parts);
        const arrival = { restored, lost, fresh, advice: this.#adviceOn(to, first) };
        await step(async () => {
          if (arrival.restored.id !== this.#log.state.saved?.last) return;
          const place = { ...terms, cwd: first.cwd };
          const notices = [
            movedWithFiles(this.#log.state, place, arrival),
            ...replacedIn(to, arrival.restored),
          ];
          await this.place({ ...place, carried: true, notices });
          placed = true;
        });
      }
    } catch (cause) {
      const [written] = replacedIn(to, restored);
      if (!written || !(cause instanceof FarhandError)) throw cause;
      throw new FarhandError(cause.code, `${cause.message}\n${written.text}`, { cause });
    }
  }

  /** `isAway`: the worker has just been waited for in vain. */
  #stopTurn({ to, endsTurn }: Move, isAway = false): Promise<unknown> {
    const { engine, step } = this.#parts;
    return step(async () => {
      if (endsTurn && isAway && engine.turn)
        return engine.giveUp("interrupted", mayStillAct(this.#log.state.worker));
      const reason = `The turn was ${endsTurn ? "stopped" : "paused"}, for a move to ${describePlace(to)}.`;
      await engine.suspend(reason, { planned: true });
      if (endsTurn && this.#log.state.turn) await engine.giveUp("interrupted", moved);
    });
  }

  /** False if the worker is away, and an earlier checkpoint has to do. */
  async #saveIfOnline({ evenWithoutFiles }: Move, { hasEarlier = false } = {}): Promise<boolean> {
    const { host, closed } = this.#parts;
    for (let tries = 1; ; tries++) {
      try {
        await this.saveNow(closed);
        return true;
      } catch (cause) {
        if (!hasCode(cause, "link_down", "limit_exceeded", "unsupported", "not_found", "forbidden"))
          throw cause;
        const { worker, saved, parted, checkpoints: kept } = this.#log.state;
        const isAway = cause.code === "link_down";
        if (isAway && (hasEarlier || (saved && kept && !parted))) return false;
        // The files are nowhere else, and the worker may be just now reconnecting.
        if (isAway && tries < fetchTries && (await reach(host, worker, closed).catch(() => false)))
          continue;
        const cure = evenWithoutFiles ? "" : " To move without them, use --no-files.";
        const message = `The chat's files cannot be fetched. ${cause.message}${cure}`;
        throw new FarhandError(isAway ? "worker_offline" : cause.code, message, { cause });
      }
    }
  }

  #adviceOn(to: string | null, { passedOver }: Pick<Restored, "passedOver"> = {}) {
    return passedOver && howToName(this.#log.id, to, passedOver);
  }
}
