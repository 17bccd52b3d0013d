import { type ApprovalMode, type ErrorInfo, FarhandError, limits } from "@farhand/core";
import type { QueuedPrompt, QueueEdit } from "@farhand/core/api";
import { isFreer, type Prompt, promptSchema } from "@farhand/core/chat";
import type { ChatParts } from "../lifecycle/parts.ts";
import type { Appendix, ChatLog, Step } from "../log/log.ts";
import type { ChatState } from "../log/state.ts";

/** The prompts that wait for their turn. The queue itself is in the log. */

/** The turn that a worker should get now: a suspended one, or else the first in the queue. */
export function nextTurn({ turn, suspended, queue }: ChatState): ChatState["turn"] | undefined {
  return turn ? (suspended ? turn : undefined) : queue[0];
}

export function hasWork({ host, log }: ChatParts): boolean {
  return !host.holdQueues && nextTurn(log.state) !== undefined;
}

export async function promptAt(log: ChatLog, seq: number): Promise<Prompt> {
  return promptSchema.parse(await log.eventAt(seq, "turn.queued"));
}

export function listQueue({ log }: ChatParts): Promise<QueuedPrompt[]> {
  return Promise.all(
    log.state.queue.map(async ({ id, seq }) => ({ id, text: (await promptAt(log, seq)).text })),
  );
}

export async function enqueue(
  { log }: ChatParts,
  step: Step,
  turnId: string,
  prompt: Prompt,
  appendix: Appendix,
): Promise<void> {
  if (log.state.queue.length >= limits.queuedPrompts) {
    const message = `The chat already has ${limits.queuedPrompts} prompts waiting.`;
    throw new FarhandError("limit_exceeded", message);
  }
  await step.append([{ type: "turn.queued", turnId, ...prompt }], appendix);
}

export async function editQueued(
  { log }: ChatParts,
  step: Step,
  turnId: string,
  edit: QueueEdit,
): Promise<void> {
  const prompt = await promptAt(log, findQueued(log, turnId).seq);
  const changes = { text: edit.text ?? prompt.text, first: edit.first || undefined };
  await step.append([{ type: "turn.queued", turnId, ...prompt, ...changes }]);
}

/** Lets no queued prompt approve more than `approve`. */
export async function tightenQueue(
  { log }: ChatParts,
  step: Step,
  approve: ApprovalMode,
): Promise<void> {
  for (const { id: turnId, seq } of log.state.queue) {
    const prompt = await promptAt(log, seq);
    if (isFreer(prompt.approve, approve))
      await step.append([{ type: "turn.queued", turnId, ...prompt, approve }]);
  }
}

/** Ends a queued turn without its prompt ever reaching the model. */
export async function withdraw(
  { log }: ChatParts,
  step: Step,
  turnId: string,
  error?: ErrorInfo,
): Promise<void> {
  findQueued(log, turnId);
  const status = error ? "failed" : "aborted";
  await step.append([{ type: "turn.ended", turnId, status, text: "", error, unstarted: true }]);
}

function findQueued(log: ChatLog, turnId: string): { seq: number } {
  const found = log.state.queue.find(({ id }) => id === turnId);
  if (found) return found;
  throw new FarhandError("not_found", `Turn ${turnId} is not in the queue. It may have started.`);
}
