import {
  type Attachment,
  type ChatEvent,
  type Clock,
  FarhandError,
  hasCode,
  isLive,
  type Store,
  type StreamEvent,
} from "@farhand/core";
import type { EventBody, LiveBody } from "@farhand/core/chat";
import {
  type ChatRecord,
  type FileChange,
  isSourcePath,
  readEvent,
  readStoredFiles,
  retryWhileUnavailable,
} from "@farhand/core/store";
import { Serial } from "@farhand/core/support";
import { attachmentPath } from "./attachments.ts";
import { ChatFeed } from "./feed.ts";
import { advance, type ChatState, isActive } from "./state.ts";
import { markLost } from "./checkpoint-log.ts";

export type Entry = (EventBody | LiveBody) & { turnId?: string };

export interface Appendix {
  files?: FileChange[];
  /** The parts of the state that do not follow from the events. */
  state?: Partial<ChatState>;
  /** Gives up waiting for the store. The write may have been applied all the same. */
  signal?: AbortSignal;
}

/** The right to change a chat. Only one is held at a time, and only `ChatLog.step` gives one out. */
export interface Step {
  /** One atomic write, repeated for as long as the store is away. */
  append(entries: Entry[], appendix?: Appendix): Promise<ChatEvent[]>;
}

export interface LogOptions {
  store: Store;
  leases: Pick<Store, "commit">;
  clock: Clock;
  /** Aborts when the chat closes. */
  closed: AbortSignal;
  /** Called when `outage` changes. */
  onOutage?: () => void;
  /** Told of each event as the chat's readers get it. */
  onEvent?: (event: StreamEvent) => void;
}

const pageEvents = 500;

/** A chat's log under a lease: it numbers events, commits them, and only then shows them. */
export class ChatLog {
  readonly id: string;
  readonly epoch: number;
  readonly feed: ChatFeed;
  readonly #options: LogOptions;
  readonly #steps = new Serial();
  /** The last failure of each request that waits for the store. */
  readonly #outages = new Map<object, FarhandError>();
  #state: ChatState;
  #lastSeq: number;

  constructor(record: ChatRecord, state: ChatState, options: LogOptions) {
    this.id = record.id;
    this.epoch = record.lease.epoch;
    this.#state = state;
    this.#lastSeq = record.lastSeq;
    this.#options = options;
    this.feed = new ChatFeed(
      record.lastSeq,
      (after, signal) => this.#read(after, pageEvents, signal),
      options.onEvent,
    );
  }

  get state(): ChatState {
    return this.#state;
  }

  get lastSeq(): number {
    return this.#lastSeq;
  }

  /** Set while a read or a write waits for the store. */
  get outage(): FarhandError | undefined {
    return this.#outages.values().next().value;
  }

  /** Repeats `work` while the store is away, until `signal` aborts or the chat closes. */
  async waitForStore<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { clock, closed, onOutage: onChange } = this.#options;
    const onOutage = (error: FarhandError) => {
      this.#outages.set(work, error);
      onChange?.();
    };
    try {
      return await retryWhileUnavailable(work, { clock, signals: [closed, signal], onOutage });
    } finally {
      if (this.#outages.delete(work) && !closed.aborted) onChange?.();
    }
  }

  /** Runs `work` after the steps before it. Its `Step` is refused once it has returned. */
  step<T>(work: (step: Step) => Promise<T>): Promise<T> {
    return this.#steps.run(() => {
      let isHeld = true;
      const append: Step["append"] = (...args) => {
        if (isHeld) return this.#append(...args);
        throw new FarhandError("internal", `A step of chat ${this.id} wrote after it had ended.`);
      };
      return work({ append }).finally(() => (isHeld = false));
    });
  }

  async #append(
    entries: Entry[],
    { files, state: change, signal }: Appendix = {},
  ): Promise<ChatEvent[]> {
    const { leases, clock } = this.#options;
    const at = clock.now();
    let seq = this.#lastSeq;
    const all = entries.map(({ type, ...rest }) => {
      const place = isLive({ type }) ? {} : { seq: ++seq, at };
      return { type, chatId: this.id, ...place, ...rest } as StreamEvent;
    });
    const events = all.filter((event): event is ChatEvent => !isLive(event));
    if (events.length > 0 || change) {
      const state = { ...events.reduce(advance, this.#state), ...change };
      // A worker's snapshots do not outlive its process.
      if (state.boot !== this.#state.boot)
        state.owed = markLost(state.owed, "restarted", this.#lastSeq);
      const commit = {
        id: crypto.randomUUID(),
        epoch: this.epoch,
        events,
        files,
        meta: state,
        // If this source stops, the next must collect what is owed.
        active: isActive(state) || state.owed.length > 0,
      };
      await this.#patiently(() => leases.commit(this.id, commit), signal);
      this.#state = state;
      this.#lastSeq = seq;
    }
    for (const event of all) this.feed.publish(event);
    return events;
  }

  eventAt<T extends ChatEvent["type"]>(
    seq: number,
    type: T,
  ): Promise<Extract<ChatEvent, { type: T }>> {
    return this.#patiently(() => readEvent(this.#options.store, this.id, seq, type));
  }

  async *eventsFrom(seq: number): AsyncGenerator<ChatEvent> {
    for (let after = seq - 1; after < this.#lastSeq;) {
      const page = await this.#read(after, pageEvents);
      yield* page;
      after += page.length;
    }
  }

  readAttachment(attachment: Attachment): Promise<Uint8Array> {
    return this.readFile(attachmentPath(attachment), 0, attachment.size);
  }

  readFile(path: string, offset: number, length: number): Promise<Uint8Array> {
    return this.#patiently(() => this.#options.store.readFile(this.id, path, offset, length));
  }

  readFiles(signal: AbortSignal): AsyncIterable<FileChange> {
    const { store } = this.#options;
    return readStoredFiles(
      {
        listFiles: async (id) => {
          const entries = await this.#patiently(() => store.listFiles(id), signal);
          return entries.filter(({ path }) => !isSourcePath(path));
        },
        readFile: (...args) => this.#patiently(() => store.readFile(...args), signal),
      },
      this.id,
    );
  }

  async #read(after: number, limit: number, signal?: AbortSignal): Promise<ChatEvent[]> {
    const read = () => this.#options.store.readEvents(this.id, { after, limit });
    const page = await this.#patiently(read, signal);
    if (page.length > 0) return page;
    throw new FarhandError(
      "internal",
      `Chat ${this.id} is damaged: its log stops at event ${after}.`,
    );
  }

  #patiently<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.waitForStore(work, signal).catch((cause: unknown) => {
      throw hasCode(cause, "not_found")
        ? new FarhandError("fenced", `Chat ${this.id} was deleted.`, { cause })
        : cause;
    });
  }
}
