import { setTimeout } from "node:timers/promises";
import type { FarhandClient } from "@farhand/client";
import {
  type ApprovalMode,
  type ChatDetail,
  type ChatEvent,
  isLive,
  type StreamEvent,
} from "@farhand/core";
import { Activity } from "./activity.ts";
import { type Plan, plansIn, promptFor } from "./plan.ts";
import { Random } from "./random.ts";
import type { Rig, Source } from "./rig.ts";

/** What the product told one chat's user, to be held against the store afterwards. */
export interface Testimony {
  chatId: string;
  accepted: { turnId: string; seq: number; text: string }[];
  /** Every stored event that the reader was shown. */
  seen: ChatEvent[];
  /** The deltas of each message, joined, as the connection that saw it complete got them. */
  streamed: Map<string, string>;
  /** The answers that were reported as counted. */
  counted: { requestId: string; approved: boolean }[];
  /** For a chat in a copy: the fingerprints that the project had while it was being sent. */
  sent?: string[];
}

const retryMs = 100;

/** One chat as a user has it: prompts go in, a reader follows it, and approvals get answers. */
export class WatchedChat implements AsyncDisposable {
  readonly id: string;
  readonly testimony: Testimony;
  readonly activity = new Activity();
  readonly inPool: boolean;
  /** Its directory under each root. */
  readonly cwd: string | undefined;
  worker: string | null;
  /** The source that the reader is connected to. */
  readingFrom: Source | undefined;
  /** When the chat last took a prompt, said something or stored something. */
  progressAt = performance.now();
  readonly #rig: Rig;
  readonly #seed: number;
  readonly #closed = new AbortController();
  readonly #reading: Promise<void>;
  readonly #ended = new Map<string, string>();
  readonly #open = new Set<string>();
  #running?: { planId: string; questions: number };
  #waitsForWorker = false;

  constructor({ id, worker, pool, cwd }: ChatDetail, rig: Rig, seed: number) {
    this.id = id;
    this.inPool = Boolean(pool);
    this.cwd = cwd ?? undefined;
    this.worker = worker;
    this.#rig = rig;
    this.#seed = seed;
    this.testimony = { chatId: id, accepted: [], seen: [], streamed: new Map(), counted: [] };
    this.#reading = this.#read();
  }

  get inCopy(): boolean {
    return this.testimony.sent !== undefined;
  }

  /** Whether some prompt's turn has not been seen to end. */
  get busy(): boolean {
    return this.#open.size > 0;
  }

  /** Whether a turn is under way, with the source and the worker in touch. */
  get inFlight(): boolean {
    return this.#running !== undefined && !this.#waitsForWorker && this.readingFrom !== undefined;
  }

  statusOf(turnId: string): string | undefined {
    return this.#ended.get(turnId);
  }

  /** Sends a prompt once, and returns its turn's id. Without one, it may or may not be stored. */
  async offer(
    plan: Plan,
    approve: ApprovalMode,
    client: FarhandClient = this.#rig.nextSource().client,
  ): Promise<string | undefined> {
    const text = promptFor(plan);
    const turn = await client.send(this.id, { text, approve }).catch(() => undefined);
    if (!turn) return undefined;
    this.testimony.accepted.push({ turnId: turn.id, seq: turn.seq, text });
    if (!this.busy) this.progressAt = performance.now();
    if (!this.#ended.has(turn.id)) this.#open.add(turn.id);
    return turn.id;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed.abort();
    await this.#reading;
  }

  async #read(): Promise<void> {
    while (!this.#closed.signal.aborted) {
      const source = this.#rig.nextSource();
      const signal = AbortSignal.any([this.#closed.signal, source.replaced.signal]);
      const deltas = new Map<string, string>();
      try {
        const after = this.testimony.seen.at(-1)?.seq ?? 0;
        const events = await source.client.follow(this.id, after, signal);
        this.readingFrom = source;
        this.#waitsForWorker = false;
        for await (const event of events) await this.#note(event, deltas);
      } catch {
        // Faults break the stream in many ways. One that stays broken shows as a turn with no end.
      }
      this.readingFrom = undefined;
      await setTimeout(retryMs);
    }
  }

  async #note(event: StreamEvent, deltas: Map<string, string>): Promise<void> {
    if (!isLive(event)) this.testimony.seen.push(event);
    if (!isLive(event) || event.type === "message.delta") this.progressAt = performance.now();
    this.#waitsForWorker = event.type === "turn.waiting" && event.reason === "worker";
    this.activity.note(event);
    const { turnId = "" } = event;
    switch (event.type) {
      case "chat.placed":
        this.worker = event.worker ?? this.worker;
        break;
      case "turn.queued":
        this.#open.add(turnId);
        break;
      case "turn.started":
        this.#open.add(turnId);
        this.#running = { planId: plansIn(event.text)[0]?.id ?? turnId, questions: 0 };
        break;
      case "message.delta":
        deltas.set(event.messageId, (deltas.get(event.messageId) ?? "") + event.text);
        break;
      case "message.completed": {
        const text = deltas.get(event.messageId);
        if (text !== undefined) this.testimony.streamed.set(event.messageId, text);
        break;
      }
      case "approval.requested": {
        const { planId = "", questions = 0 } = this.#running ?? {};
        if (this.#running) this.#running.questions++;
        this.#answer(event.requestId, new Random(this.#seed, "answer", planId, questions));
        break;
      }
      case "turn.ended": {
        const planId = this.#running?.planId;
        this.#running = undefined;
        this.#open.delete(turnId);
        this.#ended.set(turnId, event.status);
        if (planId) await this.#rig.ledger.markOver(planId);
        break;
      }
      default:
    }
  }

  /** Late, and sometimes twice: as a double click, or as two people who disagree. */
  #answer(requestId: string, random: Random): void {
    const lateMs = random.between(0, 800);
    void this.#answerAfter(lateMs, requestId, random.chance(0.9));
    if (!random.chance(0.3)) return;
    void this.#answerAfter(lateMs + random.pick([0, 0, 300]), requestId, random.chance(0.7));
  }

  async #answerAfter(ms: number, requestId: string, approved: boolean): Promise<void> {
    // Without feedback, a denial would end the turn short of its plan.
    const answer = approved ? { approved } : { approved, feedback: "Go on without it." };
    for (await setTimeout(ms); !this.#closed.signal.aborted; await setTimeout(retryMs)) {
      const { client } = this.#rig.nextSource();
      const counted = await client.answer(this.id, requestId, answer).catch(() => undefined);
      if (counted) this.testimony.counted.push({ requestId, approved });
      if (counted !== undefined) return;
    }
  }
}
