import { type Evidence, isCompleted, turnsOf, verdicts, type Violation } from "./audit.ts";
import { wasCopiedAgain } from "./copies.ts";

export interface Outcome {
  /** The kind of each fault that landed. */
  faults: string[];
  evidence: Evidence;
  violations: Violation[];
  /** Why the run itself fell short. */
  problems: string[];
}

const shownPerVerdict = 5;

/** Zeros mean nothing if the faults let no work through. */
export function shortfalls({ faults, evidence }: Pick<Outcome, "faults" | "evidence">): string[] {
  if (evidence.writers?.commits === 0) return ["The store's own log showed no commit."];
  const ran = new Set(evidence.ledger);
  const worked = evidence.chats
    .flatMap(({ log }) => turnsOf(log).filter(isCompleted))
    .filter(({ events }) => events.some((e) => e.type === "tool.ended" && ran.has(e.callId)));
  const needed = Math.max(1, Math.ceil(faults.length / 10));
  if (worked.length >= needed) return [];
  return [`Only ${worked.length} turns ran a tool and completed; this run needed ${needed}.`];
}

export function passed({ violations, problems }: Outcome): boolean {
  return violations.length === 0 && problems.length === 0;
}

export function report({ faults, evidence, violations, problems }: Outcome): string {
  const { writers } = evidence;
  const logs = evidence.chats.map(({ log }) => log);
  const endings = logs.flatMap(turnsOf).map(({ ends: [end] }) => {
    if (!end) return "open";
    if (end.status !== "failed") return end.status;
    return `failed (${end.error?.code}): ${end.error?.message.split("\n")[0]?.slice(0, 200)}`;
  });
  const results = logs.flat().flatMap((e) => (e.type === "tool.ended" ? e.status : []));
  const suspensions = logs.flat().flatMap((e) => (e.type === "turn.suspended" ? e.reason : []));
  return [
    ...tally("Faults", faults),
    ...tally(`Turns, in ${logs.length} chats`, endings),
    `Chats in copies: ${evidence.chats.filter(({ testimony }) => testimony.sent).length}, of which ${logs.filter(wasCopiedAgain).length} worked on in a new copy\n`,
    ...tally("Suspensions", suspensions),
    ...tally(`Tool calls, with ${evidence.ledger.length} runs in the ledger`, results),
    ...(writers
      ? [`Commits: ${writers.commits}, and ${writers.handovers} changes of owner\n`]
      : []),
    "Verdicts",
    ...verdicts.flatMap((verdict) => {
      if (verdict === "second writers" && !writers) return [];
      const found = violations.filter((violation) => violation.verdict === verdict);
      const examples = found.slice(0, shownPerVerdict).map(({ detail }) => `         ${detail}`);
      return [row(found.length, verdict), ...examples];
    }),
    ...problems,
  ].join("\n");
}

const row = (count: number, label: string) => `${String(count).padStart(6)} ${label}`;

function tally(title: string, items: string[]): string[] {
  const rows = [...Map.groupBy(items, (item) => item)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([label, all]) => row(all.length, label));
  return [`${title}: ${items.length}`, ...rows, ""];
}
