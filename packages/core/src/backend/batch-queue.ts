import { Beat } from "./beat.ts";
import type { Batch } from "./chat-client.ts";
import type { ClientEvent } from "../chat/chat-event.ts";
import type { Clock } from "../support/clock.ts";
import type { Cursor } from "./cursor.ts";
import type { FileChange } from "../store/file-change.ts";
import { limits } from "../support/limits.ts";
import { Wakeup } from "../support/waiting.ts";

/** The longest delay of an event that no reader sees. It usually leaves sooner, with one that they do. */
const unwatchedMs = 100;
const fullBatchBytes = 1024 * 1024;
const backlogBatches = 16;

/** Somebody is waiting for these, so they are never held back. */
function isUrgent(event: ClientEvent): boolean {
  if (event.type === "message.delta") return event.offset === 0;
  return ["turn.ended", "tool.requested", "approval.requested"].includes(event.type);
}

/** Whether a reader sees anything new in it. A completed message's text has come as deltas. */
function isWatched({ type }: ClientEvent): boolean {
  return type !== "usage.reported" && type !== "message.completed";
}

/**
 * The output side of a back end's `ChatSession`. It gathers events and file changes, in order,
 * into numbered batches: what is urgent goes at once, what a reader sees is merged until the next
 * `Beat`, and the rest for up to 100 ms.
 */
export class BatchQueue implements AsyncIterable<Batch> {
  readonly #clock: Clock;
  readonly #changed = new Wakeup();
  readonly #full: Batch[] = [];
  #open?: { batch: Batch; bytes: number; due: boolean; watched: boolean; cancel: () => void };
  #last?: Batch;
  #cursor: Cursor;
  #filesAt?: Cursor;
  #acked: number;
  #ended = false;

  constructor(start: Cursor, clock: Clock) {
    this.#cursor = start;
    this.#acked = start.n;
    this.#clock = clock;
  }

  /** The batch that holds the latest file change, if there has been one. */
  get filesAt(): Cursor | undefined {
    return this.#filesAt;
  }

  push(...events: ClientEvent[]): void {
    for (const event of events) {
      const open = this.#opened();
      const last = open.batch.events.at(-1);
      if (
        last?.type === "message.delta" &&
        event.type === last.type &&
        last.messageId === event.messageId
      ) {
        last.text += event.text;
      } else if (
        last?.type === "tool.output" &&
        event.type === last.type &&
        last.callId === event.callId
      ) {
        last.text += event.text;
      } else {
        open.batch.events.push({ ...event });
      }
      open.bytes +=
        event.type === "message.delta" ? event.text.length : JSON.stringify(event).length;
      if (open.bytes >= fullBatchBytes) this.#seal();
      else if (isUrgent(event)) this.#release();
      else if (isWatched(event) && !open.watched) {
        open.watched = true;
        open.cancel();
        open.cancel = Beat.of(this.#clock).next(() => this.#release());
      }
    }
  }

  /**
   * The changes stay in one batch, and so in one commit, unless they are very large. Resolves
   * when there is room for more, which holds a back end still while nobody reads.
   */
  async pushFiles(changes: FileChange[]): Promise<void> {
    for (const change of changes) {
      if ((this.#open?.bytes ?? 0) > limits.fileChangeBytes) this.#seal();
      const open = this.#opened();
      open.batch.files.push(change);
      open.bytes += change.path.length + (change.op === "write" ? change.data.length : 0);
      this.#filesAt = open.batch.cursor;
    }
    if ((this.#open?.bytes ?? 0) >= fullBatchBytes) this.#seal();
    while (this.#full.length > backlogBatches && !this.#ended) await this.#changed.wait();
  }

  ack(cursor: Cursor): void {
    this.#acked = Math.max(this.#acked, cursor.n);
    this.#changed.wake();
  }

  /** Resolves once the store has every file change pushed so far. */
  async filesCommitted(signal: AbortSignal): Promise<void> {
    this.#release();
    while (this.#acked < (this.#filesAt?.n ?? 0)) await this.#changed.wait(signal);
  }

  /**
   * Ends the iteration, dropping what was not read. Calls that the reader has not seen start come in
   * one last batch, since they may have run, and a worker must be able to report them.
   */
  end(): void {
    if (this.#ended) return;
    this.#seal();
    const unread = this.#full.flatMap(({ events }) => events);
    const unseen = new Set(unread.flatMap((e) => (e.type === "tool.started" ? e.callId : [])));
    const events = unread.filter((event) => "callId" in event && unseen.has(event.callId ?? ""));
    const [first] = this.#full;
    if (first && events.length > 0) this.#last = { events, files: [], cursor: first.cursor };
    this.#ended = true;
    this.#changed.wake();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Batch> {
    while (!this.#ended) {
      // A batch stays open until it is taken, so a slow reader gets fewer, larger ones.
      if (this.#full.length === 0 && this.#open?.due) this.#seal();
      const batch = this.#full.shift();
      if (batch) {
        this.#changed.wake();
        yield batch;
      } else {
        await this.#changed.wait();
      }
    }
    if (this.#last) yield this.#last;
  }

  #opened() {
    if (!this.#open) {
      this.#cursor = { ...this.#cursor, n: this.#cursor.n + 1 };
      const batch: Batch = { events: [], files: [], cursor: this.#cursor };
      const cancel = this.#clock.after(unwatchedMs, () => this.#release());
      this.#open = { batch, bytes: 0, due: false, watched: false, cancel };
    }
    return this.#open;
  }

  #release(): void {
    if (this.#open) this.#open.due = true;
    this.#changed.wake();
  }

  #seal(): void {
    if (!this.#open) return;
    this.#open.cancel();
    this.#full.push(this.#open.batch);
    this.#open = undefined;
    this.#changed.wake();
  }
}
