import { type EventOf, FarhandError, type StreamEvent } from "@farhand/core";
import type { ChatFeed } from "../log/feed.ts";

/** A prompt that has been stored. It runs whether or not anybody reads it. */
export class Turn implements AsyncIterable<StreamEvent> {
  readonly id: string;
  /** The number of its first event. */
  readonly seq: number;
  readonly #feed: ChatFeed;

  constructor(id: string, seq: number, feed: ChatFeed) {
    this.id = id;
    this.seq = seq;
    this.#feed = feed;
  }

  /** The turn's events, from its first to `turn.ended`. */
  async *events(signal?: AbortSignal): AsyncGenerator<StreamEvent> {
    for await (const event of this.#feed.read(this.seq - 1, signal)) {
      if (event.turnId !== this.id) continue;
      yield event;
      if (event.type === "turn.ended") return;
    }
  }

  /** Resolves however the turn ends, so look at `status`. Rejects if the chat closes first. */
  async ended(signal?: AbortSignal): Promise<EventOf<"turn.ended">> {
    for await (const event of this.events(signal)) if (event.type === "turn.ended") return event;
    throw new FarhandError("internal", "A turn's events stopped before its end.");
  }

  [Symbol.asyncIterator](): AsyncIterator<StreamEvent> {
    return this.events();
  }
}
