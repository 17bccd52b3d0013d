import { FarhandError, hasCode } from "@farhand/core";
import { readCheckpointLog } from "@farhand/workdirs/changes";
import { bootOf, workdirsOf } from "../connect.ts";
import { showsLoss } from "../files/working-files.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { currentCheckpoint } from "../log/checkpoint-log.ts";
import type { Step } from "../log/log.ts";
import {
  foundAfterRestart,
  lostInRestart,
  type Notice,
  tell,
  tellArrival,
  warning,
} from "./notices.ts";
import { recordPlace, relocate } from "./relocate.ts";
import { lacksCopy } from "./to-copy.ts";

/**
 * Takes a checkpoint of the present, but not of what a restart has left of it. False if the chat's
 * copy is gone, or was never made.
 */
export async function saveAfterAnyRestart(chat: ChatParts, signal: AbortSignal): Promise<boolean> {
  const { host, log, checkpoints } = chat;
  if (log.state.copy && log.state.cwd === null) return false;
  while (true) {
    const boot = await bootOf(host, log.state.worker, signal);
    if (await lacksCopy(chat, signal)) return false;
    await recoverFromRestart(chat, boot, signal);
    if (await checkpoints.saveNow(boot, signal)) return true;
  }
}

/**
 * A pool's worker may restart with an empty disk, with a fresh copy of the project, or with all that
 * it had. Puts the chat's files back if they were lost, but never into a project. `boot` is the
 * worker's present process.
 */
export async function recoverFromRestart(
  chat: ChatParts,
  boot: string,
  signal: AbortSignal,
): Promise<void> {
  const { host, log, life, steps, checkpoints } = chat;
  if (!log.state.pool || !log.state.checkpoints || boot === log.state.boot) return;
  // A copy is there or it is not, and `provideCopy` sees to that.
  if (log.state.copy) return;
  // A running turn is about to hear that its session is gone, and be suspended.
  const { turn } = life;
  if (turn) await steps.until(() => life.turn !== turn, signal);
  const { key, worker, cwd, askedCwd, saved } = log.state;
  const lost = await checkpoints.callsAfterLast();
  const record = async (write: (step: Step) => Promise<unknown>) => {
    await steps.run((step) => signal.aborted || write(step));
    signal.throwIfAborted();
  };
  if (!saved || !currentCheckpoint(log.state)) {
    if (lost.length === 0) return;
    const text = `Worker ${worker} was restarted before this chat had a checkpoint. If it lost its disk, the edits of these calls are gone:`;
    return record((step) => {
      const { entries, notes } = tell(log.state, [warning(text, ...lost)]);
      return step.append(entries, { state: { notes, boot, owed: [] } });
    });
  }
  const here = { worker, cwd, boot, carried: { askedCwd } };
  const stay = (notice?: Notice) =>
    notice && record((step) => recordPlace(chat, step, here, [notice]));
  const bytes = readCheckpointLog((...args) => log.readFile(...args), 0, saved.size);
  const found = await workdirsOf(host.clientFor(worker))
    .survey({ key, cwd, first: saved.first, last: saved.last }, bytes, signal)
    .catch((error: unknown) => {
      if (hasCode(error, "limit_exceeded", "unsupported", "protocol")) return error;
      throw error;
    });
  if (found instanceof FarhandError) {
    const text = `Worker ${worker} was restarted, and whether it still has this chat's edits is not known. ${found.message}`;
    return stay(warning(text));
  }
  if (!showsLoss(found)) return stay(foundAfterRestart(log.id, worker, found, lost));
  await relocate(
    chat,
    {
      to: { worker, boot },
      files: {
        where: { into: found.holds === "nothing" ? [cwd] : [], named: false, otherwise: "own" },
      },
      tell: (from, arrival) => tellArrival(from, arrival, { why: lostInRestart(worker, found) }),
    },
    signal,
  );
}
