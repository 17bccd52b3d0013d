import type { FarhandClient } from "@farhand/client";
import type { ChangeCounts } from "@farhand/core/api";

/** The most ids that one request takes. */
const mostIds = 500;
/** The source counts a few chats a request, and keeps the counts, so a later command gets further. */
const patienceMs = 5000;

/** By id. A chat is left out if its changes are not known, or there was no time to count them. */
export async function countChanges(
  client: FarhandClient,
  ids: string[],
): Promise<Map<string, ChangeCounts>> {
  const counts = new Map<string, ChangeCounts>();
  const deadline = Date.now() + patienceMs;
  for (let start = 0; start < ids.length && Date.now() < deadline; start += mostIds) {
    let due = ids.slice(start, start + mostIds);
    for (let before = Infinity; due.length > 0 && due.length < before && Date.now() < deadline;) {
      before = due.length;
      for (const [id, found] of Object.entries(await client.countChanges(due)))
        counts.set(id, found);
      due = due.filter((id) => !counts.has(id));
    }
  }
  return counts;
}
