import { FarhandError, hasCode, messageOf, type Pool } from "@farhand/core";
import type { Seat } from "@farhand/core/chat";
import { mayRunOn } from "@farhand/topology";
import type { Connection } from "../connect.ts";
import { poolsOf } from "../host.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { directoriesOn } from "../log/checkpoint-log.ts";
import { recoverFromRestart, saveAfterAnyRestart } from "./after-restart.ts";
import type { FilePlan } from "./deliver.ts";
import { tellArrival } from "./notices.ts";
import { relocate, type Relocation } from "./relocate.ts";
import { type OnWait, provideCopy } from "./to-copy.ts";

/** Waits for a worker of the pool that has room, and brings the chat there. */
export async function claimSeat(
  chat: ChatParts,
  pool: Pool,
  onWait: OnWait,
  signal: AbortSignal,
): Promise<Connection & { seat: Seat }> {
  const { host, log, config } = chat;
  const trust = await config.trust();
  const failed = new Set<string>();
  const untried = new Set<string>();
  const allows = (worker: string) => {
    if (failed.has(worker) || !mayRunOn(trust, worker)) return false;
    untried.add(worker);
    return true;
  };
  while (true) {
    untried.clear();
    const request = { pool, current: log.state.worker, allows, onWait };
    const seat = await poolsOf(host).claim(request, signal);
    const { worker } = seat;
    const linked = AbortSignal.any([signal, seat.cut]);
    try {
      const client = host.clientFor(worker);
      const info = await client.info(linked);
      if (info.rootless && !log.state.copy) {
        const message = `Worker ${worker} has no root, so a chat can work there only in a copy. Send a project with --project DIR.`;
        throw new FarhandError("forbidden", message);
      }
      if (worker !== log.state.worker)
        await relocate(chat, planHandOver(chat, worker, info.boot, onWait, linked), linked);
      else await provideCopy(chat, info.boot, onWait, linked);
      if (info.boot !== log.state.boot) await afterRestart(chat, info.boot, linked);
      return { client, info, seat };
    } catch (error) {
      seat[Symbol.dispose]();
      if (signal.aborted || hasCode(error, "store_unavailable")) throw error;
      if (seat.cut.aborted || hasCode(error, "link_down")) continue;
      // One with a full disk or no git stays the least loaded, and would fail every chat.
      failed.add(worker);
      if (untried.isSubsetOf(failed)) throw error;
      host.logger.warn("A worker could not take a chat.", { worker, error: messageOf(error) });
    }
  }
}

/** The snapshots that the worker had taken are gone, so what it still has is saved afresh. */
async function afterRestart(chat: ChatParts, boot: string, signal: AbortSignal): Promise<void> {
  await recoverFromRestart(chat, boot, signal);
  const { checkpoints, sessionId } = chat.log.state;
  if (checkpoints && sessionId !== null)
    await chat.checkpoints.saveNow(boot, signal).catch(() => {});
}

function planHandOver(
  chat: ChatParts,
  worker: string,
  boot: string,
  onWait: OnWait,
  signal: AbortSignal,
): Relocation {
  const { state } = chat.log;
  const { worker: from, askedCwd } = state;
  const isLinked = from === null || chat.host.pools?.isLinked(from) === true;
  // A worker that drains, or that no longer fits the chat, can still say how the files are.
  const canSave = isLinked && state.sessionId !== null;
  const into = [...directoriesOn(state, worker), ...(askedCwd === null ? [] : [askedCwd])];
  const files: FilePlan = {
    where: state.copy ? "copy" : { into, named: false, otherwise: "own" },
    forTurn: true,
    save: canSave ? () => saveAfterAnyRestart(chat, signal).catch(() => false) : undefined,
    onProgress: (detail) => onWait(detail, "copy"),
  };
  const why = `Worker ${from} ${isLinked ? "can no longer take this chat" : "was lost"}.`;
  return {
    to: { worker, cwd: askedCwd, boot },
    files: state.checkpoints ? files : undefined,
    // A suspended turn has said why already.
    tell: (now, arrival) =>
      tellArrival(now, arrival, from === null || now.suspended ? {} : { why }),
  };
}
