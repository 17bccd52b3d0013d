import {
  type Clock,
  type ErrorInfo,
  FarhandError,
  fromErrorInfo,
  toErrorInfo,
} from "@farhand/core";
import {
  type Feed,
  type FeedEvent,
  type FeedMessage,
  routeOf,
  sourceOperations,
} from "@farhand/core/api";
import { backoffMs, keepAliveMs, sleep } from "@farhand/core/support";
import type { Http } from "./http.ts";
import { takeSeat } from "./tab-seats.ts";

export interface Connection {
  /**
   * `polling`: other tabs hold the browser's connections, so this one catches up every two seconds.
   * `failed` is final: the token was refused, say, or the chat is gone.
   */
  state: "connecting" | "live" | "polling" | "reconnecting" | "failed";
  error?: ErrorInfo;
}

/** What a view gives the stream. */
export interface Follower {
  /** Asked anew for each connection, so that it can name its cursor. */
  feed(): Feed;
  take(event: FeedEvent): void;
  setConnection(connection: Connection): void;
  /** Called after the events that arrived together. */
  flush(): void;
}

const silenceMs = 2.5 * keepAliveMs;
const poll = { stayMs: 300, restMs: 2000 };
const finalCodes = new Set([
  "unauthorized",
  "forbidden",
  "not_found",
  "invalid_input",
  "version_mismatch",
]);

/** The one stream of a client's views. It runs while there is one, and reconnects by itself. */
export class LiveStream {
  readonly #http: Http;
  readonly #clock: Clock;
  readonly #followers = new Set<Follower>();
  #running?: AbortController;

  constructor(http: Http, clock: Clock) {
    this.#http = http;
    this.#clock = clock;
  }

  add(follower: Follower): void {
    this.#followers.add(follower);
    this.restart();
  }

  remove(follower: Follower): void {
    if (this.#followers.delete(follower)) this.restart();
  }

  /** Connects again at once, with the feeds as they are now. */
  restart(): void {
    this.#running?.abort();
    const { signal } = (this.#running = new AbortController());
    // Views that come and go in one render cost one connection.
    queueMicrotask(() => void this.#run(signal).catch(() => {}));
  }

  async #run(signal: AbortSignal): Promise<void> {
    for (let failures = 0, maySteal = true; this.#followers.size > 0; maySteal = false) {
      signal.throwIfAborted();
      const started = this.#clock.now();
      try {
        await takeSeat({ maySteal, signal }, (isLasting, until) => this.#read(isLasting, until));
        failures = 0;
        await sleep(this.#clock, poll.restMs, signal);
      } catch (error) {
        signal.throwIfAborted();
        for (const follower of this.#followers) this.#fail(follower, toErrorInfo(error));
        if (this.#followers.size === 0) return;
        if (this.#clock.now() - started > keepAliveMs) failures = 0;
        await sleep(this.#clock, backoffMs(failures++, 200, 3000), signal);
      }
    }
  }

  /** Returns when `until` aborts or, unless `isLasting`, soon after every feed has answered. */
  async #read(isLasting: boolean, until: AbortSignal): Promise<void> {
    const followers = [...this.#followers];
    const unheard = new Set(followers);
    const end = new AbortController();
    const signal = AbortSignal.any([until, end.signal]);
    const silent = new FarhandError("link_down", "The source has stopped answering.");
    const expectMore = () => this.#clock.after(silenceMs, () => end.abort(silent));
    let cancel = expectMore();
    try {
      const body = JSON.stringify({ feeds: followers.map((follower) => follower.feed()) });
      const { method, path } = routeOf(sourceOperations.followFeeds);
      const init = { method, body, signal };
      for await (const batch of await this.#http.batches<FeedMessage>(path, init)) {
        cancel();
        cancel = expectMore();
        for (const message of batch) {
          const follower = followers[message.feed];
          if (!follower || signal.aborted) continue;
          const isFirst = unheard.delete(follower);
          if (isFirst && !isLasting && unheard.size === 0)
            this.#clock.after(poll.stayMs, () => end.abort());
          if ("event" in message) {
            if (isFirst) follower.setConnection({ state: isLasting ? "live" : "polling" });
            follower.take(message.event);
          } else if (finalCodes.has(message.error.code)) this.#fail(follower, message.error);
          else throw fromErrorInfo(message.error);
        }
        for (const follower of followers) follower.flush();
        if (this.#followers.size === 0) end.abort();
      }
    } catch (error) {
      if (signal.reason === silent) throw silent;
      if (!signal.aborted) throw error;
    } finally {
      cancel();
      end.abort();
    }
  }

  #fail(follower: Follower, error: ErrorInfo): void {
    const isFinal = finalCodes.has(error.code);
    if (isFinal) this.#followers.delete(follower);
    follower.setConnection({ state: isFinal ? "failed" : "reconnecting", error });
    follower.flush();
  }
}
