import { hasCode } from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import { sleep } from "@farhand/core/support";
import { type Connection, copiesOf } from "../connect.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { tellArrival } from "./notices.ts";
import { relocate } from "./relocate.ts";

/** The relocation that gives a chat its copy: before its first turn, and after the copy has gone. */

const retryMs = 100;

/** Told what a turn waits for. Default: its worker. */
export type OnWait = (detail: string, reason?: "worker" | "copy") => void;

/** Whether a turn can start without asking the worker for the copy. It keeps one that has a session. */
export function isCopyReady({ log: { state }, session }: ChatParts, boot: string): boolean {
  if (state.copyWasLost) return false;
  return !state.copy || (session?.setup.info.boot === boot && state.lastStatus !== "failed");
}

/**
 * Whether the chat should work in a copy, and its worker has none. Once it has none, that holds until
 * the chat is placed anew: a new copy may lie elsewhere, and lack edits that the chat must be told of.
 */
export async function lacksCopy(
  { host, log, steps }: ChatParts,
  signal: AbortSignal,
): Promise<boolean> {
  const { copy, copyWasLost, cwd, worker, key } = log.state;
  if (!copy) return false;
  if (cwd === null || copyWasLost) return true;
  if (await copiesOf(host.clientFor(worker)).has(key, signal)) return false;
  await steps.run((step) => signal.aborted || step.append([], { state: { copyWasLost: true } }));
  signal.throwIfAborted();
  return true;
}

/** Makes the chat's copy from its last checkpoint, if its worker lacks it. */
export async function provideCopy(
  chat: ChatParts,
  boot: string,
  onWait: OnWait,
  signal: AbortSignal,
): Promise<void> {
  if (isCopyReady(chat, boot)) return;
  const { worker } = chat.log.state;
  const onProgress = (detail: string) => onWait(detail, "copy");
  onProgress(`Looking for the chat's copy on ${describePlace(worker)}.`);
  if (!(await lacksCopy(chat, signal))) return;
  onProgress(`The chat's copy is being made on ${describePlace(worker)}.`);
  const why = `This chat's copy was no longer on ${describePlace(worker)}.`;
  await relocate(
    chat,
    {
      to: { worker, boot },
      files: { where: "copy", forTurn: true, onProgress },
      tell: (from, arrival) => tellArrival(from, arrival, { why }),
    },
    signal,
  );
}

/** Waits for the chat's own worker, and for its copy there, however often the link is cut. */
export async function awaitWorker(
  chat: ChatParts,
  onWait: OnWait,
  signal: AbortSignal,
): Promise<Connection> {
  const client = chat.host.clientFor(chat.log.state.worker);
  while (true) {
    const info = await client.info(signal, onWait);
    try {
      await provideCopy(chat, info.boot, onWait, signal);
      // A transfer goes on across a restart, and a turn must start in the process that is there now.
      if (!chat.log.state.copy || (await client.info(signal, onWait)).boot === info.boot)
        return { client, info };
    } catch (error) {
      if (!hasCode(error, "link_down")) throw error;
      await sleep(chat.host.clock, retryMs, signal);
    }
  }
}
