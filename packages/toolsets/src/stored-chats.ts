import type { AgentChat, Chats } from "@farhand/agent-chat";
import {
  type ChatDetail,
  type ChatEvent,
  type Clock,
  FarhandError,
  hasCode,
  type StreamEvent,
} from "@farhand/core";
import { ignoring, sleep } from "@farhand/core/support";

const pageEvents = 200;
const pollMs = 500;

/** Undefined if the chat has been deleted. */
export function findChat(chats: Chats, id: string): Promise<ChatDetail | undefined> {
  return chats.get(id).catch(ignoring("not_found"));
}

/** `chats.use`, but a `conflict` for a chat that would run without the tools that a program gave it. */
export async function useChat<T>(
  chats: Chats,
  id: string,
  work: (chat: AgentChat) => Promise<T>,
): Promise<T> {
  if (!(await chats.get(id)).needsTools) return chats.use(id, work);
  const message = `Session ${id} has tools of its own, and waits for the program that has them to open it.`;
  throw new FarhandError("conflict", message);
}

/** The events numbered from `after + 1` to `last`, with one page in memory at a time. */
export async function* eventsOf(
  chats: Chats,
  id: string,
  { after, last }: { after: number; last: number },
  signal: AbortSignal,
): AsyncGenerator<ChatEvent> {
  while (after < last) {
    signal.throwIfAborted();
    const page = await chats.readEvents(id, { after, limit: Math.min(pageEvents, last - after) });
    yield* page;
    after = page.at(-1)?.seq ?? last;
  }
}

/**
 * Resolves once the chat has no turn running or queued, or at an event for which `enough` holds.
 * Throws `not_found` if the chat is deleted. It opens the chat, which takes up its turn; a chat that
 * another process holds is watched through the store.
 */
export async function untilIdle(
  { chats, clock }: { chats: Chats; clock: Clock },
  id: string,
  signal: AbortSignal,
  enough: (event: StreamEvent) => boolean = () => false,
): Promise<void> {
  let after: number | undefined;
  const follow = async (chat: AgentChat) => {
    if (!chat.busy) return;
    for await (const event of chat.events({ after, signal })) {
      if (!chat.busy || enough(event)) return;
    }
  };
  while (true) {
    signal.throwIfAborted();
    const { status, lastSeq } = await chats.get(id);
    if (status !== "running") return;
    const unseen = { after: after ?? lastSeq, last: lastSeq };
    for await (const event of eventsOf(chats, id, unseen, signal)) if (enough(event)) return;
    after = lastSeq;
    try {
      return await useChat(chats, id, follow);
    } catch (error) {
      if (!hasCode(error, "conflict", "closed", "fenced", "store_unavailable")) throw error;
    }
    await sleep(clock, pollMs, signal);
  }
}
