import {
  type ChatEvent,
  type EventOf,
  isLive,
  type LiveEvent,
  type StreamEvent,
} from "@farhand/core";
import { unseenText } from "@farhand/core/chat";
import { Wakeup } from "@farhand/core/support";

/** A reader that falls further behind than this reads from the store until it has caught up. */
const backlog = { events: 2000, characters: 4 * 1024 * 1024 };

interface Reader {
  events: StreamEvent[];
  characters: number;
}

/** Hands a chat's events to any number of readers. None of them can hold the chat up. */
export class ChatFeed {
  readonly #readPage: (after: number, signal?: AbortSignal) => Promise<ChatEvent[]>;
  readonly #observe: (event: StreamEvent) => void;
  readonly #readers = new Set<Reader>();
  readonly #changed = new Wakeup();
  /** Each message that is still streaming, as one delta. */
  readonly #streaming = new Map<string, EventOf<"message.delta">>();
  /** What each running call has printed, as one event. */
  readonly #outputs = new Map<string, EventOf<"tool.output">>();
  #waiting?: EventOf<"turn.waiting">;
  #lastSeq: number;
  #closed?: { reason: unknown };

  constructor(
    lastSeq: number,
    readPage: (after: number, signal?: AbortSignal) => Promise<ChatEvent[]>,
    observe: (event: StreamEvent) => void = () => {},
  ) {
    this.#observe = observe;
    this.#lastSeq = lastSeq;
    this.#readPage = readPage;
  }

  get streaming(): EventOf<"message.delta">[] {
    return [...this.#streaming.values()];
  }

  get waiting(): EventOf<"turn.waiting"> | undefined {
    return this.#waiting;
  }

  publish(event: StreamEvent): void {
    if (event.type === "tool.output") {
      const sofar = this.#outputs.get(event.callId)?.text ?? "";
      const isRepeat = event.whole && event.text.startsWith(sofar);
      const { whole: _, ...more } = {
        ...event,
        text: event.text.slice(isRepeat ? sofar.length : 0),
      };
      if (!more.text) return;
      this.#outputs.set(event.callId, { ...more, text: sofar + more.text, whole: true });
      event = event.whole && sofar === "" ? event : more;
    } else if (isLive(event)) {
      if (!this.#follow(event)) return;
    } else {
      this.#lastSeq = event.seq;
      if (event.type === "message.completed") this.#streaming.delete(event.messageId);
      if (event.type === "tool.ended") this.#outputs.delete(event.callId);
      if (endsOpenTurn(event)) {
        this.#streaming.clear();
        this.#outputs.clear();
        this.#waiting = undefined;
      }
    }
    this.#observe(event);
    for (const reader of this.#readers) {
      reader.events.push(event);
      reader.characters +=
        "text" in event ? (event.text?.length ?? 0) : "output" in event ? event.output.length : 0;
      if (reader.events.length > backlog.events || reader.characters > backlog.characters) {
        this.#readers.delete(reader);
      }
    }
    this.#changed.wake();
  }

  /** Readers get what is left, and then `reason` is thrown. */
  close(reason: unknown): void {
    this.#closed ??= { reason };
    this.#changed.wake();
  }

  /** Each stored event after `after`, once, and the live ones too. Deltas never overlap. */
  async *read(after: number, signal?: AbortSignal): AsyncGenerator<StreamEvent> {
    const seen = new Map<string, EventOf<"message.delta">>();
    const printed = new Map<string, number>();
    for await (const event of this.#readWithRepeats(after, signal, seen)) {
      if (event.type === "tool.output") {
        const length = printed.get(event.callId) ?? 0;
        const { whole, ...more } = event;
        if (whole) more.text = more.text.slice(length);
        printed.set(event.callId, length + more.text.length);
        if (more.text) yield length === 0 ? event : more;
        continue;
      }
      if (event.type === "tool.ended") printed.delete(event.callId);
      if (event.type === "message.delta") {
        const last = seen.get(event.messageId);
        const offset = last ? last.offset + last.text.length : 0;
        const delta = { ...event, offset, text: unseenText(event, offset) };
        seen.set(event.messageId, delta);
        if (delta.text) yield delta;
        continue;
      }
      if ("messageId" in event) seen.delete(event.messageId);
      if (endsOpenTurn(event)) seen.clear();
      yield event;
    }
  }

  async *#readWithRepeats(
    after: number,
    signal: AbortSignal | undefined,
    seen: ReadonlyMap<string, EventOf<"message.delta">>,
  ): AsyncGenerator<StreamEvent> {
    let wait: EventOf<"turn.waiting"> | undefined;
    while (true) {
      while (after < this.#lastSeq) {
        const published = this.#lastSeq;
        for (const event of await this.#readPage(after, signal)) {
          if (event.seq > published) break;
          after = event.seq;
          if (endsOpenTurn(event)) wait = undefined;
          yield event;
        }
      }
      const discarded = [...seen.values()]
        .filter(({ messageId }) => !this.#streaming.has(messageId))
        .map(({ chatId, turnId, messageId }): LiveEvent => ({
          type: "message.discarded",
          chatId,
          turnId,
          messageId,
        }));
      const present: StreamEvent[] = [...discarded, ...this.streaming, ...this.#outputs.values()];
      if (this.#waiting) present.push(this.#waiting);
      else if (wait)
        present.push({ type: "turn.resumed", chatId: wait.chatId, turnId: wait.turnId });
      const reader: Reader = { events: present, characters: 0 };
      this.#readers.add(reader);
      try {
        while (this.#readers.has(reader) || reader.events.length > 0) {
          signal?.throwIfAborted();
          if (reader.events.length === 0) {
            if (this.#closed) throw this.#closed.reason;
            await this.#changed.wait(signal);
          }
          reader.characters = 0;
          for (const event of reader.events.splice(0)) {
            if (!isLive(event) && event.seq <= after) continue;
            if (!isLive(event)) after = event.seq;
            if (event.type === "turn.waiting") wait = event;
            if (event.type === "turn.resumed" || endsOpenTurn(event)) wait = undefined;
            yield event;
          }
        }
      } finally {
        this.#readers.delete(reader);
      }
    }
  }

  /** Keeps what a reader who arrives later will need. False if the event says nothing new. */
  #follow(event: Exclude<LiveEvent, { type: "tool.output" }>): boolean {
    switch (event.type) {
      case "message.delta": {
        const sofar = this.#streaming.get(event.messageId)?.text ?? "";
        // Text is missing its start after a restart of the source. It comes whole when it ends.
        const text = unseenText(event, sofar.length);
        if (text) this.#streaming.set(event.messageId, { ...event, offset: 0, text: sofar + text });
        return text !== "";
      }
      case "message.discarded":
        return this.#streaming.delete(event.messageId);
      case "turn.waiting":
      case "turn.resumed": {
        const before = this.#waiting;
        this.#waiting = event.type === "turn.waiting" ? event : undefined;
        return before?.detail !== this.#waiting?.detail;
      }
    }
  }
}

function endsOpenTurn(event: StreamEvent): boolean {
  return event.type === "turn.ended" && !event.unstarted;
}
