import type { FarhandClient } from "@farhand/client";
import { backoffMs, hasCode, sleep, type StreamEvent, systemClock } from "@farhand/core";

export const sourceAwayNotice =
  "Waiting for `farhand serve` to come back. A turn on a worker goes on.";

const pause = (failures: number, signal: AbortSignal) =>
  sleep(systemClock, backoffMs(failures, 100, 2000), signal);

/** Repeats a command until the source is back. It must be one that is harmless to send twice. */
export async function retrying<T>(command: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (let failures = 0; ; await pause(failures++, signal)) {
    try {
      signal.throwIfAborted();
      return await command();
    } catch (error) {
      if (!hasCode(error, "link_down", "closed")) throw error;
    }
  }
}

/**
 * A chat's events, across restarts of its source. It ends only by throwing. Unlike the client's
 * live view, it keeps nothing and reads no faster than its caller does. `opened` is a stream of
 * the events after `after` that the caller has begun.
 */
export async function* followAlways(
  client: FarhandClient,
  id: string,
  signal: AbortSignal,
  { after = 0, opened }: { after?: number; opened?: AsyncIterable<StreamEvent> } = {},
): AsyncGenerator<StreamEvent | { type: "source.lost" } | { type: "source.found" }> {
  for (let failures = 0; ; await pause(failures++, signal)) {
    try {
      const events = opened ?? (await client.follow(id, after, signal));
      opened = undefined;
      if (failures > 0) yield { type: "source.found" };
      failures = 0;
      for await (const event of events) {
        if ("seq" in event) after = event.seq;
        yield event;
      }
    } catch (error) {
      signal.throwIfAborted();
      if (!hasCode(error, "link_down", "closed", "store_unavailable", "fenced")) throw error;
    }
    if (failures === 0) yield { type: "source.lost" };
  }
}
