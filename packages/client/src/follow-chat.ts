import { type ChatDetail, type Clock, hasCode, type StreamEvent, systemClock } from "@farhand/core";
import { type Ask, openAsks } from "@farhand/core/chat";
import { Serial, sleep } from "@farhand/core/support";
import { watchAskingChild } from "./asking-child.ts";
import type { ChatSecrets } from "./chat-secrets.ts";
import type { FarhandClient } from "./farhand-client.ts";
import { resend } from "./resend.ts";

export interface FollowOptions {
  /** Default: just before the running turn, or with none the chat's last event. */
  after?: number;
  signal?: AbortSignal;
  /**
   * Gets each open approval and question of the chat and of the chats below it, one at a time.
   * `withdrawn` aborts once the ask needs no answer. A rejection before that ends the following.
   */
  onAsk?: (ask: Ask, withdrawn: AbortSignal) => Promise<unknown>;
  /** Given again to a source that has been restarted, when it asks for them. */
  secrets?: ChatSecrets;
  clock?: Clock;
}

export type FollowedEvent = StreamEvent | { type: "source.lost" } | { type: "source.found" };

const codes = ["link_down", "closed", "store_unavailable", "fenced"] as const;
/** Between a stream that broke and the next, which may open and break again at once. */
const pauseMs = 100;

/**
 * A chat's events, across cuts and restarts of its source. Unlike a live view, it keeps none and
 * reads no faster than its caller. It resolves once it is listening, and ends only by throwing.
 */
export async function followChat(
  client: FarhandClient,
  { id, turn, lastSeq }: ChatDetail,
  {
    after = turn ? turn.seq - 1 : lastSeq,
    onAsk,
    secrets,
    clock = systemClock,
    ...options
  }: FollowOptions = {},
): Promise<AsyncIterable<FollowedEvent>> {
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, options.signal ?? ended.signal]);
  const listen = () => client.follow(id, after, signal);
  const child = watchAskingChild(client, id);
  let unwatchChild: (() => void) | undefined;
  let own: readonly Ask[] = [];
  let hasCalls = false;

  const handed = new Map<Ask, AbortController>();
  const inTurn = new Serial();
  function handOn(): void {
    const open = signal.aborted ? [] : [...own, ...(child.snapshot()?.asks ?? [])];
    for (const [ask, withdrawal] of handed)
      if (!open.includes(ask) && handed.delete(ask)) withdrawal.abort();
    for (const ask of open) {
      if (handed.has(ask)) continue;
      const withdrawal = new AbortController();
      handed.set(ask, withdrawal);
      inTurn
        .run(() => withdrawal.signal.aborted || onAsk?.(ask, withdrawal.signal))
        .catch((error: unknown) => withdrawal.signal.aborted || ended.abort(error));
    }
  }
  signal.addEventListener("abort", () => {
    unwatchChild?.();
    handOn();
  });

  function take(event: StreamEvent): void {
    own = openAsks(own, event);
    hasCalls ||= event.type === "tool.started";
    // Until the events have caught up with the chat, a later one may close any ask.
    if (!onAsk || signal.aborted || ("seq" in event && event.seq < lastSeq)) return;
    // A turn with no calls waits for no child, and is spared the second stream.
    if (hasCalls) unwatchChild ??= child.subscribe(handOn);
    handOn();
  }

  async function* untilLost(events: AsyncIterable<StreamEvent>): AsyncGenerator<StreamEvent> {
    secrets?.reconnected();
    try {
      for await (const event of events) {
        if ("seq" in event) after = event.seq;
        if (event.type === "turn.waiting" && event.reason === "secret") await secrets?.giveOnce();
        yield event;
        take(event);
      }
    } catch (error) {
      signal.throwIfAborted();
      if (!hasCode(error, ...codes)) throw error;
    }
  }

  let events = await listen();
  return (async function* () {
    try {
      while (true) {
        yield* untilLost(events);
        yield { type: "source.lost" };
        await sleep(clock, pauseMs, signal);
        events = await resend(listen, { signal, codes, clock });
        yield { type: "source.found" };
      }
    } finally {
      ended.abort();
    }
  })();
}
