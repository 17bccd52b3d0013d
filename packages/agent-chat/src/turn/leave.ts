import type { ErrorInfo, TurnStatus } from "@farhand/core";
import type { EventBody } from "@farhand/core/chat";
import { withTimeout } from "@farhand/core/support";
import type { ChatParts } from "../lifecycle/parts.ts";
import type { Entry, Step } from "../log/log.ts";
import { type ChatState, knowledgeOf, lastCommitted } from "../log/state.ts";
import {
  askWorkerNow,
  confirmMs,
  markWarned,
  mayStillAct,
  unconfirmed,
  withLeftTurn,
} from "./left-turns.ts";
import { cutOffNote, withNote } from "./model-notes.ts";
import { dropTurn, readProgress } from "./open-turn.ts";
import type { TurnProgress } from "./progress.ts";
import { closeCalls, end } from "./rules.ts";
import { placementAfter } from "./session.ts";

/** The ways in which a source takes a turn away from its back end, without waiting for that to end it. */

/** A turn that has lost this many workers may be what kills them. */
const maxLosses = 5;

export const sourceStopped: ErrorInfo = {
  code: "session_lost",
  message: "The source stopped, and the turn was running in its process.",
};

/** What goes into the same commit. */
interface Extras {
  entries?: Entry[];
  state?: Partial<ChatState>;
}

/** Leaves the chat's session, and ends the open turn if there is one. */
export async function endTurn(
  chat: ChatParts,
  step: Step,
  status: TurnStatus,
  cause?: ErrorInfo,
  extras: Extras = {},
): Promise<void> {
  // With its link down, a worker knows nothing of a move or an unpairing.
  const isUnaware = chat.session?.linkWait !== undefined;
  const saysSo = cause?.code === "worker_offline";
  const error =
    cause && isUnaware && !saysSo
      ? { ...cause, message: `${cause.message} ${unconfirmed(chat.log.state.worker)}` }
      : cause;
  await leaveSession(chat, step, {
    ...extras,
    reason: error?.message ?? "",
    warned: saysSo || isUnaware,
    close: (progress) => end(progress, progress.aborting ? "aborted" : status, error),
  });
}

/** Leaves the session, but keeps the running turn open, to go on in another. */
export async function suspendTurn(
  chat: ChatParts,
  step: Step,
  reason: string,
  { planned }: { planned: boolean },
): Promise<void> {
  const { aborting, losses = 0 } = chat.life.turn?.progress ?? {};
  if (aborting && chat.session?.linkWait)
    return endTurn(chat, step, "aborted", mayStillAct(chat.log.state.worker));
  if (!aborting && !planned && losses >= maxLosses) {
    const message = `${reason} The turn has now lost too many workers to be given another.`;
    return endTurn(chat, step, "interrupted", { code: "session_lost", message });
  }
  const suspended: EventBody = { type: "turn.suspended", reason, planned: planned || undefined };
  await leaveSession(chat, step, {
    reason,
    close: (progress) =>
      aborting ? end(progress, "aborted") : [...closeCalls(progress), suspended],
  });
}

/**
 * Suspends the running turn for a move. Its worker must confirm that it has stopped. Otherwise the
 * turn could run in two places, so it ends, and goes on only if the user sends a prompt.
 */
export async function pauseTurn(chat: ChatParts, step: Step, reason: string): Promise<void> {
  if (!chat.life.turn) return;
  await suspendTurn(chat, step, reason, { planned: true });
  if (await askWorkerNow(chat, step)) return;
  const { worker, suspended } = chat.log.state;
  const { code, message } = mayStillAct(worker);
  const state = markWarned(chat.log.state, worker);
  if (suspended) {
    const ending = `${message} The turn does not go on elsewhere unless you send a prompt.`;
    await endTurn(chat, step, "interrupted", { code, message: ending }, { state });
  } else await step.append([{ type: "notice", level: "warning", text: message }], { state });
}

/** Leaves a running turn to its worker. One that cannot go on alone ends as interrupted. */
export async function leaveForClose(chat: ChatParts, step: Step): Promise<void> {
  const isStranded = chat.life.turn && chat.session?.setup.info.reattach === false;
  dropTurn(chat);
  await closeSession(chat);
  if (isStranded) await endTurn(chat, step, "interrupted", sourceStopped);
}

export async function closeSession(chat: ChatParts): Promise<void> {
  const { session } = chat;
  chat.session = undefined;
  await session?.channel.close();
}

interface Leaving extends Extras {
  /** For the model. */
  reason: string;
  /** Whether the user is being told that the worker may still be acting. */
  warned?: boolean;
  /** The events that end or suspend the open turn. */
  close: (progress: TurnProgress) => EventBody[];
}

/** Raising the placement shuts the session out: nothing more that it sends is read. */
async function leaveSession(chat: ChatParts, step: Step, leaving: Leaving): Promise<void> {
  const { host, log, closed } = chat;
  const { entries = [], state = {}, warned = false } = leaving;
  const client = chat.session?.setup.client;
  dropTurn(chat);
  await closeSession(chat);

  const before = log.state;
  const closing = before.turn ? await closeOpenTurn(chat, leaving) : undefined;
  const { notes = before.notes } = state;
  const placement = placementAfter(before, host.clock);
  const leftTurns = withLeftTurn(before, warned);
  await step.append([...(closing?.entries ?? []), ...entries], {
    state: {
      leftTurns,
      ...state,
      // The model was told of a suspended turn when it was suspended.
      notes: closing && !before.suspended ? withNote(notes, closing.note) : notes,
      placement,
      cursor: null,
      earlierCursor: lastCommitted(before),
    },
  });
  // Asking a worker about a left turn also makes it drop the session.
  if (!client || leftTurns !== before.leftTurns) return;
  // A worker that is away now is told when it next connects.
  const forget = (signal: AbortSignal) =>
    client.forget(before.key, placement, signal, knowledgeOf(log.state));
  const forgotten = withTimeout(host.clock, confirmMs, forget, { signal: closed }).catch(() => {});
  // A turn in this process must have stopped changing files before they are copied.
  if (before.worker === null) await forgotten;
}

async function closeOpenTurn({ log }: ChatParts, { reason, close }: Leaving) {
  // Read afresh, since the turn in memory may be ahead by a commit that was refused.
  const progress = await readProgress(log);
  const partials = log.feed.streaming.map(({ messageId, kind, text, parentCallId }): EventBody => {
    return { type: "message.completed", messageId, kind, text, parentCallId, partial: true };
  });
  for (const partial of partials) progress.apply(partial);
  const entries = [...partials, ...close(progress)].map((body) => ({
    ...body,
    turnId: progress.id,
  }));
  return { entries, note: cutOffNote(progress, reason) };
}
