import { FarhandError, type Pool } from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import type { Restored } from "@farhand/core/workdirs";
import type { ChatParts } from "../lifecycle/parts.ts";
import { currentCheckpoint } from "../log/checkpoint-log.ts";
import type { Entry, Step } from "../log/log.ts";
import type { ChatState } from "../log/state.ts";
import { endTurn, pauseTurn } from "../turn/leave.ts";
import { mayStillAct } from "../turn/left-turns.ts";
import { deliver, type Delivery, emptyDirectory, type FilePlan } from "./deliver.ts";
import { type Arrival, type Notice, replacedIn, tell } from "./notices.ts";

/** Where a chat is to work. What is left out stays as the chat has it. */
interface Destination {
  worker: string | null;
  /** The directory that was asked for. The chat works there if no files come along. */
  cwd?: string | null;
  /** The process on that worker. */
  boot?: string;
  pool?: Pool | null;
}

/** A change of place: by a move, new settings, a failover or a worker's restart. */
export interface Relocation {
  to: Destination;
  /** Without it, the files stay behind. */
  files?: FilePlan;
  /** What becomes of a running turn. Without it, none may be running. */
  turn?: "goes-on" | "ends";
  /** What the user and the model are told. */
  tell: (from: ChatState, arrival: Arrival) => Notice[];
}

const moved = { code: "fenced", message: "The chat was moved." } as const;

/**
 * Takes a chat to another place. The files are copied while a turn runs on, so a refusal disturbs
 * nothing. Only then is the turn stopped, and what it changed meanwhile sent after them.
 *
 * The chat's phase must keep turns from starting, for as long as `signal` has not aborted.
 */
export async function relocate(
  chat: ChatParts,
  plan: Relocation,
  signal: AbortSignal,
): Promise<void> {
  const { log, life, steps, checkpoints } = chat;
  const { to } = plan;
  const wasRunning = life.turn !== undefined;
  let { files } = plan;
  let fresh = false;
  let delivery: Delivery | undefined;
  let obstacle: FarhandError | undefined;
  // A worker that was away may come back at any moment, with a later checkpoint.
  const isBehind = () => files && ![undefined, delivery?.id].includes(currentCheckpoint(log.state));
  const catchUp = async () => {
    if (files && isBehind()) delivery = await deliver(chat, to.worker, files, signal, delivery);
  };

  try {
    fresh = (await files?.save?.({ hasEarlier: false })) ?? false;
    await catchUp();
  } catch (error) {
    if (!files?.optional || !(error instanceof FarhandError)) throw error;
    // After a cut link, the directory may be half written.
    if (signal.aborted || error.code === "link_down") throw error;
    [files, obstacle] = [undefined, error];
  }
  const first = delivery ?? (await directoryWithoutFiles(chat, to, signal, obstacle));

  try {
    if (plan.turn) await steps.run((step) => stopForMove(chat, step, plan, obstacle));
    if (fresh && wasRunning) fresh = (await files?.save?.({ hasEarlier: true })) ?? false;
    for (let isPlaced = false; !isPlaced;) {
      signal.throwIfAborted();
      await catchUp();
      const lost = delivery && !fresh ? await checkpoints.callsAfterLast() : [];
      const place = { worker: to.worker, cwd: (delivery ?? first)?.cwd ?? to.cwd ?? null };
      const arrival = { place, delivery, lost, fresh, obstacle, passedOver: first?.passedOver };
      isPlaced = await steps.run(async (step) => {
        if (signal.aborted || isBehind()) return false;
        const carried = delivery && { askedCwd: to.cwd ?? log.state.askedCwd };
        const copy = files?.where === "copy" || undefined;
        await recordPlace(
          chat,
          step,
          { ...to, ...place, carried, copy },
          plan.tell(log.state, arrival),
        );
        return true;
      });
    }
  } catch (cause) {
    const [written] = delivery ? replacedIn(to.worker, delivery) : [];
    if (!written || !(cause instanceof FarhandError)) throw cause;
    throw new FarhandError(cause.code, `${cause.message}\n${written.text}`, { cause });
  }
}

/** Leaves the chat's session, and commits its new place. `carried`: it goes on with the same files. */
export async function recordPlace(
  chat: ChatParts,
  step: Step,
  to: Destination & { cwd: string | null; carried?: { askedCwd: string | null }; copy?: true },
  notices: Notice[],
): Promise<void> {
  const { state } = chat.log;
  const { worker, cwd, carried, copy, pool, boot = state.boot } = to;
  const entries: Entry[] = [{ type: "chat.placed", worker, cwd, carried, copy }];
  if (pool === null && state.pool)
    entries.push({ type: "chat.configured", pool, checkpoints: state.checkpoints });
  const { entries: told, notes } = tell(state, notices);
  entries.push(...told);
  if (state.suspended) await step.append(entries, { state: { notes, boot } });
  else await endTurn(chat, step, "interrupted", moved, { entries, state: { notes, boot } });
}

/**
 * A chat that leaves its files must not go on in whatever project the worker's root holds, so it
 * gets an empty directory. One that has not begun is as a new chat, and the source has no root.
 */
async function directoryWithoutFiles(
  chat: ChatParts,
  { worker, cwd }: Destination,
  signal: AbortSignal,
  obstacle?: FarhandError,
): Promise<Restored | undefined> {
  const { sessionId, turn } = chat.log.state;
  const leavesFiles = sessionId !== null || turn !== null || obstacle !== undefined;
  const needsOne = leavesFiles && cwd === undefined && worker !== null;
  return needsOne ? emptyDirectory(chat, worker, signal) : undefined;
}

async function stopForMove(
  chat: ChatParts,
  step: Step,
  { to, turn }: Relocation,
  obstacle?: FarhandError,
): Promise<void> {
  const ends = turn === "ends";
  // The worker has just been waited for in vain, so it is not asked to confirm.
  if (ends && obstacle?.code === "worker_offline" && chat.life.turn)
    return endTurn(chat, step, "interrupted", mayStillAct(chat.log.state.worker));
  const reason = `The turn was ${ends ? "stopped" : "paused"}, for a move to ${describePlace(to.worker)}.`;
  await pauseTurn(chat, step, reason);
  if (ends && chat.log.state.turn) await endTurn(chat, step, "interrupted", moved);
}
