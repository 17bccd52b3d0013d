import type { Store } from "@farhand/core";
import { type ChatRecord, eventsAfter } from "@farhand/core/store";
import { advance, type ChatState, noSuchChat, stateOf } from "./state.ts";

/** A chat as the store has it now. Reading one takes no lease. */
export interface StoredChat {
  record: ChatRecord;
  state: ChatState;
}

export async function readChat(
  store: Pick<Store, "getChat" | "readEvents">,
  id: string,
): Promise<StoredChat> {
  const record = await store.getChat(id);
  const state = stateOf(record);
  if (!record || !state) throw noSuchChat(id);
  if (state.damage === undefined) return { record, state };

  // The log still has the transcript, so the chat can be read, exported and removed.
  let folded: ChatState = { ...state, title: "", lastStatus: "new" };
  for await (const event of eventsAfter(store, id, 0)) folded = advance(folded, event);
  return { record, state: folded };
}

/** The chats that have a turn running, waiting or queued, or a checkpoint to collect. */
export async function* activeChats(store: Store): AsyncGenerator<StoredChat> {
  let cursor: string | undefined;
  do {
    const page = await store.listChats({ limit: 100, active: true, cursor });
    for (const record of page.chats) {
      const state = stateOf(record);
      if (state) yield { record, state };
    }
    cursor = page.next;
  } while (cursor);
}

/** The active descendants of a chat, and those that lead to them. */
export async function activeBelow(store: Store, id: string): Promise<Set<string>> {
  const found = new Set<string>();
  for await (const { record, state } of activeChats(store)) {
    const line = [record.id];
    let parentId = state.parent?.id;
    // An import can name any parent, so the line may be a loop.
    while (parentId !== undefined && parentId !== id && !line.includes(parentId)) {
      line.push(parentId);
      parentId = stateOf(await store.getChat(parentId))?.parent?.id;
    }
    if (parentId === id) for (const one of line) found.add(one);
  }
  return found;
}
