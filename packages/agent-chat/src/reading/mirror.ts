import {
  type ChatEvent,
  type Clock,
  hasCode,
  isLive,
  type Store,
  type StreamEvent,
} from "@farhand/core";
import { type ChatRecord, retryWhileUnavailable } from "@farhand/core/store";
import { sleep, Wakeup } from "@farhand/core/support";
import type { AgentChat } from "../agent-chat.ts";
import { ChatFeed } from "../log/feed.ts";
import { noSuchChat } from "../log/state.ts";
import type { OtherSources, Owner } from "../ownership/other-sources.ts";

export interface MirrorOptions {
  store: Store;
  clock: Clock;
  /** The chat, if this source has it open. */
  opened: (id: string) => AgentChat | undefined;
  ownerOf: (record: ChatRecord) => Owner | undefined;
  others: OtherSources | undefined;
}

/** A stream from the chat's owner, which alone has its live events. */
interface Relay {
  /** The open chat, or the epoch of the source that has it open. */
  from: AgentChat | number;
  ended: AbortController;
  /** The turns, messages and calls whose end came from the store before it came from here. */
  overtaken: Set<string>;
}

const pageEvents = 500;
const redialMs = 500;

/**
 * One chat as it happens, for readers who need not own it. A stored event comes from the store or
 * from the owner, whichever is first, and counts only if it is the next in the log. So nothing
 * rests on the owner, and a change of owner leaves no gap and no repeat.
 */
export class ChatMirror {
  readonly feed: ChatFeed;
  readonly #options: MirrorOptions;
  readonly #id: string;
  readonly #createdAt: number;
  readonly #closed = new AbortController();
  readonly #wakeup = new Wakeup();
  #isStale = true;
  #lastSeq: number;
  #relay?: Relay;

  constructor({ id, createdAt, lastSeq }: ChatRecord, options: MirrorOptions) {
    this.#options = options;
    this.#id = id;
    this.#createdAt = createdAt;
    this.#lastSeq = lastSeq;
    this.feed = new ChatFeed(lastSeq, (after, signal) => this.#readPage(after, signal));
    this.#keepUp().catch((error: unknown) => this.close(error));
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Call it whenever the chat or its owner may have changed. */
  refresh(): void {
    this.#isStale = true;
    this.#wakeup.wake();
  }

  /** Readers get what is left, and then `reason` is thrown. */
  close(reason: unknown): void {
    this.#closed.abort(reason);
    this.#relay?.ended.abort(reason);
    this.feed.close(reason);
  }

  async #keepUp(): Promise<never> {
    const { store, opened, ownerOf, others } = this.#options;
    while (true) {
      while (!this.#isStale) await this.#wakeup.wait(this.closed);
      this.closed.throwIfAborted();
      this.#isStale = false;
      const chat = opened(this.#id);
      if (chat && !chat.closed.aborted) {
        this.#relayFrom(chat, (after, signal) => chat.events({ after, signal }));
        continue;
      }
      const record = await this.#patiently(() => store.getChat(this.#id));
      if (record?.createdAt !== this.#createdAt) throw noSuchChat(this.#id);
      while (this.#lastSeq < record.lastSeq) {
        for (const event of await this.#readPage(this.#lastSeq)) {
          const ended = this.#accept(event) && endedBy(event);
          if (ended) this.#relay?.overtaken.add(ended);
        }
      }
      const owner = ownerOf(record);
      if (others && owner?.address && !owner.here) {
        this.#relayFrom(owner.epoch, (...rest) => others.follow(this.#id, owner, ...rest));
      } else if (typeof this.#relay?.from === "number") this.#endRelay();
    }
  }

  #relayFrom(
    from: Relay["from"],
    open: (after: number, signal: AbortSignal) => AsyncIterable<StreamEvent>,
  ): void {
    if (this.#relay?.from === from || this.closed.aborted) return;
    this.#endRelay();
    const relay: Relay = { from, ended: new AbortController(), overtaken: new Set() };
    this.#relay = relay;
    const { signal } = relay.ended;
    void this.#pump(relay, open(this.#lastSeq, signal))
      .catch((error: unknown) => {
        if (signal.aborted || typeof from === "number") return;
        if (!hasCode(error, "closed", "fenced", "conflict", "store_unavailable")) this.close(error);
      })
      .then(async () => {
        if (typeof from === "number") await sleep(this.#options.clock, redialMs, signal);
        signal.throwIfAborted();
        this.#endRelay();
        this.refresh();
      })
      .catch(() => {});
  }

  async #pump({ ended, overtaken }: Relay, events: AsyncIterable<StreamEvent>): Promise<void> {
    for await (const event of events) {
      ended.signal.throwIfAborted();
      if (isLive(event)) {
        const isOver = [event.turnId, partOf(event)].some((id) => id && overtaken.has(id));
        if (!isOver) this.feed.publish(event);
      } else {
        this.#accept(event);
        if (event.seq === this.#lastSeq) overtaken.clear();
      }
    }
  }

  #endRelay(): void {
    this.#relay?.ended.abort();
    this.#relay = undefined;
    // Only an owner knows what a turn waits for, and the next will say.
    const { chatId, turnId } = this.feed.waiting ?? {};
    if (chatId && turnId) this.feed.publish({ type: "turn.resumed", chatId, turnId });
  }

  #accept(event: ChatEvent): boolean {
    if (event.seq !== this.#lastSeq + 1) return false;
    if (event.type === "message.completed") {
      // Whoever got the start of a message as deltas gets its end that way too.
      const sofar = this.feed.streaming.find(({ messageId }) => messageId === event.messageId);
      if (sofar && event.text.startsWith(sofar.text))
        this.feed.publish({ ...sofar, text: event.text });
    }
    this.#lastSeq = event.seq;
    this.feed.publish(event);
    return true;
  }

  async #readPage(after: number, signal?: AbortSignal): Promise<ChatEvent[]> {
    const read = () => this.#options.store.readEvents(this.#id, { after, limit: pageEvents });
    const page = await this.#patiently(read, signal);
    if (page.length === 0) throw noSuchChat(this.#id);
    return page;
  }

  #patiently<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return retryWhileUnavailable(work, {
      clock: this.#options.clock,
      signals: [this.closed, signal],
    });
  }
}

/** The message or the call that an event belongs to. */
function partOf(event: StreamEvent): string | undefined {
  return "messageId" in event ? event.messageId : "callId" in event ? event.callId : undefined;
}

function endedBy(event: ChatEvent): string | undefined {
  if (event.type === "turn.ended") return event.turnId;
  return ["message.completed", "tool.ended"].includes(event.type) ? partOf(event) : undefined;
}
