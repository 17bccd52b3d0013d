import type { EventBody } from "@farhand/core/chat";
import type { ChatParts } from "../lifecycle/parts.ts";
import type { Appendix, ChatLog, Entry, Step } from "../log/log.ts";
import { TurnProgress } from "./progress.ts";
import type { RunningTurn } from "./running-turn.ts";

/** Commits events of the running turn, and only then acts on them. */
export async function commitAndAct(
  chat: ChatParts,
  step: Step,
  entries: Entry[],
  appendix?: Appendix,
): Promise<void> {
  const events = await step.append(entries, appendix);
  if (!chat.log.state.turn) return dropTurn(chat);
  const { turn } = chat.life;
  for (const event of events) turn?.act(event);
  turn?.ask();
}

/** As `commitAndAct`, for events that the source itself adds to `turn`. */
export function addToTurn(
  chat: ChatParts,
  step: Step,
  turn: RunningTurn,
  ...bodies: EventBody[]
): Promise<void> {
  return commitAndAct(chat, step, turn.record(bodies));
}

/** Stops the running turn's source tools and questions. It writes nothing. */
export function dropTurn({ life }: ChatParts): void {
  life.turn?.stop();
  life.apply({ type: "turn-left" });
}

/** Queues a step, which is skipped if `turn` is no longer running by then. */
export function whileRunning(
  { steps, life }: ChatParts,
  turn: RunningTurn,
  work: (step: Step) => Promise<unknown>,
): void {
  void steps.background((step) => life.turn === turn && work(step));
}

/** How far the log's open turn has come. */
export async function readProgress(log: ChatLog): Promise<TurnProgress> {
  const { id = "", seq = Infinity } = log.state.turn ?? {};
  const progress = new TurnProgress(id);
  for await (const event of log.eventsFrom(seq)) if (event.turnId === id) progress.apply(event);
  // A move may have ended some grants that were given in this turn.
  progress.grants = [...log.state.grants];
  return progress;
}
