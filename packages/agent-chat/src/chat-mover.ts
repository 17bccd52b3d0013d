import {
  type ChatClient,
  describePlace,
  FarhandError,
  hasCode,
  type MoveRequest,
  type Pool,
} from "@farhand/core";
import { checkPlacement } from "@farhand/topology";
import { reach } from "./chat-host.ts";
import type { ChatLog, Entry } from "./chat-log.ts";
import type { ChatParts } from "./chat-parts.ts";
import { mayEdit } from "./checkpoint-log.ts";
import { type LostCalls, movedNote, withNote } from "./model-notes.ts";

export interface Destination {
  worker: string | null;
  cwd: string | null;
  /** Given if the files came along: the calls that ran after their checkpoint. */
  lost?: LostCalls;
  /** The rest default to the chat's. `boot` is that of the worker process that has the files. */
  askedCwd?: string;
  boot?: string;
  pool?: Pool | null;
}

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
  async move({ to, cwd, files = true }: MoveRequest): Promise<void> {
    const { host, config, engine, checkpoints, closed, step } = this.#parts;
    const { worker: from, pool, sessionId } = this.#log.state;
    if (to === from && cwd === undefined && (to !== null || !pool))
      throw new FarhandError("invalid_input", `The chat is on ${describePlace(to)} already.`);
    if (this.#moving) throw new FarhandError("conflict", "The chat is being moved already.");
    this.#moving = true;
    try {
      checkPlacement(await config.trust(), to);
      const { client, info } = await reach(host, to, closed);
      const stays = pool && to !== null && (await host.pools?.includes(pool, to));
      let wasRunning = false;
      await step(async () => void (wasRunning = engine.turn !== undefined));
      const carry = files && (sessionId !== null || wasRunning);
      const stuck = (cause: unknown): never => {
        if (!(cause instanceof FarhandError) || closed.aborted) throw cause;
        const message = `The chat stays where it is, since ${describePlace(to)} did not take its files. ${cause.message}`;
        throw new FarhandError(cause.code, message, { cause });
      };
      let fresh = carry && (await this.#saveIfOnline());
      let restored = carry ? await this.#restoreForMove(client, to, cwd).catch(stuck) : undefined;
      await step(() =>
        engine.suspend(`The turn was paused, for a move to ${describePlace(to)}.`, {
          planned: true,
        }),
      );
      if (fresh && wasRunning) fresh = await this.#saveIfOnline();
      // A worker that was away may come back at any moment, with a later checkpoint.
      const isBehind = () => restored !== undefined && restored.id !== this.#log.state.saved?.last;
      for (let placed = false; !placed;) {
        if (restored && isBehind()) {
          const where = { into: [restored.cwd], over: [restored.id], overClone: false };
          restored = await checkpoints
            .restore(client, { ...where, otherwise: "throw" }, closed, restored.size)
            .catch(stuck);
        }
        const lost =
          restored && (fresh ? { calls: [], count: 0 } : await this.callsAfter(restored.seq));
        await step(async () => {
          if (isBehind()) return;
          await this.place({
            worker: to,
            cwd: restored?.cwd ?? cwd ?? null,
            lost,
            askedCwd: cwd,
            boot: info.boot,
            pool: stays ? pool : null,
          });
          placed = true;
        });
      }
    } finally {
      this.#moving = false;
      // Each step ends by starting the next turn.
      step(async () => {}).catch(() => {});
    }
  }

  /** Records the new place. A turn that is running ends; a suspended one goes on there. A step. */
  async place({ worker, cwd, lost, ...given }: Destination): Promise<void> {
    const { state } = this.#log;
    const { pool = state.pool, boot = state.boot, askedCwd = state.askedCwd } = given;
    const entries: Entry[] = [{ type: "chat.placed", worker, cwd, carried: lost && { askedCwd } }];
    if (pool === null && state.pool)
      entries.push({ type: "chat.configured", pool, checkpoints: state.checkpoints });
    let { notes } = state;
    if (lost ?? (worker !== state.worker && state.sessionId !== null)) {
      const { text, forModel } = movedNote(state, { worker, cwd }, lost);
      entries.push({ type: "notice", level: lost?.count === 0 ? "info" : "warning", text });
      notes = withNote(notes, forModel);
    }
    const { engine } = this.#parts;
    if (state.suspended) await this.#log.append(entries, { state: { notes, boot } });
    else
      await engine.giveUp(
        "interrupted",
        { code: "fenced", message: "The chat was moved." },
        entries,
        { notes, boot },
      );
  }

  /** The calls on a worker that may have changed files since event `seq`. */
  async callsAfter(seq: number): Promise<LostCalls> {
    const lost: LostCalls = { calls: [], count: 0 };
    for await (const event of this.#log.eventsFrom(seq + 1)) {
      if (!mayEdit(event)) continue;
      lost.calls = [...lost.calls.slice(-19), event];
      lost.count++;
    }
    return lost;
  }

  /** Takes a checkpoint of the present, but not of what a restart has left of it. */
  async saveNow(signal: AbortSignal): Promise<void> {
    await this.replaceLostFiles(signal);
    await this.#parts.checkpoints.saveNow(signal);
  }

  /**
   * A pool's worker may restart with an empty disk, or a fresh copy of the project. If the chat's
   * edits are still there, with later ones, the directory is left alone.
   */
  async replaceLostFiles(signal: AbortSignal): Promise<void> {
    const { host, engine, checkpoints, step } = this.#parts;
    const { pool, worker, cwd, saved, parted, checkpoints: on } = this.#log.state;
    if (!pool || !on || parted || engine.turn) return;
    const boot = await checkpoints.bootOfWorker(signal);
    if (boot === this.#log.state.boot) return;
    if (!saved) return this.#warnOfUnsavedFiles(boot);
    const lost = await this.callsAfter(saved.seq);
    const where = { into: [cwd], over: [saved.first], overClone: false, ifLostSince: saved.first };
    const restored = await checkpoints
      .restore(
        host.clientFor(worker),
        { ...where, outrun: lost.count > 0, otherwise: "own" },
        signal,
      )
      .catch((error: unknown) => {
        if (!hasCode(error, "conflict", "limit_exceeded", "unsupported")) throw error;
      });
    if (!restored) return;
    await step(async () => {
      if (signal.aborted) throw new FarhandError("link_down", `Worker ${worker} went offline.`);
      await this.place({ worker, cwd: restored.cwd, lost, boot });
    });
  }

  async #warnOfUnsavedFiles(boot: string): Promise<void> {
    if ((await this.callsAfter(0)).count === 0) return;
    await this.#parts.step(() => {
      const { worker, cwd, askedCwd, notes } = this.#log.state;
      const text = `Worker ${worker} was restarted before this chat had a checkpoint. If it lost its disk, the chat's edits so far are gone.`;
      const placed: Entry = { type: "chat.placed", worker, cwd, carried: { askedCwd } };
      return this.#log.append([placed, { type: "notice", level: "warning", text }], {
        state: { notes: withNote(notes, text), boot },
      });
    });
  }

  /** False if the worker is away, and an earlier checkpoint has to do. */
  async #saveIfOnline(): Promise<boolean> {
    try {
      await this.saveNow(this.#parts.closed);
      return true;
    } catch (cause) {
      if (!hasCode(cause, "link_down", "limit_exceeded", "unsupported", "not_found", "forbidden"))
        throw cause;
      const { saved, checkpoints: kept } = this.#log.state;
      if (cause.code === "link_down" && saved && kept) return false;
      const code = cause.code === "link_down" ? "worker_offline" : cause.code;
      const message = `The chat's files cannot be fetched. ${cause.message} To move without them, use --no-files.`;
      throw new FarhandError(code, message, { cause });
    }
  }

  #restoreForMove(client: ChatClient, to: string | null, cwd: string | undefined) {
    const { checkpoints, closed } = this.#parts;
    const { visited, askedCwd } = this.#log.state;
    const before = visited.filter(({ worker }) => worker === to).map((place) => place.cwd);
    // The source has no roots, so a path from a worker would choose where it writes.
    const guesses = to === null ? before : [...before, askedCwd, null];
    const into = cwd === undefined ? [...new Set(guesses)] : [cwd];
    const otherwise = cwd === undefined && to !== null ? "own" : "throw";
    const over = visited.map(({ id }) => id);
    return checkpoints.restore(client, { into, over, overClone: true, otherwise }, closed);
  }
}
