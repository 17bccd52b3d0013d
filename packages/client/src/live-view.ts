import type { Feed, FeedEvent } from "@farhand/core/api";
import type { Connection, Follower, LiveStream } from "./live-stream.ts";

/** A value that changes. It fits `useSyncExternalStore`. */
export interface Subscribable<T> {
  /** Returns the function that unsubscribes. */
  subscribe: (listener: () => void) => () => void;
  /** The same object until something changes. Nothing in it is ever changed in place. */
  snapshot: () => T;
}

/** Something that keeps itself current while it has a subscriber. */
export type Live<T> = Subscribable<Snapshot<T>>;

/** Until it is `loaded`, the rest is empty. */
export type Snapshot<T> = T & { connection: Connection; loaded: boolean };

export interface Model<T> {
  feeds: (() => Feed)[];
  /** False if the event changed nothing. */
  take(event: FeedEvent): boolean;
  read(): T;
}

const worstFirst = ["failed", "reconnecting", "connecting", "polling", "live"];

/** Call `changed` after changing the model other than by an event. */
export function liveView<T>(
  stream: LiveStream,
  model: Model<T>,
): Live<T> & { changed: () => void } {
  const listeners = new Set<{ listener: () => void }>();
  let snapshot: Snapshot<T> | undefined;
  let isUntold = false;

  function invalidate(): void {
    snapshot = undefined;
    isUntold = true;
  }

  function flush(): void {
    if (!isUntold) return;
    isUntold = false;
    // A listener that throws is the program's fault, and must not pass for a broken connection.
    for (const entry of listeners) queueMicrotask(() => listeners.has(entry) && entry.listener());
  }

  const followers = model.feeds.map((feed) => {
    const follower: Follower & { connection: Connection; loaded: boolean } = {
      connection: { state: "connecting" },
      loaded: false,
      feed,
      flush,
      take(event) {
        if (model.take(event) || !follower.loaded) invalidate();
        follower.loaded = true;
      },
      setConnection(connection) {
        if (JSON.stringify(connection) === JSON.stringify(follower.connection)) return;
        follower.connection = connection;
        invalidate();
      },
    };
    return follower;
  });

  return {
    subscribe(listener) {
      const entry = { listener };
      if (listeners.add(entry).size === 1) for (const follower of followers) stream.add(follower);
      return () => {
        if (!listeners.delete(entry) || listeners.size > 0) return;
        for (const follower of followers) {
          stream.remove(follower);
          follower.setConnection({ state: "connecting" });
        }
      };
    },
    snapshot: () =>
      (snapshot ??= {
        ...model.read(),
        loaded: followers.every(({ loaded }) => loaded),
        connection: followers
          .map(({ connection }) => connection)
          .reduce((a, b) => (worstFirst.indexOf(b.state) < worstFirst.indexOf(a.state) ? b : a)),
      }),
    changed() {
      invalidate();
      flush();
    },
  };
}
