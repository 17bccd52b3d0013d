import {
  type ApprovalAnswer,
  type ApprovalMode,
  type Attachment,
  type ChatEvent,
  type ChatSession,
  type ErrorCode,
  type ErrorInfo,
  FarhandError,
  limits,
  toErrorInfo,
  type TurnStatus,
} from "@farhand/core";
import { type Batch, checkBackend, type Cursor, needsOf } from "@farhand/core/backend";
import { type EventBody, isFreer, type Prompt } from "@farhand/core/chat";
import type { FileChange } from "@farhand/core/store";
import type { ChatTelemetry } from "@farhand/telemetry";
import type { Appendix, ChatLog, Entry } from "../log/log.ts";
import { resultOfReply } from "../turn/ask-user.ts";
import type { ChatParts } from "./parts.ts";
import { knowledgeOf, lastCommitted, type LeftTurn } from "../log/state.ts";
import { type LeftTurns, mayStillAct, withLeftTurn } from "../turn/left-turns.ts";
import {
  Placement,
  placementAfter,
  type PlacementOptions,
  type TurnSetup,
} from "../turn/session.ts";
import type { UserHandlers } from "../turn/user-handlers.ts";
import { cutOffNote, withNote } from "../turn/model-notes.ts";
import { RunningTurn, type Wait } from "../turn/running-turn.ts";
import { TurnProgress } from "../turn/progress.ts";
import { answer, closeCalls, end, interrupt, tighten } from "../turn/rules.ts";

export interface EngineOptions
  extends Pick<ChatParts, "log" | "closed" | "step">, Pick<PlacementOptions, "clock" | "leaseMs"> {
  handlers: () => UserHandlers;
  telemetry: ChatTelemetry;
  leftTurns: LeftTurns;
}

/** How long a chat client has to confirm an abort, before the turn is ended without it. */
const abortGraceMs = 5000;
/** A turn that has lost this many workers may be what kills them. */
const maxLosses = 5;
/** The ways for a session to end that mean that its worker is gone. */
const fates: Partial<Record<ErrorCode, string>> = {
  session_lost: "stopped, or was restarted",
  drained: "was shut down",
  not_found: "was unpaired",
};

/**
 * Runs one turn at a time between a chat's log and its chat client. Every method is a step, or
 * part of one: the caller makes sure that no two run at once.
 */
export class ChatEngine {
  readonly #options: EngineOptions;
  readonly #log: ChatLog;
  #placement?: Placement;
  #turn?: RunningTurn;
  #cancelAbortGrace = () => {};

  constructor(options: EngineOptions) {
    this.#options = options;
    this.#log = options.log;
  }

  get turn(): RunningTurn | undefined {
    return this.#turn;
  }

  get wait(): Wait | undefined {
    return this.#placement?.wait ?? this.#turn?.wait;
  }

  /** When its session was last used, if it has one with no turn. */
  get idleSince(): number | undefined {
    return this.#turn ? undefined : this.#placement?.usedAt;
  }

  async rest(): Promise<void> {
    if (!this.#turn) await this.#closeSession();
  }

  /** Throws if the back end cannot do what the prompt asks. Call it before `start`. */
  check(prompt: Prompt, next: TurnSetup): void {
    const needs = needsOf(prompt);
    if (this.#log.state.hasHistory && !this.#placement?.canServe(next)) needs.push("resume");
    checkBackend(next.info, next.stored, needs);
  }

  async start(
    turnId: string,
    prompt: Prompt,
    next: TurnSetup,
    { files, signal }: { files?: FileChange[]; signal?: AbortSignal } = {},
  ): Promise<void> {
    const reused = this.#placement?.canServe(next) ? this.#placement : undefined;
    if (!reused) await this.#closeSession();
    await this.#options.leftTurns.hearNow(signal);

    // The boot id is committed before the prompt leaves, so no other boot can ever be sent it.
    const fresh = this.#nextPlacement(next);
    const state = reused ? undefined : fresh;
    const turn = this.#runningTurn(new TurnProgress(turnId, this.#log.state.grants), next);
    await this.#log.append(turn.record([{ type: "turn.started", ...prompt }]), {
      state,
      files,
      signal,
    });
    this.#turn = turn;
    if (reused) reused.setup = next;
    await this.#begin(turn, reused?.session ?? this.#openSession(next, fresh.cursor));
  }

