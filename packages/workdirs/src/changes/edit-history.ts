import {
  type CallAction,
  callFacts,
  type ChatEvent,
  type EventOf,
  type Store,
} from "@farhand/core";
import { eventsAfter, readEvent } from "@farhand/core/store";
import { Serial, shorten } from "@farhand/core/support";
import type { Moment, Uncovered } from "@farhand/core/workdirs";
import { leavesJob } from "./shell-jobs.ts";

/** A call that may have changed files, from event `started` to event `ended`. */
interface EditingCall {
  turn: number;
  started: number;
  /** Infinity while it may be running. */
  ended: number;
  /** A command whose end was not reported may outlive its turn. A detached one may outlive its session too. */
  outlives?: "turn" | "session";
  /** False for a file tool. Any other call may start a daemon that nothing reports on. */
  runsPrograms: boolean;
  /** Which of the chat's directories it ran in. A move that brings the files along keeps the number. */
  directory: number;
  /** Whether the chat kept checkpoints at the time. */
  kept: boolean;
}

export interface Checkpoint {
  id: string;
  /** The size of the checkpoint log, up to and including this checkpoint. */
  size: number;
  /** The last event whose effects it is sure to show. */
  asOf: number;
  directory: number;
}

interface TurnRecord {
  id: string;
  number: number;
  /** The events at which the worker takes snapshots. */
  seqs: Partial<Record<Moment["at"], number>>;
  /** False while it runs, and if it was ended without its worker, which may have made further calls. */
  reported: boolean;
  start?: Checkpoint;
  end?: Checkpoint;
}

/** The checkpoints to compare, and the calls whose edits may lie outside them. */
export interface Span {
  from?: Checkpoint;
  to?: Checkpoint;
  before: EditingCall[];
  after: EditingCall[];
  /** The turns that may have made calls after `to` which the log lacks. */
  unreported: number[];
  /** Whether the directory as it is now may take the place of `to`: no other turn's work is in it. */
  mayEndAtPresent: boolean;
  /** The latest checkpoint that has no other turn's work in it. */
  latest?: Checkpoint;
  /** Whether one of its calls may have started a program that wrote files after `to`. */
  runsPrograms?: boolean;
}

const namedCalls = 50;
const subjectLength = 200;

/** Whether it starts a call that may change the working directory. */
export function mayEdit(event: ChatEvent): event is EventOf<"tool.started"> {
  return (
    event.type === "tool.started" && event.kind !== "source" && !onlyReads(callFacts(event).action)
  );
}

/** Follows a chat's log, to tell which calls' edits each of its checkpoints holds. */
export class EditHistory {
  readonly #store: Pick<Store, "readEvents">;
  readonly #chatId: string;
  readonly #reads = new Serial();
  readonly #turns = new Map<string, TurnRecord>();
  readonly #calls = new Set<EditingCall>();
  /** By turn and call. */
  readonly #running = new Map<string, EditingCall>();
  readonly #checkpoints: Checkpoint[] = [];
  /** The events that gave the chat other files: each `chat.placed`, and each sync. */
  readonly #placings: number[] = [];
  /** The capture of the latest sync. */
  #synced?: Pick<Checkpoint, "id" | "directory">;
  #lastSeq = 0;
  #directory = 0;
  #kept = false;

  constructor(store: Pick<Store, "readEvents">, chatId: string) {
    this.#store = store;
    this.#chatId = chatId;
  }

  get last(): Checkpoint | undefined {
    return this.#checkpoints.at(-1);
  }

  get turnCount(): number {
    return this.#turns.size;
  }

  /** Reads the events that have been stored since it last did. */
  catchUp(): Promise<this> {
    return this.#reads.run(async () => {
      for await (const event of eventsAfter(this.#store, this.#chatId, this.#lastSeq))
        this.#apply(event);
      return this;
    });
  }

  /** A turn's number from 1, given that or its id. */
  numberOf(turn: string): number | undefined {
    return this.#findTurn(turn)?.number;
  }

