import { FarhandError, hasCode } from "@farhand/core";
import type { Survey } from "@farhand/core/workdirs";
import { workdirsOf } from "../files/checkpoints.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { readCheckpointLog } from "../log/checkpoint-log.ts";
import type { Destination } from "./destination.ts";
import { callsAfterCheckpoint } from "./lost-calls.ts";
import { foundAfterRestart, lostInRestart, movedWithFiles, warning } from "./notices.ts";

/** Whether a pool chat is to get its files back. What was undone in the very same directory stays so. */
export function showsLoss({ holds, lacking, origin }: Survey): boolean {
  return holds === "nothing" || (lacking.paths.length > 0 && origin !== "same");
}

/**
 * A pool's worker may restart with an empty disk, with a fresh copy of the project, or with all that
 * it had. Puts the files back if they were lost, but never into a project. Returns what to record,
 * if anything. Call it outside the steps.
 */
export async function checkAfterRestart(
  parts: ChatParts,
  signal: AbortSignal,
): Promise<Destination | undefined> {
  const { host, log, checkpoints } = parts;
  const { key, worker, cwd, saved, visited } = log.state;
  const lost = await callsAfterCheckpoint(parts);
  const stays = { worker, cwd, carried: true };
  if (!saved) {
    const text = `Worker ${worker} was restarted before this chat had a checkpoint. If it lost its disk, the edits of these calls are gone:`;
    return lost.length === 0 ? undefined : { ...stays, notices: [warning(text, ...lost)] };
  }
  const client = host.clientFor(worker);
  const bytes = readCheckpointLog((...args) => log.readFile(...args), 0, saved.size);
  const found = await workdirsOf(client)
    .survey({ key, cwd, first: saved.first, last: saved.last }, bytes, signal)
    .catch((error: unknown) => {
      if (hasCode(error, "limit_exceeded", "unsupported", "protocol")) return error;
      throw error;
    });
  if (found instanceof FarhandError) {
    const text = `Worker ${worker} was restarted, and whether it still has this chat's edits is not known. ${found.message}`;
    return { ...stays, notices: [warning(text)] };
  }
  if (!showsLoss(found)) {
    const notice = foundAfterRestart(log.id, worker, found, lost);
    return notice && { ...stays, notices: [notice] };
  }
  const where = {
    into: found.holds === "nothing" ? [cwd] : [],
    over: visited.map(({ id }) => id),
    named: false,
    otherwise: "own",
  } as const;
  const restored = await checkpoints.restore(client, where, signal);
  if (!restored) return undefined;
  const to = { ...stays, cwd: restored.cwd };
  const why = lostInRestart(worker, found);
  return { ...to, notices: [movedWithFiles(log.state, to, { why, restored, lost, fresh: false })] };
}
