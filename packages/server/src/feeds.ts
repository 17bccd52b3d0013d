import { setMaxListeners } from "node:events";
import { systemClock, toErrorInfo } from "@farhand/core";
import type { Feed, FeedEvent, FeedMessage } from "@farhand/core/api";
import { sleep } from "@farhand/core/support";
import type { Source } from "@farhand/kit";

const workersEveryMs = 1000;

/**
 * The events of all the feeds as they come, each with its feed's place in the list. A feed is read
 * no faster than the result is, and one that fails leaves the others running.
 */
export function followFeeds(source: Source, feeds: Feed[], signal: AbortSignal) {
  setMaxListeners(0, signal);
  const { readable, writable } = new TransformStream<FeedMessage, FeedMessage>();
  const out = writable.getWriter();
  const copies = feeds.map(async (wanted, feed) => {
    try {
      for await (const event of follow(source, wanted, signal)) await out.write({ feed, event });
    } catch (error) {
      signal.throwIfAborted();
      await out.write({ feed, error: toErrorInfo(error) });
    }
  });
  Promise.all(copies)
    .then(
      () => out.close(),
      (error: unknown) => out.abort(error),
    )
    // Either fails only if the reader has left.
    .catch(() => {});
  return readable;
}

async function* follow(source: Source, feed: Feed, signal: AbortSignal): AsyncGenerator<FeedEvent> {
  const { chats } = source;
  switch (feed.kind) {
    case "chat": {
      const page = feed.after === undefined ? await chats.history(feed.id) : undefined;
      const after = page?.overview?.chat.lastSeq ?? feed.after;
      const events = await chats.follow(feed.id, { after, signal });
      yield page ? { type: "history", ...page } : { type: "resumed" };
      return yield* events;
    }
    case "chats": {
      const changes = await chats.followList(signal);
      const page = async () => ({ type: "chats", ...(await chats.list(feed)) }) as const;
      yield await page();
      for await (const change of changes)
        yield change.type === "list.stale" ? await page() : change;
      return;
    }
    case "workers":
      for (let last = ""; ; await sleep(systemClock, workersEveryMs, signal)) {
        const workers = await source.workers();
        if (last !== (last = JSON.stringify(workers))) yield { type: "workers", workers };
      }
    case "layout":
      for await (const layout of source.layout.watch(signal)) yield { type: "layout", layout };
      return signal.throwIfAborted();
    case "entities":
      for await (const entities of source.entities.watch(signal))
        yield { type: "entities", entities };
      return signal.throwIfAborted();
  }
}
