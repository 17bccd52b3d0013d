import { FarhandError } from "@farhand/core";
import { isFreer, type Prompt } from "@farhand/core/chat";
import type { FileChange } from "@farhand/core/store";
import { withTimeout } from "@farhand/core/support";
import type { activeContext } from "@farhand/telemetry";
import type { SendOptions } from "../config/options.ts";
import { connect } from "../connect.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { patienceMs } from "../lifecycle/steps.ts";
import type { Step } from "../log/log.ts";
import { findAccepted, isActive } from "../log/state.ts";
import { isCopyReady } from "../relocate/to-copy.ts";
import { enqueue } from "./queue.ts";
import { prepareTurn, startTurn } from "./start.ts";
import { Turn } from "./turn.ts";

interface Arrival extends Pick<SendOptions, "id" | "waitForWorker" | "approvedAt"> {
  prompt: Prompt;
  files: FileChange[];
  /** The sender's trace, which is no longer the active one within a step. */
  caller: ReturnType<typeof activeContext>;
}

/** Starts a prompt's turn or queues it, unless that id has been accepted before. */
export async function acceptPrompt(chat: ChatParts, step: Step, arrival: Arrival): Promise<Turn> {
  const { host, log, life, telemetry, closed } = chat;
  const { prompt, files, caller, id = crypto.randomUUID(), approvedAt = Infinity } = arrival;
  const { state } = log;
  const repeated = findAccepted(state, id);
  if (repeated) return new Turn(id, repeated.seq, log.feed);
  if (prompt.compact && !state.hasHistory)
    throw new FarhandError("invalid_input", "The chat has nothing to summarise yet.");
  const isBusy = isActive(state) || life.heading !== "idle";
  const waits = isBusy || arrival.waitForWorker || state.pool || host.holdQueues;
  const { tightened } = state;
  const overruled =
    tightened && tightened.at >= approvedAt && isFreer(prompt.approve, tightened.approve);
  const { approve } = overruled ? tightened : prompt;
  await telemetry.accept(id, caller, async (traceparent) => {
    const traced = { ...prompt, approve, traceparent };
    const found = waits ? undefined : await connect(host, state.worker, closed);
    // Making a copy takes too long for a step, so that prompt is queued.
    const isReady = found && isCopyReady(chat, found.info.boot);
    const setup = isReady ? await prepareTurn(chat, step, found, prompt) : undefined;
    await withTimeout(host.clock, patienceMs, (signal) =>
      setup
        ? startTurn(chat, step, id, traced, setup, { files, signal })
        : enqueue(chat, step, id, traced, { files, signal }),
    );
  });
  // Other events may have come first, such as a worker's report of an earlier turn.
  const accepted = findAccepted(log.state, id);
  if (!accepted) throw new FarhandError("internal", "The prompt's turn is not in the log.");
  return new Turn(id, accepted.seq, log.feed);
}
