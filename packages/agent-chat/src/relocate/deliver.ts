import { FarhandError, hasCode } from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import { recoverCommand, type Restored, type RestoreRequest } from "@farhand/core/workdirs";
import { acrossCuts, copiesOf, workdirsOf } from "../connect.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import type { Placed } from "../projects/secret-notices.ts";
import { supplyOf } from "../projects/supply.ts";
import { placementAfter } from "../turn/session.ts";

/** A checkpoint that has been put in a directory, and the size of the checkpoint log with it. */
export type Delivery = Restored & Placed & { id: string; size: number };

/** How a chat's files come along. */
export interface FilePlan {
  /** The directories that may take them, or the chat's own copy on that worker. */
  where: Pick<RestoreRequest, "into" | "named" | "otherwise"> | "copy";
  /** A turn is waiting for the copy. */
  forTurn?: boolean;
  /** Told in a sentence how far a long transfer of the project has come. */
  onProgress?: (detail: string) => void;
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
  { host, log }: ChatParts,
  worker: string | null,
  { where, forTurn, optional, onProgress }: FilePlan,
  signal: AbortSignal,
  earlier?: Delivery,
): Promise<Delivery | undefined> {
  const { key, saved, bases, project, sealed, visited, parent } = log.state;
  if (!saved) return undefined;
  const { last: id, size } = saved;
  const supply = supplyOf(host, log, onProgress);

  async function restore(): Promise<Restored & Placed> {
    const client = host.clientFor(worker);
    if (where === "copy") {
      if (!project) throw new FarhandError("internal", "The chat has no project to copy.");
      const included = sealed && (await host.projects.sealed.open(sealed, signal));
      // It replaces whatever the copy holds, so only the chat's owner may ask for it.
      const placement = placementAfter(log.state, host.clock);
      await host.leases.confirm(log.id);
      const noSpare = parent ? true : undefined;
      const request = { key, id, project, bases, placement, included, forTurn, noSpare };
      const made = await copiesOf(client).make(request, supply, signal);
      return { ...made, unopened: sealed && !included };
    }
    if (bases.length > 0) await copiesOf(client).adopt({ key, bases }, supply.readPack, signal);
    const request = earlier
      ? { ...where, into: [earlier.cwd], over: [earlier.id], otherwise: "throw" as const }
      : { ...where, over: visited.map((place) => place.id) };
    const logFrom = earlier?.size;
    return workdirsOf(client).restore({ key, id, ...request, logFrom }, supply.readLog, signal);
  }

  try {
    return { ...(await acrossCuts(host, { worker, signal }, restore, supply.requests)), id, size };
  } catch (cause) {
    if (!(cause instanceof FarhandError) || signal.aborted) throw cause;
    const isCut = cause.code === "link_down";
    const stays =
      optional && !earlier && !isCut
        ? "The files stay where they are"
        : "The chat stays where it is";
    const unsure =
      where !== "copy" && where.named && (isCut || cause.code === "runtime_failed")
        ? ` If ${where.into[0]} was written to, it was saved first: see \`${recoverCommand(worker)}\`.`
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
    return await workdirs.restore(request, () => ReadableStream.from([]), signal);
  } catch (error) {
    if (hasCode(error, "unsupported", "protocol")) return undefined;
    throw error;
  }
}
