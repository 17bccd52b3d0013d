import type { ChatClient, Store } from "@farhand/core";
import { everyPlacement, type StoreKnowledge, storeKnowledgeSchema } from "@farhand/core/backend";
import { ignoring, withTimeout } from "@farhand/core/support";
import { z } from "zod";
import type { ChatHost } from "../host.ts";
import { chatIdOfKey, type ChatState, knowledgeOf, stateOf } from "../log/state.ts";
import { readChat } from "../log/stored-chat.ts";
import { confirmMs, unconfirmed } from "../turn/left-turns.ts";
import type { Leases } from "./leases.ts";

/**
 * A store that merely lacks a chat may be an old copy, so workers drop only the chats that have a
 * record here, by their key.
 */
const collection = "removed-chats";
const removalSchema = z.object({ at: z.number(), known: storeKnowledgeSchema });

/** Well after a worker has swept the chat's cache by itself. */
const keptMs = 30 * 24 * 60 * 60_000;

/** Takes the chat's lease, records its removal, and deletes it. Returns its last state. */
export async function deleteChat(
  { store, clock }: ChatHost,
  leases: Leases,
  id: string,
): Promise<ChatState> {
  const found = await readChat(store, id);
  const record = await leases.acquire(found.record);
  const state = stateOf(record) ?? found.state;
  const earlier = await store.getRecord(collection, state.key);
  const removal = { at: clock.now(), known: knowledgeOf(state) };
  await store.putRecord(collection, state.key, removal, earlier?.version ?? 0);
  await store.deleteChat(id, record.lease.epoch);
  return state;
}

/**
 * Has its worker drop a deleted chat, and so each machine that may have a copy of it. Warns if its
 * worker has a turn of it, and does not confirm.
 */
export async function stopRemovedChat(
  { clientFor, clock }: ChatHost,
  state: ChatState,
): Promise<{ warning?: string }> {
  const { key, worker, turn, project, visited } = state;
  const isActing = turn !== null && worker !== null;
  const forget = (machine: string | null, ms = 1000) =>
    withTimeout(clock, ms, (signal) =>
      clientFor(machine).forget(key, everyPlacement, signal, knowledgeOf(state)),
    );
  const earlier = new Set(project ? visited.map((place) => place.worker) : []);
  earlier.delete(worker);
  const [{ status }] = await Promise.allSettled([
    forget(worker, isActing ? confirmMs : undefined),
    ...earlier.values().map((machine) => forget(machine)),
  ]);
  return isActing && status === "rejected" ? { warning: unconfirmed(worker) } : {};
}

export async function dropOldRemovals(store: Store, now: number): Promise<void> {
  for (const { key, value, version } of await store.listRecords(collection)) {
    const { at = now } = removalSchema.safeParse(value).data ?? {};
    if (now - at > keptMs)
      await store.deleteRecord(collection, key, version).catch(ignoring("conflict"));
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
    client.forget(key, placement, signal, known).catch(ignoring("conflict"));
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
