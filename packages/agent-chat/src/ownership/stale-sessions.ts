import { type ChatClient, hasCode, type Store } from "@farhand/core";
import { everyPlacement, type StoreKnowledge, storeKnowledgeSchema } from "@farhand/core/backend";
import { z } from "zod";
import { chatIdOfKey, type ChatState, knowledgeOf, stateOf } from "../log/state.ts";

/**
 * A store that merely lacks a chat may be an old copy, so workers drop only the chats that have a
 * record here, by their key.
 */
const collection = "removed-chats";
const removalSchema = z.object({ at: z.number(), known: storeKnowledgeSchema });

/** Well after a worker has swept the chat's cache by itself. */
const keptMs = 30 * 24 * 60 * 60_000;

/** Call it before the chat is deleted. */
export async function recordRemoval(store: Store, state: ChatState, at: number): Promise<void> {
  const earlier = await store.getRecord(collection, state.key);
  const removal = { at, known: knowledgeOf(state) };
  await store.putRecord(collection, state.key, removal, earlier?.version ?? 0);
}

export async function dropOldRemovals(store: Store, now: number): Promise<void> {
  for (const { key, value, version } of await store.listRecords(collection)) {
    const { at = now } = removalSchema.safeParse(value).data ?? {};
    if (now - at > keptMs) await store.deleteRecord(collection, key, version).catch(unlessConflict);
  }
}

/**
 * Has a worker drop what it holds of the chats that were moved or deleted while it was away.
 * Returns the chats that have yet to record what it did in a turn that they left.
 */
export async function forgetStaleSessions(
  store: Store,
  worker: string,
  client: ChatClient,
  signal: AbortSignal,
): Promise<string[]> {
  const forget = (key: string, placement: number, known: StoreKnowledge) =>
    client.forget(key, placement, signal, known).catch(unlessConflict);
  const unrecorded: string[] = [];
  await client.info(signal);
  for (const { key, placement = Infinity } of await client.held(signal)) {
    const id = chatIdOfKey(key);
    const state = stateOf(await store.getChat(id));
    if (state?.key !== key) {
      const removal = removalSchema.safeParse((await store.getRecord(collection, key))?.value).data;
      if (removal) await forget(key, everyPlacement, removal.known);
    } else if (state.damage === undefined) {
      if (state.worker !== worker || placement < state.placement)
        await forget(key, state.placement, knowledgeOf(state));
      // One with tools of its own is left for the program that has them.
      if (!state.hasOwnTools && state.leftTurns.some((left) => left.worker === worker))
        unrecorded.push(id);
    }
  }
  return unrecorded;
}

function unlessConflict(error: unknown): void {
  if (!hasCode(error, "conflict")) throw error;
}
