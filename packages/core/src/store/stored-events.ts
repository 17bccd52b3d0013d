import type { ChatEvent } from "../chat/chat-event.ts";
import { FarhandError } from "../support/error.ts";
import type { Store } from "./store.ts";

export async function* eventsAfter(
  store: Pick<Store, "readEvents">,
  id: string,
  after: number,
): AsyncGenerator<ChatEvent> {
  while (true) {
    const page = await store.readEvents(id, { after, limit: 1000 });
    if (page.length === 0) return;
    after += page.length;
    yield* page;
  }
}

/** The event that a chat's state points at. */
export async function readEvent<T extends ChatEvent["type"]>(
  store: Pick<Store, "readEvents">,
  id: string,
  seq: number,
  type: T,
): Promise<Extract<ChatEvent, { type: T }>> {
  const [event] = await store.readEvents(id, { after: seq - 1, limit: 1 });
  if (event?.type === type) return event as Extract<ChatEvent, { type: T }>;
  throw new FarhandError("internal", `Chat ${id} is damaged: its log lacks a ${type} event.`);
}