  /** Goes on with a suspended turn, in a new session. */
  async continue(next: TurnSetup): Promise<void> {
    await this.#options.leftTurns.hearNow();
    const turn = this.#runningTurn(await this.#readProgress(), next);
    const state = this.#nextPlacement(next);
    await this.#log.append(turn.record([{ type: "turn.continued" }]), { state });
    this.#turn = turn;
    await this.#begin(turn, this.#openSession(next, state.cursor));
  }

  /** Takes up the turn that the log says is open, after a restart of the source. */
  async resume(next: TurnSetup): Promise<void> {
    const turn = (this.#turn = this.#runningTurn(await this.#readProgress(), next));
    const cutOff = [...turn.progress.calls.values()].filter(
      (call) => call.dispatched && !call.result,
    );
    await this.#log.append(turn.record(cutOff.map((call) => interrupt(call))));
    const { cursor } = this.#log.state;
    if (cursor) await this.#begin(turn, this.#openSession(next, cursor));
    if (turn.progress.aborting) this.#startAbortGrace(turn);
  }

  async answer(requestId: string, given: ApprovalAnswer): Promise<boolean> {
    const turn = this.#turn;
    if (!turn?.progress.unanswered.has(requestId) || turn.progress.aborting) return false;
    await this.#record(turn, ...answer(turn.progress, requestId, given));
    return true;
  }

  async reply(callId: string, text: string): Promise<boolean> {
    const turn = this.#turn;
    const question = turn?.progress.questions.get(callId);
    if (!turn || !question || turn.progress.aborting) return false;
    await this.#record(turn, { type: "tool.ended", callId, ...resultOfReply(question, text) });
    return true;
  }

  /** False if no turn is running that could take it. */
  async steer(
    { text, approve, automatic }: Prompt,
    steerId: string = crypto.randomUUID(),
  ): Promise<boolean> {
    const turn = this.#turn;
    if (!turn || turn.progress.aborting || turn.progress.prompt.compact) return false;
    const setup = this.#placement?.setup;
    if (setup) checkBackend(setup.info, setup.stored, ["steer"]);
    // Steering acts with the turn's approvals, so they must be no freer than its own.
    if (isFreer(turn.progress.prompt.approve, approve)) return false;
    if (turn.progress.steers.size >= limits.queuedPrompts) return false;
    await this.#record(turn, { type: "turn.steered", steerId, text, automatic });
    return true;
  }

  /** Lets the open turn approve no more than `approve`. */
  async tighten(approve: ApprovalMode): Promise<void> {
    const turn = this.#turn;
    const { suspended, worker } = this.#log.state;
    if (suspended) {
      const progress = await this.#readProgress();
      const bodies = tighten(progress, approve);
      await this.#log.append(bodies.map((body) => ({ ...body, turnId: progress.id })));
    } else if (turn) {
      const bodies = tighten(turn.progress, approve);
      if (turn.progress.prompt.approve === "all" && bodies.length > 0 && this.#placement?.wait) {
        const text = `Worker ${worker} cannot be reached. Until it can, it goes on approving all of this turn's calls.`;
        bodies.push({ type: "notice", level: "warning", text });
      }
      await this.#record(turn, ...bodies);
    }
  }

  async abort(): Promise<void> {
    const turn = this.#turn;
    if (this.#log.state.suspended) return this.giveUp("aborted");
    if (!turn || turn.progress.aborting) return;
    // Before the commit, which an outage of the store would hold up.
    turn.sendAbort();
    await this.#record(turn, { type: "turn.aborting" });
    this.#startAbortGrace(turn);
  }

  /** Gives up on the chat client's session, and ends the open turn without it. `more` is committed too. */
  async giveUp(
    status: TurnStatus,
    cause?: ErrorInfo,
    more: Entry[] = [],
    state: Appendix["state"] = {},
  ): Promise<void> {
    const told = cause?.code === "worker_offline";
    // With its link down, a worker knows nothing of a move or an unpairing.
    const unaware = this.#placement?.wait !== undefined && !told;
    const warning = `Worker ${this.#log.state.worker} cannot be reached, and may still be acting on this turn.`;
    const error = cause && unaware ? { ...cause, message: `${cause.message} ${warning}` } : cause;
    const close = (progress: TurnProgress) =>
      end(progress, progress.aborting ? "aborted" : status, error);
    await this.#leaveSession(error?.message, close, { more, state, warned: told || unaware });
  }

  /**
   * Gives up on the session, but leaves its turn open, to `continue` in another. If that is
   * `planned`, the worker must first confirm that it has stopped. Otherwise the turn could run in two
   * places, so it ends, and goes on only if the user sends a prompt.
   */
  async suspend(reason: string, { planned = false } = {}): Promise<void> {
    if (!this.#turn) return;
    await this.#suspend(reason, planned);
    if (!planned || (await this.#options.leftTurns.hearNow())) return;
    const { worker, suspended, leftTurns } = this.#log.state;
    const warning = mayStillAct(worker);
    const warn = (left: LeftTurn) => (left.worker === worker ? { ...left, warned: true } : left);
    const state = { leftTurns: leftTurns.map(warn) };
    if (suspended) {
      const message = `${warning.message} The turn does not go on elsewhere unless you send a prompt.`;
      await this.giveUp("interrupted", { ...warning, message }, [], state);
    } else
      await this.#log.append([{ type: "notice", level: "warning", text: warning.message }], {
        state,
      });
  }

  stopLeasing(): void {
    if (this.#placement) this.#placement.leasing = false;
  }

  async #suspend(reason: string, planned: boolean): Promise<void> {
    const close = (progress: TurnProgress): EventBody[] => {
      if (progress.aborting) return end(progress, "aborted");
      if (planned || progress.losses < maxLosses)
        return [
          ...closeCalls(progress),
          { type: "turn.suspended", reason, planned: planned || undefined },
        ];
      const message = `${reason} The turn has now lost too many workers to be given another.`;
      return end(progress, "interrupted", { code: "session_lost", message });
    };
    await this.#leaveSession(reason, close);
  }

  /** Raising the placement shuts the session out: nothing more that it sends is read. */
  async #leaveSession(
    reason: string | undefined,
    close: (progress: TurnProgress) => EventBody[],
    {
      more = [],
      state = {},
      warned = false,
    }: { more?: Entry[]; state?: Appendix["state"]; warned?: boolean } = {},
  ): Promise<void> {
    const client = this.#placement?.setup.client;
    this.#endTurn();
    await this.#closeSession();
    const { turn, key, suspended } = this.#log.state;
    const placement = placementAfter(this.#log.state, this.#options.clock);
    let notes = state.notes ?? this.#log.state.notes;
    let closing: EventBody[] = [];
    if (turn) {
      // Read afresh, since the turn in memory may be ahead by a commit that was refused.
      const progress = await this.#readProgress();
      const partials = this.#log.feed.streaming.map(
        ({ messageId, kind, text, parentCallId }): EventBody => {
          return { type: "message.completed", messageId, kind, text, parentCallId, partial: true };
        },
      );
      for (const partial of partials) progress.apply(partial);
      closing = [...partials, ...close(progress)];
      if (!suspended) notes = withNote(notes, cutOffNote(progress, reason ?? ""));
    }
    const entries = [...closing.map((body) => ({ ...body, turnId: turn?.id })), ...more];
    const before = this.#log.state;
    const leftTurns = withLeftTurn(before, warned);
    await this.#log.append(entries, {
      state: {
        leftTurns,
        ...state,
        notes,
        placement,
        cursor: null,
        earlierCursor: lastCommitted(before),
      },
    });
    if (leftTurns !== before.leftTurns) return;
    // A worker that is away now is told when it next connects.
    const signal = AbortSignal.any([this.#options.closed, AbortSignal.timeout(abortGraceMs)]);
    const forgotten = client?.forget(key, placement, signal, knowledgeOf(this.#log.state));
    // A turn in this process must have stopped changing files before they are copied.
    if (before.worker === null) await forgotten?.catch(() => {});
    else forgotten?.catch(() => {});
  }

  #nextPlacement({ info: { boot } }: TurnSetup) {
    const placement = placementAfter(this.#log.state, this.#options.clock);
    const earlierCursor = lastCommitted(this.#log.state);
    return { placement, boot, cursor: { placement, boot, n: 0 }, earlierCursor };
  }

  /** Leaves a running turn to its worker. One that cannot go on alone ends as interrupted. */
  async close(): Promise<void> {
    const stranded = this.#turn && this.#placement?.setup.info.reattach === false;
    this.#endTurn();
    await this.#closeSession();
    if (stranded) await this.giveUp("interrupted", sourceStopped);
  }

  #runningTurn(progress: TurnProgress, { tools, stored }: TurnSetup): RunningTurn {
    const turn: RunningTurn = new RunningTurn(progress, {
      tools,
      handlers: this.#options.handlers,
      context: () => {
        const { worker, cwd, sessionId } = this.#log.state;
        return {
          chatId: this.#log.id,
          definition: stored,
          worker,
          cwd,
          sessionId,
          approve: progress.prompt.approve,
        };
      },
      inCall: (callId, work) => this.#options.telemetry.inCall(progress.id, callId, work),
      answer: (requestId, given) => this.#whileRunning(turn, () => this.answer(requestId, given)),
      finishCall: (callId, result) =>
        this.#whileRunning(turn, async () => {
          if (progress.calls.get(callId)?.result) return;
          await this.#record(turn, { type: "tool.ended", callId, ...result });
        }),
    });
    return turn;
  }

  async #begin(turn: RunningTurn, session: ChatSession): Promise<void> {
    const withData = async (attachment: Attachment) => {
      const data = Buffer.from(await this.#log.readAttachment(attachment)).toString("base64");
      return { ...attachment, data };
    };
    const { attachments, traceparent } = turn.progress.prompt;
    const { notes } = this.#log.state;
    turn.begin(session, {
      notes,
      traceparent: this.#options.telemetry.handOver(turn.progress.id, traceparent),
      attachments: attachments && (await Promise.all(attachments.map(withData))),
    });
  }

  #openSession(next: TurnSetup, cursor: Cursor): ChatSession {
    const isRunning = () => this.#turn !== undefined && this.#placement === placement;
    const placement = (this.#placement = new Placement(next, cursor, {
      ...this.#options,
      isRunning,
    }));
    // A step that fails closes the chat, and its readers are told why.
    this.#pump(placement).catch(() => {});
    return placement.session;
  }

  async #pump(placement: Placement): Promise<void> {
    const whileCurrent = (work: () => Promise<void>) =>
      this.#options.step(async () => (this.#placement === placement ? work() : undefined));
    let cause: unknown = new FarhandError("session_lost", "The chat client stopped.");
    try {
      for await (const batch of placement.session) {
        await whileCurrent(() => this.#ingest(placement, batch));
      }
    } catch (error) {
      cause = error;
    }
    await whileCurrent(async () => {
      if (!this.#log.state.turn) return this.#closeSession();
      const { pool, worker } = this.#log.state;
      const error = toErrorInfo(cause);
      const fate = fates[error.code];
      if (pool && fate) return this.#suspend(`Worker ${worker} ${fate}.`, error.code === "drained");
      const lost = fate !== undefined || error.code === "fenced";
      await this.giveUp(lost ? "interrupted" : "failed", error);
    });
  }

  async #ingest(placement: Placement, batch: Batch): Promise<void> {
    const { entries, appendix } = placement.admit(batch, this.#turn);
    if (appendix) {
      await this.#commit(this.#turn, entries, appendix);
      placement.session.ack(batch.cursor);
    } else await this.#log.append(entries);
  }

  /** Queues a step that is skipped if the turn has ended by then. A failure closes the chat. */
  #whileRunning(turn: RunningTurn, work: () => Promise<unknown>): void {
    this.#options.step(async () => (this.#turn === turn ? work() : undefined)).catch(() => {});
  }

  #record(turn: RunningTurn, ...bodies: EventBody[]): Promise<void> {
    return this.#commit(turn, turn.record(bodies));
  }

  async #commit(
    turn: RunningTurn | undefined,
    entries: Entry[],
    appendix?: Appendix,
  ): Promise<void> {
    const events: ChatEvent[] = await this.#log.append(entries, appendix);
    if (!this.#log.state.turn) return this.#endTurn();
    for (const event of events) turn?.act(event);
    turn?.ask();
  }

  #startAbortGrace(turn: RunningTurn): void {
    const error = mayStillAct(this.#log.state.worker);
    this.#cancelAbortGrace = this.#options.clock.after(abortGraceMs, () => {
      this.#whileRunning(turn, () => this.giveUp("aborted", error));
    });
  }

  #endTurn(): void {
    this.#cancelAbortGrace();
    this.#turn?.stop();
    this.#turn = undefined;
  }

  async #closeSession(): Promise<void> {
    const session = this.#placement?.session;
    this.#placement = undefined;
    await session?.close();
  }

  async #readProgress(): Promise<TurnProgress> {
    const { id = "", seq = Infinity } = this.#log.state.turn ?? {};
    const progress = new TurnProgress(id);
    for await (const event of this.#log.eventsFrom(seq))
      if (event.turnId === id) progress.apply(event);
    // A move may have ended some that were given in this turn.
    progress.grants = [...this.#log.state.grants];
    return progress;
  }
}

export const sourceStopped: ErrorInfo = {
  code: "session_lost",
  message: "The source stopped, and the turn was running in its process.",
};
