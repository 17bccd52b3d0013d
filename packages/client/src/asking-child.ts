import type { ChatSummary } from "@farhand/core";
import { ignoring } from "@farhand/core/support";
import type { ChatSnapshot, ChatView } from "./chat-view.ts";
import type { FarhandClient } from "./farhand-client.ts";
import type { Subscribable } from "./live-view.ts";

/**
 * A chat below `rootId` that needs an answer, for which its parent may well be waiting. The view
 * stays with one child for as long as that waits, and its snapshot is undefined while none does.
 */
export function watchAskingChild(
  client: FarhandClient,
  rootId: string,
): Subscribable<ChatSnapshot | undefined> {
  const waiting = client.watchChats({ status: "waiting" });
  const parents = new Map<string, string | null>();
  let child: { id: string; view: ChatView } | undefined;

  async function parentOf(id: string): Promise<string | null> {
    if (!parents.has(id)) {
      const chat = await client.getChat(id).catch(ignoring("not_found"));
      parents.set(id, chat?.parentId ?? null);
    }
    return parents.get(id) ?? null;
  }

  async function isBelow({ parentId, depth }: ChatSummary): Promise<boolean> {
    for (let id = parentId; id !== null; id = await parentOf(id)) {
      if (id === rootId) return true;
      if (--depth <= 0) break;
    }
    return false;
  }

  async function choose(): Promise<void> {
    const listed = waiting.snapshot();
    const below: string[] = [];
    for (const chat of listed.chats) if (await isBelow(chat)) below.push(chat.id);
    if (listed !== waiting.snapshot() || (child && below.includes(child.id))) return;
    const id = below.at(-1);
    child = id === undefined ? undefined : { id, view: client.watch(id) };
  }

  return {
    snapshot: () => child?.view.snapshot(),
    subscribe(listener) {
      let isSubscribed = true;
      let watched: typeof child;
      let unwatch: (() => void) | undefined;
      const watchChosen = () => {
        if (!isSubscribed || watched === child) return;
        unwatch?.();
        unwatch = (watched = child)?.view.subscribe(listener);
        listener();
      };
      // If choosing fails because the source has gone, the list is sent again once it is back.
      const unlist = waiting.subscribe(() => void choose().then(watchChosen, () => {}));
      return () => {
        isSubscribed = false;
        unlist();
        unwatch?.();
      };
    },
  };
}
