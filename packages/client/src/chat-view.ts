import type { Clock } from "@farhand/core";
import type { FeedEvent, HistoryPage } from "@farhand/core/api";
import { ChatFold, type ChatState } from "./chat-fold.ts";
import type { LiveStream } from "./live-stream.ts";
import { type Live, liveView, type Snapshot } from "./live-view.ts";

export type ChatSnapshot = Snapshot<ChatState>;

export interface ChatView extends Live<ChatState> {
  /** Puts the page before in front of `nodes`, if there is one. */
  loadEarlier: () => Promise<void>;
}

/** After a reconnection the source repeats which messages are streaming, and any wait. It takes less than this. */
const confirmMs = 250;

export function watchChat(
  id: string,
  stream: LiveStream,
  clock: Clock,
  readBefore: (before: number) => Promise<HistoryPage>,
): ChatView {
  const fold = new ChatFold();
  const address = { chatId: id, turnId: "" };
  /** Live state from before a reconnection. It stays on show for a moment, so that nothing flickers. */
  let unconfirmed = { messages: new Set<string>(), wait: false };
  let cancelDrop = () => {};
  let loading: Promise<void> | undefined;

  function discard(messageId: string): void {
    if (unconfirmed.messages.delete(messageId))
      fold.apply({ type: "message.discarded", ...address, messageId });
  }

  function awaitConfirmation(): void {
    unconfirmed = { messages: new Set(fold.streaming), wait: fold.read().waiting !== undefined };
    cancelDrop();
    if (unconfirmed.messages.size === 0 && !unconfirmed.wait) return;
    cancelDrop = clock.after(confirmMs, () => {
      for (const messageId of unconfirmed.messages) discard(messageId);
      if (unconfirmed.wait) fold.apply({ type: "turn.resumed", ...address });
      changed();
    });
  }

  function take(event: FeedEvent): boolean {
    if (event.type === "history") fold.load(event);
    else if (event.type === "resumed") awaitConfirmation();
    else if ("chatId" in event) {
      // A stream's first delta of a message holds all of it.
      if (event.type === "message.delta") discard(event.messageId);
      if (event.type === "turn.waiting") unconfirmed.wait = false;
      fold.apply(event);
    }
    return event.type !== "resumed";
  }

  const { changed, ...live } = liveView(stream, {
    feeds: [() => ({ kind: "chat", id, after: fold.lastSeq || undefined })],
    take,
    read: () => fold.read(),
  });

  async function load(): Promise<void> {
    if (fold.before === undefined) return;
    fold.prepend(await readBefore(fold.before));
    changed();
  }

  return { ...live, loadEarlier: () => (loading ??= load().finally(() => (loading = undefined))) };
}
