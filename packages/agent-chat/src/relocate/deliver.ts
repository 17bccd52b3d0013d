import { type ChatClient, FarhandError, hasCode } from "@farhand/core";
import type { MoveRequest } from "@farhand/core/api";
import { describePlace } from "@farhand/core/chat";
import { recoverCommand, type Restored } from "@farhand/core/workdirs";
import { type Delivery, workdirsOf } from "../files/checkpoints.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { directoriesOn } from "../log/checkpoint-log.ts";

export interface Move extends MoveRequest {
  /** If the files cannot be fetched or are refused, the chat goes without them. */
  evenWithoutFiles?: boolean;
  /** A running turn is interrupted, and does not go on in the new place. */
  endsTurn?: boolean;
}

/** Puts the last checkpoint where a move leads, or brings an `earlier` delivery up to date. */
export async function deliver(
  { log, checkpoints, closed }: ChatParts,
  client: ChatClient,
  { to, cwd, evenWithoutFiles }: Move,
  earlier?: Delivery,
): Promise<Delivery | undefined> {
  const { visited, askedCwd } = log.state;
  const before = directoriesOn(log.state, to);
  // The source has no roots, so a path from a worker would choose where it writes.
  const guesses = to === null ? before : [...before, askedCwd, null];
  const only = earlier?.cwd ?? cwd;
  const where = {
    into: only === undefined ? [...new Set(guesses)] : [only],
    named: cwd !== undefined,
    over: earlier ? [earlier.id] : visited.map(({ id }) => id),
    otherwise: only === undefined && to !== null ? "own" : "throw",
  } as const;
  try {
    return await checkpoints.restore(client, where, closed, earlier?.size);
  } catch (cause) {
    if (!(cause instanceof FarhandError) || closed.aborted) throw cause;
    const isCut = cause.code === "link_down";
    const stays =
      evenWithoutFiles && !earlier && !isCut
        ? "The files stay where they are"
        : "The chat stays where it is";
    const unsure =
      where.named && (isCut || cause.code === "runtime_failed")
        ? ` If ${cwd} was written to, it was saved first: see \`${recoverCommand(to)}\`.`
        : "";
    const message = `${stays}, since ${describePlace(to)} did not take the chat's files. ${cause.message}${unsure}`;
    throw new FarhandError(cause.code, message, { cause });
  }
}

/**
 * For a chat that leaves its files, so that it does not go on in whatever project the worker's root
 * holds. Undefined for a worker that takes in no files, which makes no directory either.
 */
export async function emptyDirectory(
  { log, closed }: ChatParts,
  client: ChatClient,
): Promise<Restored | undefined> {
  const { key } = log.state;
  const request = { key, into: [null], over: [], named: false, otherwise: "own" as const };
  try {
    return await workdirsOf(client).restore(request, ReadableStream.from([]), closed);
  } catch (error) {
    if (hasCode(error, "unsupported", "protocol")) return undefined;
    throw error;
  }
}
