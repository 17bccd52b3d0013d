import { isDeepStrictEqual } from "node:util";
import type { ChatEvent, EventOf } from "@farhand/core";
import { filesMadeIn, wrongCopies } from "./copies.ts";
import { missingFiles } from "./files.ts";
import type { Sighting } from "./model.ts";
import { continuationOf, isContinuation, type Plan, plansIn, textsOf } from "./plan.ts";
import type { Testimony } from "./watched-chat.ts";
import type { WritersAudit } from "./writers.ts";

export const verdicts = [
  "lost commits",
  "lost files",
  "wrong copies",
  "repeated tools",
  "turns that never end",
  "leaked processes",
  "second writers",
] as const;

export interface Violation {
  verdict: (typeof verdicts)[number];
  detail: string;
}

/** Four independent accounts of a run: the users', the store's, the model's and the ledger's. */
export interface Evidence {
  chats: { testimony: Testimony; log: ChatEvent[] }[];
  sightings: Sighting[];
  ledger: string[];
  /** A fifth, on MongoDB: its own log of who held each lease and who wrote. */
  writers?: WritersAudit;
}

export interface StoredTurn {
  id: string;
  plan: Plan | undefined;
  /** What the model was last asked to do. It is not `plan` if the turn went on elsewhere. */
  lastPlan: Plan | undefined;
  events: ChatEvent[];
  ends: EventOf<"turn.ended">[];
}

const lost = (detail: string): Violation => ({ verdict: "lost commits", detail });
const repeated = (detail: string): Violation => ({ verdict: "repeated tools", detail });
const endless = (detail: string): Violation => ({ verdict: "turns that never end", detail });

/** In the order of their prompts, which is the order in which they run. */
export function turnsOf(log: ChatEvent[]): StoredTurn[] {
  return [...Map.groupBy(log, ({ turnId }) => turnId)].flatMap(([id, events]) => {
    if (id === undefined) return [];
    const prompt = events.find((e) => e.type === "turn.queued" || e.type === "turn.started");
    const ends = events.filter((event) => event.type === "turn.ended");
    const [plan] = plansIn(prompt?.text ?? "");
    const continued = events.some(({ type }) => type === "turn.continued");
    const lastPlan = plan && continued ? continuationOf(plan.id) : plan;
    return [{ id, plan, lastPlan, events, ends }];
  });
}

export const isCompleted = ({ ends }: StoredTurn) => ends[0]?.status === "completed";

/** Every way in which the accounts disagree. One wrong is listed once, however often it was seen. */
export function audit({ chats, sightings, ledger, writers }: Evidence): Violation[] {
  const ran = new Set(ledger);
  const requests = Map.groupBy(sightings, ({ planId }) => planId);
  const found = [...checkRepeats(ledger, sightings)];
  for (const detail of writers?.intrusions ?? []) found.push({ verdict: "second writers", detail });
  for (const { testimony, log } of chats) {
    const turns = turnsOf(log);
    const others = chats.filter((chat) => chat.log !== log);
    const foreign = new Set(others.flatMap((chat) => filesMadeIn(chat.log)));
    const inCopy = testimony.sent ? [...wrongCopies(log, testimony.sent, foreign)] : [];
    const inChat = [
      ...inCopy.map((detail): Violation => ({ verdict: "wrong copies", detail })),
      ...checkTestimony(testimony, log),
      ...turns.flatMap((turn) => [...checkEnd(turn), ...checkText(turn, testimony)]),
      ...checkEffects(log, ran),
      ...checkHistory(turns, requests),
      ...missingFiles(log).map((detail): Violation => ({ verdict: "lost files", detail })),
    ];
    for (const { verdict, detail } of inChat) {
      found.push({ verdict, detail: `chat ${testimony.chatId}: ${detail}` });
    }
  }
  return [...new Map(found.map((violation) => [violation.detail, violation])).values()];
}

function repeatsIn(items: string[]): string[] {
  return [...Map.groupBy(items, (item) => item)].flatMap(([item, all]) =>
    all.length > 1 ? item : [],
  );
}

/** A prompt that is delivered twice repeats its tools under fresh tokens, so it counts here. */
function* checkRepeats(ledger: string[], sightings: Sighting[]): Generator<Violation> {
  for (const token of repeatsIn(ledger)) yield repeated(`call ${token} ran more than once`);
  const deliveries = sightings.flatMap(({ planId, round }) => (round === 0 ? planId : []));
  const twice = [...repeatsIn(deliveries), ...sightings.flatMap((s) => repeatsIn(s.prompts))];
  for (const id of twice.filter((planId) => !isContinuation(planId))) {
    yield repeated(`prompt ${id} reached the model more than once`);
  }
}

