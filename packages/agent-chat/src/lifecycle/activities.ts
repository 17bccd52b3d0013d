import { endTurn, suspendTurn } from "../turn/leave.ts";
import { confirmMs, mayStillAct } from "../turn/left-turns.ts";
import { whileRunning } from "../turn/open-turn.ts";
import type { ChatParts } from "./parts.ts";
import type { Phase } from "./phase.ts";
import { seekWorker } from "./seek.ts";

/** Starts what the chat does by itself in `phase`. That stops when `left` aborts. */
export function beginActivity(chat: ChatParts, phase: Phase, left: AbortSignal): void {
  const { host, log, life } = chat;
  const { pool, worker } = log.state;
  const onLeaving = (cancel: () => void) => left.addEventListener("abort", cancel);
  switch (phase.name) {
    case "seeking":
      return void seekWorker(chat, left);
    case "running":
      if (!pool || worker === null || !host.pools) return;
      // At once, not in a step: the worker might come back meanwhile, and be given a lease.
      return onLeaving(host.pools.onLost(worker, () => life.apply({ type: "worker-lost" })));
    case "stopping": {
      const giveUp = () =>
        whileRunning(chat, phase.turn, (step) =>
          endTurn(chat, step, "aborted", mayStillAct(worker)),
        );
      return onLeaving(host.clock.after(confirmMs, giveUp));
    }
    case "lost":
      return whileRunning(chat, phase.turn, (step) =>
        suspendTurn(chat, step, `Worker ${worker} was lost.`, { planned: false }),
      );
    case "opening":
    case "idle":
    case "blocked":
    case "moving":
    case "closing":
  }
}
