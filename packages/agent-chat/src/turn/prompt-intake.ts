import { FarhandError } from "@farhand/core";
import { isFreer, type Prompt } from "@farhand/core/chat";
import type { FileChange } from "@farhand/core/store";
import type { activeContext, ChatTelemetry } from "@farhand/telemetry";
import { reach } from "../host.ts";
import type { ChatMover } from "../relocate/mover.ts";
import type { SendOptions } from "../config/options.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { findAccepted, isActive } from "../log/state.ts";
import { patienceMs } from "../lifecycle/steps.ts";
import type { TurnQueue } from "./queue.ts";
import { Turn } from "./turn.ts";

export interface Intake extends ChatParts {
  queue: TurnQueue;
  mover: ChatMover;
  telemetry: ChatTelemetry;
}

interface Arrival extends Pick<SendOptions, "id" | "waitForWorker" | "approvedAt"> {
  prompt: Prompt;
  files: FileChange[];
  /** The sender's trace, which is no longer the active one within a step. */
  caller: ReturnType<typeof activeContext>;
}

/** Starts a prompt's turn or queues it, unless that id has been accepted before. Call it within a step. */
export async function acceptPrompt(
  { log, host, config, engine, closed, queue, mover, telemetry }: Intake,
  {
    prompt,
    files,
    caller,
    id = crypto.randomUUID(),
    waitForWorker,
    approvedAt = Infinity,
  }: Arrival,
): Promise<Turn> {
  const { state } = log;
  const repeated = findAccepted(state, id);
  if (repeated) return new Turn(id, repeated.seq, log.feed);
  if (prompt.compact && !state.hasHistory)
    throw new FarhandError("invalid_input", "The chat has nothing to summarise yet.");
  const turn = new Turn(id, log.lastSeq + 1, log.feed);
  const waits = isActive(state) || waitForWorker || state.pool || mover.moving || host.holdQueues;
  const { tightened } = state;
  const overruled =
    tightened && tightened.at >= approvedAt && isFreer(prompt.approve, tightened.approve);
  const { approve } = overruled ? tightened : prompt;
  const appendix = () => ({ files, signal: AbortSignal.timeout(patienceMs) });
  await telemetry.accept(id, caller, async (traceparent) => {
    const traced = { ...prompt, approve, traceparent };
    if (waits) return queue.add(id, traced, appendix());
    const setup = {
      ...(await reach(host, state.worker, closed)),
      ...(await config.resolve(prompt)),
    };
    engine.check(prompt, setup);
    await engine.start(id, traced, setup, appendix());
  });
  return turn;
}
