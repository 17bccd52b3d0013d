import { type ApprovalAnswer, type ApprovalMode, limits } from "@farhand/core";
import { checkBackend } from "@farhand/core/backend";
import { isFreer, type Prompt } from "@farhand/core/chat";
import type { ChatParts } from "../lifecycle/parts.ts";
import type { Step } from "../log/log.ts";
import { rememberSetup } from "../projects/setup-approvals.ts";
import { resultOfReply } from "./ask-user.ts";
import { endTurn } from "./leave.ts";
import { markWarned, mayStillAct } from "./left-turns.ts";
import { addToTurn, readProgress } from "./open-turn.ts";
import { answer, tighten } from "./rules.ts";

/** What a user can do to the open turn. Each returns false if no turn could take it. */

export async function answerApproval(
  chat: ChatParts,
  step: Step,
  requestId: string,
  given: ApprovalAnswer,
): Promise<boolean> {
  const { turn } = chat.life;
  const request = turn?.progress.unanswered.get(requestId);
  if (!turn || !request || turn.progress.aborting) return false;
  if (given.approved) await rememberSetup(chat.host.store, chat.log.state, request);
  await addToTurn(chat, step, turn, ...answer(turn.progress, requestId, given));
  return true;
}

export async function answerQuestion(
  chat: ChatParts,
  step: Step,
  callId: string,
  text: string,
): Promise<boolean> {
  const { turn } = chat.life;
  const question = turn?.progress.questions.get(callId);
  if (!turn || !question || turn.progress.aborting) return false;
  const result = resultOfReply(question, text);
  await addToTurn(chat, step, turn, { type: "tool.ended", callId, ...result });
  return true;
}

export async function steerTurn(
  chat: ChatParts,
  step: Step,
  { text, approve, automatic }: Prompt,
  steerId: string = crypto.randomUUID(),
): Promise<boolean> {
  const { turn } = chat.life;
  if (!turn || turn.progress.aborting || turn.progress.prompt.compact) return false;
  const setup = chat.session?.setup;
  if (setup) checkBackend(setup.info, setup.stored, ["steer"]);
  // Steering acts with the turn's approvals, so they must be no freer than its own.
  if (isFreer(turn.progress.prompt.approve, approve)) return false;
  if (turn.progress.steers.size >= limits.queuedPrompts) return false;
  await addToTurn(chat, step, turn, { type: "turn.steered", steerId, text, automatic });
  return true;
}

/** Lets the open turn approve no more than `approve`. */
export async function tightenTurn(
  chat: ChatParts,
  step: Step,
  approve: ApprovalMode,
): Promise<void> {
  const { turn } = chat.life;
  const { suspended, worker } = chat.log.state;
  if (suspended) {
    const progress = await readProgress(chat.log);
    await step.append(tighten(progress, approve).map((body) => ({ ...body, turnId: progress.id })));
  } else if (turn) {
    const bodies = tighten(turn.progress, approve);
    if (turn.progress.prompt.approve === "all" && bodies.length > 0 && chat.session?.linkWait) {
      const text = `Worker ${worker} cannot be reached. Until it can, it goes on approving all of this turn's calls.`;
      bodies.push({ type: "notice", level: "warning", text });
    }
    await addToTurn(chat, step, turn, ...bodies);
  }
}

/** Asks the back end to stop the running turn. A suspended one has no back end, and ends at once. */
export async function stopTurn(chat: ChatParts, step: Step): Promise<void> {
  const { turn } = chat.life;
  if (chat.log.state.suspended) return stopSuspendedTurn(chat, step);
  if (!turn || turn.progress.aborting) return;
  // Before the commit, which an outage of the store would hold up.
  turn.sendAbort();
  await addToTurn(chat, step, turn, { type: "turn.aborting" });
  chat.life.apply({ type: "stop-asked" });
}

/** A worker that was lost starts no more tools, but the last one that it started may still run. */
async function stopSuspendedTurn(chat: ChatParts, step: Step): Promise<void> {
  const { id, lostWorker } = await readProgress(chat.log);
  const { state } = chat.log;
  const left = lostWorker && state.leftTurns.findLast(({ turnId }) => turnId === id);
  if (!left) return endTurn(chat, step, "aborted");
  const extras = { state: markWarned(state, left.worker) };
  return endTurn(chat, step, "aborted", mayStillAct(left.worker), extras);
}
