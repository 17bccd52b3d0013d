import { FarhandError } from "@farhand/core";
import type { ChatRecord } from "@farhand/core/store";
import { errorFields } from "@farhand/core/support";
import { ChatTelemetry, untraced } from "@farhand/telemetry";
import { ChatConfig } from "../config/config.ts";
import type { ChatSecrets } from "../config/setup.ts";
import { ChatCheckpoints } from "../files/checkpoints.ts";
import type { ChatHost } from "../host.ts";
import { ChatLog, type Step } from "../log/log.ts";
import type { ChatState } from "../log/state.ts";
import { leaveForClose } from "../turn/leave.ts";
import { askAboutLeftTurns } from "../turn/left-turns.ts";
import { hasWork } from "../turn/queue.ts";
import type { Wait } from "../turn/running-turn.ts";
import type { UserHandlers } from "../turn/user-handlers.ts";
import { beginActivity } from "./activities.ts";
import { Lifecycle } from "./lifecycle.ts";
import type { ChatParts } from "./parts.ts";
import { Steps } from "./steps.ts";

/** Builds the parts of a chat whose lease came with `record`. `close` never rejects. */
export function openChat(
  host: ChatHost,
  record: ChatRecord,
  state: ChatState,
  { secrets, handlers }: { secrets: ChatSecrets; handlers: () => UserHandlers },
): { chat: ChatParts; close: () => Promise<void> } {
  const { store, leases, clock, logger } = host;
  const closer = new AbortController();
  const closed = closer.signal;
  const log: ChatLog = new ChatLog(record, state, {
    store,
    leases,
    clock,
    closed,
    onOutage: () => showWait(chat),
    onEvent: (event) => telemetry.observe(event),
  });
  const telemetry: ChatTelemetry = new ChatTelemetry(log.id, () => log.state, host);
  const life = new Lifecycle((phase, left) => beginActivity(chat, phase, left));
  const steps = new Steps({
    log,
    clock,
    closed,
    onEnd: () => {
      life.apply({ type: "step-ended", hasWork: hasWork(chat) });
      showWait(chat);
    },
    onFailure: (error) => {
      if (closed.aborted) return;
      logger.warn("A chat was closed by a failure.", { chat: log.id, ...errorFields(error) });
      void closeNow(error);
    },
  });
  const config = new ChatConfig(log, host, secrets, closed);
  const checkpoints = new ChatCheckpoints({ host, log, steps, closed });
  const chat: ChatParts = {
    host,
    log,
    steps,
    life,
    config,
    checkpoints,
    telemetry,
    handlers,
    closed,
  };

  // These two last as long as the chat, whatever its phase. They end only because it has closed.
  const keepUp = async () => {
    await steps.until(() => life.phase.name !== "opening");
    await Promise.all([checkpoints.collect(), askAboutLeftTurns(chat)]);
  };
  untraced(keepUp).catch(() => {});

  let lastStep: Promise<void> | undefined;
  const closeNow = (reason: unknown) => {
    life.apply({ type: "close-asked" });
    lastStep ??= log.step((step) => release(chat, step, reason));
    closer.abort(reason);
    return lastStep;
  };
  const close = async () => {
    life.apply({ type: "close-asked" });
    await checkpoints.beforeClose();
    await closeNow(new FarhandError("closed", `Chat ${log.id} was closed.`));
  };
  return { chat, close };
}

async function release(chat: ChatParts, step: Step, reason: unknown): Promise<void> {
  const { host, log, config, telemetry } = chat;
  // If the store is away, the lease lapses and the next owner ends what must be ended.
  await leaveForClose(chat, step).catch(() => {});
  log.feed.close(reason);
  telemetry.close();
  await Promise.allSettled([config.close(), host.store.releaseLease(log.id, log.epoch)]);
}

/** Tells the chat's readers what its turn waits for, or that it no longer waits. */
function showWait({ log, life, session }: ChatParts): void {
  const turnId = (log.state.turn ?? log.state.queue[0])?.id;
  const ofPhase = "wait" in life.phase ? life.phase.wait : undefined;
  const wait: Wait | undefined = log.outage
    ? { reason: "store", detail: log.outage.message }
    : (ofPhase ?? session?.linkWait ?? life.turn?.wait);
  const address = { chatId: log.id, turnId: turnId ?? "" };
  log.feed.publish(
    turnId !== undefined && wait
      ? { type: "turn.waiting", ...address, ...wait }
      : { type: "turn.resumed", ...address },
  );
}