function* checkTestimony(testimony: Testimony, log: ChatEvent[]): Generator<Violation> {
  for (const { turnId, seq, text } of testimony.accepted) {
    const stored = log[seq - 1];
    if (stored?.turnId === turnId && "text" in stored && stored.text === text) continue;
    yield lost(`the prompt that was accepted as event ${seq} is not there`);
  }
  for (const [index, event] of testimony.seen.entries()) {
    if (!isDeepStrictEqual(event, log[event.seq - 1])) {
      yield lost(`event ${event.seq} (${event.type}) was read, and is now missing or changed`);
    }
    if (event.seq !== (testimony.seen[index - 1]?.seq ?? 0) + 1) {
      yield lost(`the reader got event ${event.seq} out of sequence`);
    }
  }
  const answers = log.filter((event) => event.type === "approval.answered");
  for (const { requestId, approved } of testimony.counted) {
    if (answers.some((a) => a.requestId === requestId && a.approved === approved)) continue;
    yield lost(`the answer to ${requestId} was counted, and is not stored`);
  }
  for (const id of repeatsIn(testimony.counted.map(({ requestId }) => requestId))) {
    yield repeated(`two answers to ${id} were counted`);
  }
}

function* checkEnd({ id, events, ends }: StoredTurn): Generator<Violation> {
  if (ends.length !== 1) yield endless(`turn ${id} ended ${ends.length} times`);
  else if (events.at(-1) !== ends[0]) yield endless(`turn ${id} went on after its end`);
}

function* checkText(turn: StoredTurn, { streamed }: Testimony): Generator<Violation> {
  if (!isCompleted(turn)) return;
  const said = turn.lastPlan ? textsOf(turn.lastPlan) : [];
  const since = turn.events.findLastIndex(({ type }) => type === "turn.continued") + 1;
  const messages = turn.events.slice(since).filter((event) => event.type === "message.completed");
  const stored = messages.map(({ text }) => text);
  if (!isDeepStrictEqual(stored, said) || turn.ends[0]?.text !== said.at(-1)) {
    yield lost(`turn ${turn.id} completed with other text than the model's`);
  }
  // A reader that joins in mid-message may get no deltas. If it gets any, it must get them all.
  if (messages.some(({ messageId, text }) => (streamed.get(messageId) ?? text) !== text)) {
    yield lost(`turn ${turn.id} completed with other text than was streamed`);
  }
}

/** The model uses each call's token as its id. */
function* checkEffects(log: ChatEvent[], ran: Set<string>): Generator<Violation> {
  const results = log.filter((event) => event.type === "tool.ended");
  for (const { callId, status, output } of results) {
    if (output.includes(`done ${callId}`) && !ran.has(callId)) {
      yield lost(`call ${callId} has a result, and never ran`);
    }
    if (status === "denied" && ran.has(callId))
      yield repeated(`call ${callId} was denied, and ran`);
  }
  for (const event of log) {
    if (event.type !== "tool.started") continue;
    const count = results.filter(({ callId }) => callId === event.callId).length;
    if (count !== 1) yield lost(`call ${event.callId} has ${count} stored results`);
  }
}

function* checkHistory(
  turns: StoredTurn[],
  requests: Map<string, Sighting[]>,
): Generator<Violation> {
  const completed: string[] = [];
  const events = turns.flatMap((turn) => turn.events);
  const stored = new Set(events.flatMap((e) => (e.type === "tool.started" ? e.callId : [])));
  for (const turn of turns) {
    const planIds = new Set([turn.plan?.id ?? "", turn.lastPlan?.id ?? ""]);
    const made = [...planIds].flatMap((planId) => requests.get(planId) ?? []);
    for (const { round, whole, done, unpaired } of made) {
      for (const id of completed.filter((earlier) => !whole.includes(earlier))) {
        yield lost(`completed prompt ${id} is missing from the model's history, or changed`);
      }
      for (const id of unpaired) yield lost(`call ${id} is not paired in the model's history`);
      // Later rounds may come from a worker that is cut off, and whose steps are never stored.
      for (const id of round === 0 ? done.filter((token) => !stored.has(token)) : []) {
        yield lost(`call ${id} is in the model's history, and not in the store`);
      }
    }
    if (isCompleted(turn)) completed.push(turn.lastPlan?.id ?? "");
  }
}
