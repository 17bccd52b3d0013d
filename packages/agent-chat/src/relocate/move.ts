import { FarhandError, hasCode } from "@farhand/core";
import type { MoveRequest } from "@farhand/core/api";
import { describePlace } from "@farhand/core/chat";
import { checkPlacement } from "@farhand/topology";
import { connect } from "../connect.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { currentCheckpoint, directoriesOn } from "../log/checkpoint-log.ts";
import type { ChatState } from "../log/state.ts";
import { hasWork } from "../turn/queue.ts";
import { saveAfterAnyRestart } from "./after-restart.ts";
import type { FilePlan } from "./deliver.ts";
import { howToName, tellArrival } from "./notices.ts";
import { relocate, type Relocation } from "./relocate.ts";

/** The relocations that a user asks for. */

/** How hard a move tries to keep the chat's work. */
export interface Terms {
  files: "required" | "optional" | "none";
  turn: Relocation["turn"];
}

/** How often a move asks for the files of a worker whose link keeps dropping. */
const fetchTries = 3;

/** Puts the chat in the moving phase, until the result is disposed of. */
export function beginMove(chat: ChatParts): Disposable {
  const { life } = chat;
  if (life.heading === "moving")
    throw new FarhandError("conflict", "The chat is being moved already.");
  life.apply({ type: "move-begun" });
  return { [Symbol.dispose]: () => life.apply({ type: "move-ended", hasWork: hasWork(chat) }) };
}

export function isThere({ worker, pool }: ChatState, to: string | null): boolean {
  return to === worker && (to !== null || !pool);
}

/** Call it after `beginMove`. `termsFor` gets the chat's state once no turn can start any more. */
export async function move(
  chat: ChatParts,
  { to, cwd }: MoveRequest,
  termsFor: (state: ChatState) => Terms,
): Promise<void> {
  const { host, log, steps, config, closed } = chat;
  if (cwd === undefined && isThere(log.state, to))
    throw new FarhandError("invalid_input", `The chat is on ${describePlace(to)} already.`);
  checkPlacement(await config.trust(), to);
  const { info } = await connect(host, to, closed);
  const { pool } = log.state;
  const staysInPool = pool && to !== null && (await host.pools?.includes(pool, to));
  // In a step, since one that is under way may still be starting a turn.
  const state = await steps.run(() => log.state);
  const terms = termsFor(state);
  const plan: Relocation = {
    to: { worker: to, cwd, boot: info.boot, pool: staysInPool ? pool : null },
    files: planFiles(chat, state, { to, cwd }, terms),
    turn: terms.turn,
    tell: (from, arrival) => {
      const { passedOver } = arrival;
      const advice = passedOver && howToName(log.id, to, passedOver);
      return tellArrival(from, arrival, { advice });
    },
  };
  await relocate(chat, plan, closed);
}

function planFiles(
  chat: ChatParts,
  state: ChatState,
  { to, cwd }: MoveRequest,
  { files }: Terms,
): FilePlan | undefined {
  if (state.copy && files === "none") {
    const message =
      "A chat that works in a copy always takes its files along. They are in the store, so that needs no worker.";
    throw new FarhandError("invalid_input", message);
  }
  // A pool chat has no directory until it has had a worker.
  const isUnplaced = state.pool && state.worker === null && state.sessionId === null && !state.copy;
  if (files === "none" || isUnplaced) return undefined;
  const before = directoriesOn(state, to);
  // The source has no roots, so a path from a worker would choose where it writes.
  const guesses = to === null ? before : [...before, state.askedCwd, null];
  const optional = files === "optional";
  const directories: FilePlan["where"] = {
    into: cwd === undefined ? [...new Set(guesses)] : [cwd],
    named: cwd !== undefined,
    otherwise: cwd === undefined && to !== null ? "own" : "throw",
  };
  return {
    where: state.copy && cwd === undefined ? "copy" : directories,
    optional,
    save: ({ hasEarlier }) => saveIfOnline(chat, { optional, hasEarlier }),
  };
}

/** False if the worker is away, and an earlier checkpoint has to do. */
async function saveIfOnline(
  chat: ChatParts,
  { optional, hasEarlier }: { optional: boolean; hasEarlier: boolean },
): Promise<boolean> {
  const { host, log, closed } = chat;
  for (let tries = 1; ; tries++) {
    try {
      return await saveAfterAnyRestart(chat, closed);
    } catch (cause) {
      if (!hasCode(cause, "link_down", "limit_exceeded", "unsupported", "not_found", "forbidden"))
        throw cause;
      const { worker, checkpoints } = log.state;
      const isAway = cause.code === "link_down";
      if (isAway && (hasEarlier || (checkpoints && currentCheckpoint(log.state)))) return false;
      // The files are nowhere else, and the worker may be just now reconnecting.
      if (isAway && tries < fetchTries && (await connect(host, worker, closed).catch(() => false)))
        continue;
      const cure = optional ? "" : " To move without them, use --no-files.";
      const message = `The chat's files cannot be fetched. ${cause.message}${cure}`;
      throw new FarhandError(isAway ? "worker_offline" : cause.code, message, { cause });
    }
  }
}
