import { hasCode, type RecordStore } from "@farhand/core";
import { type ChangeCounts, changeCountsSchema } from "@farhand/core/api";
import { ignoring } from "@farhand/core/support";
import { countsOf } from "@farhand/core/workdirs";
import { z } from "zod";
import type { ChatHost } from "../host.ts";
import { currentCheckpoint } from "../log/checkpoint-log.ts";
import type { ChatState } from "../log/state.ts";
import { readChat } from "../log/stored-chat.ts";
import { dropRecord } from "../records.ts";

/** By chat: its counts, and the checkpoints that they are of. */
const collection = "change-counts";
const keptSchema = z.object({ of: z.string(), counts: changeCountsSchema });

/** Counting unpacks a chat's checkpoints, so one call counts no more chats than this afresh. */
const mostAfresh = 16;

const none = { files: 0, additions: 0, deletions: 0 };

/** What each chat has changed up to its last checkpoint. It needs no worker, and counts each only once. */
export async function countChanges(
  host: Pick<ChatHost, "store" | "files">,
  ids: string[],
): Promise<Record<string, ChangeCounts>> {
  const { store, files } = host;
  let afresh = 0;

  async function count(id: string, state: ChatState): Promise<ChangeCounts | undefined> {
    const to = currentCheckpoint(state);
    if (!state.checkpoints || !state.saved || !to) return undefined;
    if (state.saved.first === to) return none;
    const of = [state.key, state.saved.first, to, state.bases.length].join(" ");
    const record = await store.getRecord(collection, id);
    const kept = keptSchema.safeParse(record?.value).data;
    if (kept?.of === of) return kept.counts;
    if (++afresh > mostAfresh) return undefined;
    const counts = countsOf(await files.diff(id, state, { to, detail: "counts" }));
    await store
      .putRecord(collection, id, { of, counts }, record?.version ?? 0)
      .catch(ignoring("conflict"));
    return counts;
  }

  const entries = ids.map(async (id) => {
    try {
      const { state } = await readChat(store, id);
      const counts = await count(id, state);
      const isBehind = state.owed.length > 0 || state.turn !== null;
      return counts
        ? [[id, isBehind ? { ...counts, partial: true as const } : counts] as const]
        : [];
    } catch (error) {
      // One chat that is gone or damaged must not keep a list from being shown.
      if (hasCode(error, "closed", "store_unavailable")) throw error;
      return [];
    }
  });
  return Object.fromEntries((await Promise.all(entries)).flat());
}

export function forgetCounts(store: RecordStore, id: string): Promise<void> {
  return dropRecord(store, collection, id);
}
