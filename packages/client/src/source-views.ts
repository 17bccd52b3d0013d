import {
  type ChatFilter,
  type ChatSummary,
  maxListedChats,
  type WorkerStatus,
} from "@farhand/core";
import {
  type Entity,
  type FeedEvent,
  latestFirst,
  type LayoutState,
  matchesChat,
} from "@farhand/core/api";
import type { LiveStream } from "./live-stream.ts";
import { type Live, liveView } from "./live-view.ts";

export interface ChatListView extends Live<{ chats: readonly ChatSummary[]; hasMore: boolean }> {
  /** Makes room for more chats, which then arrive as any change does. */
  loadMore: () => void;
}
export type WorkersView = Live<{ workers: readonly WorkerStatus[] }>;
export type WorkspaceView = Live<{ layout: LayoutState; entities: readonly Entity[] }>;

const pageChats = 100;

export function watchChats(stream: LiveStream, given: ChatFilter): ChatListView {
  const filter = { search: given.search?.slice(0, 200), status: given.status };
  let limit = pageChats;
  let chats: readonly ChatSummary[] = [];
  let hasMore = false;

  function put(id: string, chat?: ChatSummary): boolean {
    const others = chats.filter((other) => other.id !== id);
    const last = chats.at(-1);
    const isBeyond = chat && hasMore && last && last.id !== id && latestFirst(last, chat) < 0;
    if (chat && !isBeyond && matchesChat(chat, filter)) others.push(chat);
    else if (others.length === chats.length) return false;
    hasMore ||= others.length > limit;
    chats = others.sort(latestFirst).slice(0, limit);
    return true;
  }

  function take(event: FeedEvent): boolean {
    if (event.type === "chat.changed") return put(event.chat.id, event.chat);
    if (event.type === "chat.deleted") return put(event.id);
    if (event.type !== "chats") return false;
    chats = event.chats;
    hasMore = event.next !== undefined;
    return true;
  }

  const { subscribe, snapshot } = liveView(stream, {
    feeds: [() => ({ kind: "chats", ...filter, limit })],
    take,
    read: () => ({ chats, hasMore }),
  });
  return {
    subscribe,
    snapshot,
    loadMore() {
      if (!hasMore || limit === maxListedChats) return;
      limit = Math.min(maxListedChats, Math.max(limit, chats.length * 2));
      stream.restart();
    },
  };
}

/** The feeds whose every event holds the whole value, under the feed's own name. */
type ValueFeed = "workers" | "layout" | "entities";

export function watchValues<T extends Partial<Record<ValueFeed, unknown>>>(
  stream: LiveStream,
  values: T,
): Live<T> {
  const kinds = Object.keys(values) as ValueFeed[];
  return liveView(stream, {
    feeds: kinds.map((kind) => () => ({ kind })),
    take(event) {
      Object.assign(values, { [event.type]: Reflect.get(event, event.type) });
      return true;
    },
    read: () => values,
  });
}
