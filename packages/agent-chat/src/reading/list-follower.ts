import { setMaxListeners } from "node:events";
import type { ChatSummary, Clock } from "@farhand/core";
import type { ListEvent } from "@farhand/core/api";
import { retryWhileUnavailable } from "@farhand/core/store";
import { sleep, Wakeup } from "@farhand/core/support";
import type { AgentChat } from "../agent-chat.ts";
import type { ChatChanges } from "./store-changes.ts";
import type { OpenChats } from "../ownership/open-chats.ts";

export interface ListSources {
  changes: ChatChanges;
  open: OpenChats;
  clock: Clock;
  /** Null for a chat that is gone, and undefined for one that is not whole yet. */
  summaryOf: (id: string) => Promise<ChatSummary | null | undefined>;
}

/** A reader that is behind on more chats than this is told to list them again. */
const maxChanged = 1000;
/** A busy chat commits many times a second, and a list has no use for each. */
const restMs = 50;

/** Resolves once it is listening, which it does until `until` aborts or the reader leaves. */
export async function followList(
  { changes, open, clock, summaryOf }: ListSources,
  until: AbortSignal,
): Promise<AsyncIterable<ListEvent>> {
  const left = new AbortController();
  const signal = AbortSignal.any([until, left.signal]);
  setMaxListeners(0, signal);
  const wakeup = new Wakeup();
  const changed = new Set<string>();
  let isStale = false;

  function mark(id: string | undefined): void {
    if (id === undefined || changed.add(id).size > maxChanged) {
      isStale = true;
      changed.clear();
    }
    wakeup.wake();
  }

  /** What a turn waits for is never stored. */
  async function watchWaits(chat: AgentChat | undefined): Promise<void> {
    if (!chat) return;
    try {
      for await (const { type } of chat.events({ after: Infinity, signal })) {
        if (type === "turn.waiting" || type === "turn.resumed") mark(chat.id);
      }
    } catch {
      if (chat.waiting) mark(chat.id);
    }
  }

  const listening = await changes.listen(undefined, (change) => {
    if (change.kind === "opened") void watchWaits(open.get(change.id));
    else if (change.kind !== "lease") mark("id" in change ? change.id : undefined);
  });
  if (signal.aborted) listening[Symbol.dispose]();
  signal.addEventListener("abort", () => listening[Symbol.dispose]());
  for (const chat of open.all()) void watchWaits(chat);

  return (async function* (): AsyncGenerator<ListEvent> {
    try {
      while (true) {
        while (!isStale && changed.size === 0) await wakeup.wait(signal);
        if (isStale) {
          isStale = false;
          yield { type: "list.stale" };
        }
        for (const id of Array.from(changed)) {
          changed.delete(id);
          const chat = await retryWhileUnavailable(() => summaryOf(id), {
            clock,
            signals: [signal],
          });
          if (chat) yield { type: "chat.changed", chat };
          else if (chat === null) yield { type: "chat.deleted", id };
        }
        await sleep(clock, restMs, signal);
      }
    } finally {
      left.abort();
    }
  })();
}
