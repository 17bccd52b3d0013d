import { callOutcome, type ErrorInfo, hasCode } from "@farhand/core";
import type { ReportedCall, TurnReport } from "@farhand/core/backend";
import { describePlace } from "@farhand/core/chat";
import { counted, sleep } from "@farhand/core/support";
import type { Entry } from "../log/log.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import { type ChatState, knowledgeOf, type LeftTurn } from "../log/state.ts";
import { withNote } from "./model-notes.ts";

/** With the open turn, as many as `StoreKnowledge` can list. */
const keptTurns = 63;
/** How long a step waits for a worker to confirm that it has stopped a turn. */
export const confirmMs = 5000;

/** What a worker said of a turn: its report, that it had nothing to add, or why it cannot say. */
type Outcome = TurnReport | "nothing" | { unknown: string; mayReturn?: true };

/** For a turn that is ended without its worker. */
export function mayStillAct(worker: string | null): ErrorInfo {
  const message =
    worker === null
      ? "The back end did not confirm the stop, and may still be acting on this turn."
      : `Worker ${worker} cannot be reached, and may still be acting on this turn. It is stopped when it is next reached, and what it did is then added to the chat.`;
  return { code: "worker_offline", message };
}

/** The chat's left turns once its open one is among them. The same array if no worker has that. */
export function withLeftTurn(state: ChatState, warned: boolean): LeftTurn[] {
  const { turn, cursor, worker, cwd, leftTurns } = state;
  if (!turn || !cursor || worker === null) return leftTurns;
  return [...leftTurns, { turnId: turn.id, worker, cwd, cursor, warned }].slice(-keptTurns);
}

/** Stops the turns that a chat has left on its workers, and records what they did unheard. */
export class LeftTurns {
  readonly #parts: Pick<ChatParts, "log" | "host" | "closed" | "step">;
  /** The placements whose workers are being waited for. */
  readonly #awaited = new Set<number>();

  constructor(parts: Pick<ChatParts, "log" | "host" | "closed" | "step">) {
    this.#parts = parts;
  }

  /** Asks each worker in the background, whenever it can be reached. Call it after each step. */
  hearLater(): void {
    const { log, closed, step } = this.#parts;
    for (const left of log.state.leftTurns) {
      const { placement } = left.cursor;
      if (this.#awaited.has(placement)) continue;
      this.#awaited.add(placement);
      this.#ask(left, closed)
        .then((outcome) => step(() => this.#record(placement, outcome)))
        // The chat has closed. Its next opening asks again.
        .catch(() => {});
    }
  }

  /** Asks the chat's present worker, within a step. False if that does not answer soon. */
  async hearNow(signal?: AbortSignal): Promise<boolean> {
    const { log, host, closed } = this.#parts;
    for (const left of log.state.leftTurns.filter(({ worker }) => worker === log.state.worker)) {
      const late = new AbortController();
      const cancel = host.clock.after(confirmMs, () => late.abort());
      const asked = this.#ask(left, AbortSignal.any([closed, late.signal]));
      const outcome = await asked.catch(() => undefined).finally(cancel);
      if (!outcome) return false;
      await this.#record(left.cursor.placement, outcome, signal);
    }
    return true;
  }

  /** Rejects only once `signal` has aborted. */
  async #ask({ worker, cursor, warned }: LeftTurn, signal: AbortSignal): Promise<Outcome> {
    const { log, host } = this.#parts;
    const known = knowledgeOf(log.state);
    for (let attempt = 0; ; attempt++) {
      try {
        const client = host.clientFor(worker);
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

  async #record(placement: number, outcome: Outcome, signal?: AbortSignal): Promise<void> {
    const { log } = this.#parts;
    const { state } = log;
    const left = state.leftTurns.find(({ cursor }) => cursor.placement === placement);
    this.#awaited.delete(placement);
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
      change[list] = withNote(state[list], news.forModel.replaceAll("</", "<\\/"));
    }
    await log.append(entries, { state: change, signal });
  }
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