  /** From the first checkpoint of the chat's directory, or the user's files of its latest sync, to the last. */
  wholeChat(): Span {
    const to = this.last;
    const first = this.#checkpoints.find(({ directory }) => directory === to?.directory);
    const synced = this.#synced?.directory === to?.directory ? this.#synced : undefined;
    const from = first && { ...first, ...synced };
    const calls = [...this.#calls].filter(({ directory }) => directory >= (to?.directory ?? 0));
    return {
      from,
      to,
      before: calls.filter(({ kept, started }) => kept && from && started < from.asOf),
      after: calls.filter(({ ended }) => ended > (to?.asOf ?? 0)),
      unreported: unreportedAfter(to, this.#turns.values()),
      mayEndAtPresent: to?.directory === this.#directory,
      runsPrograms: calls.some(({ runsPrograms }) => runsPrograms),
    };
  }

  /** One turn, by its number or id. Undefined if there is no such turn. */
  turn(name: string): Span | undefined {
    const turn = this.#findTurn(name);
    if (!turn) return undefined;
    const { start: from, number, seqs } = turn;
    const all = [...this.#calls];
    const calls = all.filter((call) => call.turn === number);
    if (!from) {
      const unreported = unreportedAfter(from, [turn]);
      return { before: calls, after: [], unreported, mayEndAtPresent: false };
    }
    const ended = seqs.end ?? Infinity;
    // From here on, the directory shows more than this turn's work, or less.
    const mixedFrom = Math.min(
      all.find((call) => call.turn > number)?.started ?? Infinity,
      this.#placings.find((seq) => seq > ended) ?? Infinity,
    );
    const usable = this.#checkpoints
      .slice(this.#checkpoints.indexOf(from))
      .filter(({ asOf, directory }) => asOf < mixedFrom && directory === from.directory);
    const to = turn.end ?? usable.find(({ asOf }) => asOf >= ended) ?? usable.at(-1) ?? from;
    return {
      from,
      to,
      before: calls.filter(({ directory }) => directory < from.directory),
      after: calls.filter((call) => call.ended > to.asOf),
      unreported: unreportedAfter(to, [turn]),
      mayEndAtPresent: mixedFrom === Infinity && from.directory === this.#directory,
      latest: usable.at(-1),
      runsPrograms: calls.some(({ runsPrograms }) => runsPrograms),
    };
  }

  /** The calls, as a user knows them. */
  async name(calls: EditingCall[]): Promise<Omit<Uncovered, "reason">> {
    const inOrder = [...new Set(calls)].sort((a, b) => a.started - b.started);
    const named = inOrder.slice(-namedCalls).map(async ({ started: seq, turn, ended }) => {
      const event = await readEvent(this.#store, this.#chatId, seq, "tool.started");
      const about = callFacts(event).subject || JSON.stringify(event.input);
      const subject = shorten(about, subjectLength).replace(/\s+/g, " ");
      const running = ended === Infinity ? { running: true as const } : {};
      return { seq, turn, name: event.name, subject, ...running };
    });
    return { calls: await Promise.all(named), count: inOrder.length };
  }

  #findTurn(name: string): TurnRecord | undefined {
    return this.#turns.values().find(({ id, number }) => name === id || name === String(number));
  }

  #apply(event: ChatEvent): void {
    const { seq, turnId = "" } = event;
    const turn = this.#turns.get(turnId);
    const key = "callId" in event ? `${turnId}/${event.callId}` : "";
    this.#lastSeq = seq;
    if (mayEdit(event)) {
      const call: EditingCall = {
        turn: turn?.number ?? this.#turns.size,
        started: seq,
        ended: Infinity,
        outlives: leavesJob(event) ? "session" : undefined,
        runsPrograms: !["create", "edit"].includes(callFacts(event).action),
        directory: this.#directory,
        kept: this.#kept,
      };
      this.#calls.add(call);
      this.#running.set(key, call);
    }
    switch (event.type) {
      case "turn.started": {
        const number = this.#turns.size + 1;
        this.#turns.set(turnId, { id: turnId, number, seqs: { start: seq }, reported: false });
        break;
      }
      case "tool.ended": {
        const call = this.#running.get(key);
        if (!call) break;
        if (event.status === "denied") {
          this.#calls.delete(call);
          this.#running.delete(key);
        }
        if (event.cause === "detached") call.outlives = "session";
        if (event.cause === "unreported") call.outlives ??= "turn";
        if (call.outlives) break;
        call.ended = seq;
        this.#running.delete(key);
        break;
      }
      case "turn.suspended":
      case "turn.ended":
        if (!turn) break;
        turn.seqs[event.type === "turn.ended" ? "end" : "cut"] = seq;
        turn.reported =
          event.type === "turn.ended" &&
          event.status !== "interrupted" &&
          event.error?.code !== "worker_offline";
        this.#endCalls(seq, ({ outlives }) => !outlives);
        break;
      case "session.opened":
        this.#endCalls(seq, ({ outlives }) => outlives === "turn");
        break;
      case "chat.configured":
        this.#kept = event.checkpoints;
        break;
      case "chat.placed":
        this.#placings.push(seq);
        if (!event.carried) this.#directory++;
        this.#endCalls(seq, () => true);
        break;
      case "project.sent":
        if (event.base === undefined) break;
        this.#placings.push(seq);
        this.#synced = { id: event.id, directory: this.#directory };
        break;
      case "checkpoint.saved":
        this.#addCheckpoint(event);
        break;
      default:
    }
  }

  #addCheckpoint({ id, size, moment, asOf, seq }: EventOf<"checkpoint.saved">): void {
    const turn = moment && this.#turns.get(moment.turnId);
    const checkpoint = {
      id,
      size,
      asOf: (moment && turn?.seqs[moment.at]) ?? asOf ?? seq,
      directory: this.#directory,
    };
    this.#checkpoints.push(checkpoint);
    if (turn && moment.at !== "cut") turn[moment.at] = checkpoint;
  }

  #endCalls(seq: number, ends: (call: EditingCall) => boolean): void {
    for (const [key, call] of this.#running) {
      if (!ends(call)) continue;
      call.ended = seq;
      this.#running.delete(key);
    }
  }
}

function unreportedAfter(
  checkpoint: Checkpoint | undefined,
  turns: Iterable<TurnRecord>,
): number[] {
  return [...turns]
    .filter(({ reported, seqs }) => !reported && (seqs.end ?? Infinity) > (checkpoint?.asOf ?? 0))
    .map(({ number }) => number);
}

/** Whether a call of this sort leaves the working directory as it was. */
function onlyReads(action: CallAction): boolean {
  return ["read", "search", "fetch", "check", "plan", "ask"].includes(action);
}
