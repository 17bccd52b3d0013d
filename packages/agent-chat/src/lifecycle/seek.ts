import { type ErrorInfo, toErrorInfo } from "@farhand/core";
import type { Seat } from "@farhand/core/chat";
import type { Connection } from "../connect.ts";
import type { Step } from "../log/log.ts";
import { awaitWorker, type OnWait } from "../relocate/to-copy.ts";
import { claimSeat } from "../relocate/within-pool.ts";
import { endTurn } from "../turn/leave.ts";
import { nextTurn, promptAt, withdraw } from "../turn/queue.ts";
import type { Wait } from "../turn/running-turn.ts";
import { continueTurn, prepareTurn, startTurn } from "../turn/start.ts";
import type { ChatParts } from "./parts.ts";

/** A worker that is there answers well within this, and is not reported as offline. */
const promptlyMs = 200;

/** Waits for the chat's worker, and gives it the next turn, unless `signal` aborts first. Never rejects. */
export async function seekWorker(chat: ChatParts, signal: AbortSignal): Promise<void> {
  const { steps, life } = chat;
  const found = await findWorker(chat, signal).catch(toErrorInfo);
  using seat = "seat" in found ? found.seat : undefined;
  const turn = await steps.background(async (step) => {
    if (signal.aborted) return undefined;
    await startNext(chat, step, found);
    return life.turn;
  });
  if (seat && turn) await steps.until(() => life.turn !== turn).catch(() => {});
}

async function findWorker(
  chat: ChatParts,
  signal: AbortSignal,
): Promise<Connection & { seat?: Seat }> {
  const { host, log, steps, life } = chat;
  const { worker, pool } = log.state;
  const first = pool ? "The chat is on its way to a worker." : `Worker ${worker} is offline.`;
  let wait: Wait = { reason: "worker", detail: first };
  let isLate = false;
  const show = () =>
    steps.background(() => {
      if (!signal.aborted) life.apply({ type: "worker-awaited", wait });
    });
  const onWait: OnWait = (detail, reason = "worker") => {
    wait = { reason, detail };
    if (isLate) void show();
  };
  const cancel = host.clock.after(promptlyMs, () => {
    isLate = true;
    void show();
  });
  try {
    const find = (): Promise<Connection> =>
      pool ? claimSeat(chat, pool, onWait, signal) : awaitWorker(chat, onWait, signal);
    return await log.waitForStore(find, signal);
  } finally {
    cancel();
  }
}

async function startNext(chat: ChatParts, step: Step, found: Connection | ErrorInfo) {
  const { log, life, closed } = chat;
  const next = nextTurn(log.state);
  if (!next) return;
  const prompt = log.state.suspended ? undefined : await promptAt(log, next.seq);
  const prepare = (connection: Connection) =>
    log.waitForStore(() => prepareTurn(chat, step, connection, prompt));
  const setup = "code" in found ? found : await prepare(found).catch(toErrorInfo);
  closed.throwIfAborted();
  if (!("code" in setup))
    return prompt ? startTurn(chat, step, next.id, prompt, setup) : continueTurn(chat, step, setup);
  if (setup.code === "secret_missing")
    return life.apply({
      type: "secret-missing",
      wait: { reason: "secret", detail: setup.message },
    });
  life.apply({ type: "turn-refused" });
  return prompt ? withdraw(chat, step, next.id, setup) : endTurn(chat, step, "failed", setup);
}
