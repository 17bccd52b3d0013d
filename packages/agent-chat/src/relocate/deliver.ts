import { FarhandError, hasCode } from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import { recoverCommand, type Restored, type RestoreRequest } from "@farhand/core/workdirs";
import type { Delivery } from "../files/checkpoints.ts";
import { workdirsOf } from "../connect.ts";
import type { ChatParts } from "../lifecycle/parts.ts";

/** How a chat's files come along, and which directories may take them. */
export interface FilePlan extends Pick<RestoreRequest, "into" | "named" | "otherwise"> {
  /**
   * Takes a checkpoint where the chat is. Without it, or if it returns false, the last checkpoint
   * has to do. `hasEarlier`: this relocation has taken one already.
   */
  save?: (attempt: { hasEarlier: boolean }) => Promise<boolean>;
  /** If the files cannot be fetched or are refused, the chat goes without them. */
  optional?: boolean;
}

/** Puts the last checkpoint on `worker`, or brings an `earlier` delivery up to date. */
export async function deliver(
  { log, checkpoints }: ChatParts,
  worker: string | null,
  { into, named, otherwise, optional }: FilePlan,
  signal: AbortSignal,
  earlier?: Delivery,
): Promise<Delivery | undefined> {
  const where = earlier
    ? { into: [earlier.cwd], named, over: [earlier.id], otherwise: "throw" as const }
    : { into, named, over: log.state.visited.map(({ id }) => id), otherwise };
  try {
    return await checkpoints.restore(worker, where, signal, earlier?.size);
  } catch (cause) {
    if (!(cause instanceof FarhandError) || signal.aborted) throw cause;
    const isCut = cause.code === "link_down";
    const stays =
      optional && !earlier && !isCut
        ? "The files stay where they are"
        : "The chat stays where it is";
    const unsure =
      named && (isCut || cause.code === "runtime_failed")
        ? ` If ${into[0]} was written to, it was saved first: see \`${recoverCommand(worker)}\`.`
        : "";
    const message = `${stays}, since ${describePlace(worker)} did not take the chat's files. ${cause.message}${unsure}`;
    throw new FarhandError(cause.code, message, { cause });
  }
}

/** Undefined for a worker that takes in no files, which makes no directory either. */
export async function emptyDirectory(
  { host, log }: ChatParts,
  worker: string,
  signal: AbortSignal,
): Promise<Restored | undefined> {
  const { key } = log.state;
  const request = { key, into: [null], over: [], named: false, otherwise: "own" as const };
  try {
    const workdirs = workdirsOf(host.clientFor(worker));
    return await workdirs.restore(request, ReadableStream.from([]), signal);
  } catch (error) {
    if (hasCode(error, "unsupported", "protocol")) return undefined;
    throw error;
  }
}
