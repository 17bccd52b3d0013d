import { type ChatSession, type Clock, type ErrorCode, FarhandError, isLive } from "@farhand/core";
import type { Batch, Cursor } from "@farhand/core/backend";
import { touchesAttachments } from "../log/attachments.ts";
import type { ResolvedConfig } from "../config/config.ts";
import type { Connection } from "../connect.ts";
import type { Appendix, ChatLog, Entry } from "../log/log.ts";
import { knowledgeOf } from "../log/state.ts";
import { cutOffNote, withNote } from "./model-notes.ts";
import type { RunningTurn, Wait } from "./running-turn.ts";

/** All that a turn needs from outside the log, gathered before it starts. */
export interface TurnSetup extends ResolvedConfig, Connection {}

interface SessionOptions {
  log: ChatLog;
  clock: Clock;
  /** How long a worker may start a pool chat's tools. 0 if this source cannot vouch for that. */
  leaseMs: () => number;
  isRunning: () => boolean;
}

/** A worker closes a session after an hour without its source. Stay well clear of that. */
const staleSessionMs = 30 * 60_000;
const maxUnacknowledged = 1024 * 1024;
/** After any other failure, the session may lack the turn, or its prompt. */
const inModelHistory = new Set<ErrorCode>([
  "model_auth",
  "model_rate_limit",
  "model_failed",
  "invalid_output",
]);

/** A chat's session on one chat client, under one placement number. It decides what of each batch is committed. */
export class OpenSession {
  readonly channel: ChatSession;
  readonly #options: SessionOptions;
  /** The size of the live events since the last commit, which the worker still has to keep. */
  #unacknowledged = 0;
  /** Of its latest turn. */
  setup: TurnSetup;
  usedAt: number;
  /** Set while its link is down. */
  linkWait?: Wait;

  constructor(setup: TurnSetup, cursor: Cursor, options: SessionOptions) {
    const { log, clock, leaseMs, isRunning } = options;
    const { key, cwd, sessionId, filesAt, hasHistory } = log.state;
    this.#options = options;
    this.setup = setup;
    this.usedAt = clock.now();
    this.channel = setup.client.open({
      chatId: log.id,
      key,
      epoch: log.epoch,
      cursor,
      setup: { ...setup.setup, cwd },
      stored: { sessionId, filesAt, hasHistory },
      known: knowledgeOf(log.state),
      readFiles: (signal) => log.readFiles(signal),
      grantLease: leaseMs,
      // Between turns, a worker has no use for the source's key.
      callModel:
        setup.callModel &&
        (async (call, signal) => {
          const relay = isRunning() && this.setup.callModel;
          return relay ? relay(call, signal) : new Response("No turn is running.", { status: 403 });
        }),
    });
  }

  canServe(next: TurnSetup): boolean {
    return (
      this.setup.info.boot === next.info.boot &&
      this.#options.clock.now() - this.usedAt < staleSessionMs &&
      JSON.stringify(this.setup.setup) === JSON.stringify(next.setup)
    );
  }

  /** The log's entries for a batch. With no `appendix` they are only shown, and not acknowledged. */
  admit(
    { events, files, cursor }: Batch,
    turn: RunningTurn | undefined,
  ): { entries: Entry[]; appendix?: Appendix } {
    const { log, clock } = this.#options;
    if (files.some(touchesAttachments))
      throw new FarhandError(
        "forbidden",
        "The chat client tried to change the chat's attachments.",
      );
    const entries: Entry[] = [];
    for (const event of events) {
      if (event.type === "turn.waiting" && event.reason === "worker")
        this.linkWait = { reason: event.reason, detail: event.detail };
      else if (event.type === "turn.resumed" && this.linkWait) this.linkWait = undefined;
      else if (turn && entries.at(-1)?.type !== "turn.ended") {
        for (const entry of turn.admit(event)) entries.push(entry);
      }
    }
    // Live events alone are not worth a commit. After a restart the worker sends them again.
    const durable = files.length > 0 || entries.some((entry) => !isLive(entry));
    if (!durable) this.#unacknowledged += JSON.stringify(events).length;
    const worthCommitting = turn
      ? durable || this.#unacknowledged > maxUnacknowledged
      : cursor.n !== log.state.cursor?.n;
    if (!worthCommitting) return { entries };

    const state: Appendix["state"] = files.length > 0 ? { cursor, filesAt: cursor } : { cursor };
    const last = entries.at(-1);
    if (turn && last?.type === "turn.ended" && last.error && !inModelHistory.has(last.error.code))
      state.notes = withNote(log.state.notes, cutOffNote(turn.progress, last.error.message));
    this.usedAt = clock.now();
    this.#unacknowledged = 0;
    return { entries, appendix: { files, state } };
  }
}

/**
 * The next placement's number. It keeps up with the clock, so that a store restored from a backup
 * does not give out again the numbers that its workers have seen since.
 */
export function placementAfter({ placement }: { placement: number }, clock: Clock): number {
  return Math.max(placement + 1, Math.floor(clock.now()));
}
