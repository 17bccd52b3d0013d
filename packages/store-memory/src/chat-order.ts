import {
  type ChatPosition,
  type ChatScan,
  compareText,
  type StoredChat,
} from "@farhand/core/store";

function compare(a: ChatPosition, b: ChatPosition): number {
  return a.updatedAt - b.updatedAt || compareText(a.id, b.id);
}

/** How many of `chats` are older than `position`. */
function rank(chats: readonly ChatPosition[], position: ChatPosition): number {
  let low = 0;
  let high = chats.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const chat = chats[middle];
    if (chat && compare(chat, position) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Chats by age, so that a page costs its own length. Remove a chat while changing it. */
export class ChatOrder {
  // Oldest first, because the chats that change are mostly the newest.
  readonly #active: StoredChat[] = [];
  readonly #inactive: StoredChat[] = [];

  add(chat: StoredChat): void {
    const chats = this.#listOf(chat.active);
    chats.splice(rank(chats, chat), 0, chat);
  }

  remove(chat: StoredChat): void {
    const chats = this.#listOf(chat.active);
    chats.splice(rank(chats, chat), 1);
  }

  scan({ after, active, count }: ChatScan): StoredChat[] {
    return (active === undefined ? [this.#active, this.#inactive] : [this.#listOf(active)])
      .flatMap((chats) => {
        const end = rank(chats, after);
        return chats.slice(Math.max(0, end - count), end);
      })
      .sort((a, b) => compare(b, a))
      .slice(0, count);
  }

  #listOf(active: boolean): StoredChat[] {
    return active ? this.#active : this.#inactive;
  }
}
