import { callOutcome, type ErrorInfo, hasCode } from "@farhand/core";
import type { ReportedCall, TurnReport } from "@farhand/core/backend";
import { describePlace } from "@farhand/core/chat";
import { counted, sleep, withTimeout } from "@farhand/core/support";
import type { Entry, Step } from "../log/log.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { type ChatState, knowledgeOf, type LeftTurn } from "../log/state.ts";
import { clip, withNote } from "./model-notes.ts";

/** With the open turn, as many as `StoreKnowledge` can list. */
const keptTurns = 63;
/** How long a back end has to confirm that it has stopped a turn. */
export const confirmMs = 5000;

/** What a worker said of a turn: its report, that it had nothing to add, or why it cannot say. */
type Outcome = TurnReport | "nothing" | { unknown: string; mayReturn?: true };

export function unconfirmed(worker: string | null): string {
  return worker === null
    ? "The back end did not confirm the stop, and may still be acting on this turn."
    : `Worker ${worker} cannot be reached, and may still be acting on this turn.`;
}

/** The error of a turn that is ended without its worker. */
export function mayStillAct(worker: string | null): ErrorInfo {
  const later =
    " It is stopped when it is next reached, and what it did is then added to the chat.";
  return { code: "worker_offline", message: unconfirmed(worker) + (worker === null ? "" : later) };
}

/** The chat's left turns once its open one is among them. The same array if no worker has that. */
export function withLeftTurn(state: ChatState, warned: boolean): LeftTurn[] {
  const { turn, cursor, worker, cwd, leftTurns } = state;
  if (!turn || !cursor || worker === null) return leftTurns;
  return [...leftTurns, { turnId: turn.id, worker, cwd, cursor, warned }].slice(-keptTurns);
}

/** Notes that the user has been told that `worker` may still be acting, and so waits to hear more. */
export function markWarned({ leftTurns }: ChatState, worker: string | null): Partial<ChatState> {
  const warn = (left: LeftTurn) => (left.worker === worker ? { ...left, warned: true } : left);
  return { leftTurns: leftTurns.map(warn) };
}

/**
 * Has each worker stop the turns that the chat left on it, whenever it can be reached, and records
 * what those did unheard. Rejects once the chat has closed, and its next opening asks again.
 */
export async function askAboutLeftTurns(chat: ChatParts): Promise<never> {
  const { log, steps, closed } = chat;
  const asked = new Set<number>();
  const unasked = () => log.state.leftTurns.filter(({ cursor }) => !asked.has(cursor.placement));
  const settle = async (left: LeftTurn) => {
    const { placement } = left.cursor;
    asked.add(placement);
    const outcome = await ask(chat, left, closed);
    await steps.background((step) => {
      asked.delete(placement);
      return record(chat, step, placement, outcome);
    });
  };
  while (true) {
    await steps.until(() => unasked().length > 0);
    for (const left of unasked()) settle(left).catch(() => {});
  }
}

/**
 * Asks the chat's present worker about its left turns, for a step that must know before it goes on.
 * False if the worker does not answer soon.
 */
export async function askWorkerNow(
  chat: ChatParts,
  step: Step,
  signal?: AbortSignal,
): Promise<boolean> {
  const { log, host, closed } = chat;
  for (const left of log.state.leftTurns.filter(({ worker }) => worker === log.state.worker)) {
    const outcome = await withTimeout(host.clock, confirmMs, (until) => ask(chat, left, until), {
      signal: closed,
    }).catch(() => undefined);
    if (!outcome) return false;
    await record(chat, step, left.cursor.placement, outcome, signal);
  }
  return true;
}

/** A worker gives the same answer however often it is asked. Rejects only once `signal` has aborted. */
async function ask(
  { log, host }: ChatParts,
  { worker, cursor, warned }: LeftTurn,
  signal: AbortSignal,
): Promise<Outcome> {
  for (let attempt = 0; ; attempt++) {
    try {
      const client = host.clientFor(worker);
      const known = knowledgeOf(log.state);
      const reports = await client.forget(log.state.key, cursor.placement + 1, signal, known);
      if ((await client.info(signal)).boot !== cursor.boot) return { unknown: "was restarted" };
      if (!reports) return { unknown: "has stopped the turn, but keeps no record of it" };
      return reports.find(({ placement }) => placement === cursor.placement) ?? "nothing";
    } catch (error) {
      signal.throwIfAborted();
      if (warned && hasCode(error, "not_found"))
        return { unknown: "was unpaired", mayReturn: true };
      if (hasCode(error, "conflict")) return { unknown: "keeps the turn for a newer store" };
      await sleep(host.clock, Math.min(60_000, 1000 * 2 ** attempt), signal);
    }
  }
}

async function record(
  { log: { state } }: ChatParts,
  step: Step,
  placement: number,
  outcome: Outcome,
  signal?: AbortSignal,
): Promise<void> {
  const left = state.leftTurns.find(({ cursor }) => cursor.placement === placement);
  if (!left) return;
  // An unpaired member of a pool may join again with the turn, and gives it up only to a store that lists it.
  const rest = outcome !== "nothing" && "mayReturn" in outcome ? { ...left, warned: false } : [];
  const change: Partial<ChatState> = {
    leftTurns: state.leftTurns.flatMap((one) => (one === left ? rest : one)),
  };
  const entries: Entry[] = [];
  const news = describe(left, outcome, state);
  if (news) {
    entries.push({ type: "notice", level: news.level, text: news.text });
    // The prompt of a running turn has left already.
    const list = state.turn && !state.suspended ? "laterNotes" : "notes";
    change[list] = withNote(state[list], clip(news.forModel));
  }
  await step.append(entries, { state: change, signal });
}

/** Undefined if nothing happened that the user has not been told. */
function describe(left: LeftTurn, outcome: Outcome, now: ChatState) {
  const worker = `Worker ${left.worker}`;
  if (outcome !== "nothing" && "unknown" in outcome) {
    const text = `${worker} ${outcome.unknown}. What it did while it could not be reached is not known.`;
    return left.warned ? ({ level: "warning", text, forModel: text } as const) : undefined;
  }
  if (outcome === "nothing" || outcome.calls.length === 0) {
    const text = `${worker} has been reached, and has stopped the turn. It had made no further call.`;
    return left.warned ? ({ level: "info", text, forModel: text } as const) : undefined;
  }
  const { calls, omitted, status } = outcome;
  const moved = now.worker !== left.worker || now.cwd !== left.cwd;
  const head = [
    `${worker} has been reached, and ${status ? "had run the turn to its end" : "has stopped the turn"}.`,
    "The transcript above lacks these calls, or their results.",
    ...(moved
      ? [
          `They acted in ${left.cwd ?? "its root"} on ${describePlace(left.worker)}, which this chat has left.`,
        ]
      : []),
  ].join(" ");
  const earlier = omitted > 0 ? [`- ${counted(omitted, "earlier call")}, too many to keep`] : [];
  const list = (line: (call: ReportedCall) => string) =>
    [head, ...earlier, ...calls.map(line)].join("\n");
  const withOutput = calls.slice(-20);
  return {
    level: "warning",
    text: list(describeCall),
    forModel: list((call) =>
      call.result && withOutput.includes(call)
        ? `${describeCall(call)}: ${JSON.stringify(call.result.output)}`
        : describeCall(call),
    ).slice(0, 50_000),
  } as const;
}

function describeCall({ name, subject, result }: ReportedCall): string {
  const outcome = result ? callOutcome({ result }).text : "cut off, with its outcome unknown";
  return `- ${name} ${JSON.stringify(subject)} -> ${outcome}`;
}
