import type { CheckpointRepository } from "@farhand/checkpoints";
import type { LeftBehind } from "@farhand/core/workdirs";
import type { CopyRecord, CopyRecords, StoredRecord } from "./records.ts";

/** A copy that may be evicted: a spare, or a chat's. */
export interface Evictable {
  records: CopyRecords;
  record: StoredRecord;
  measure: () => Promise<number>;
  /** False if the copy has to stay. */
  evict: () => Promise<boolean>;
}

/**
 * Evicts `copies`, in their order, until the rest and `otherBytes` are within `limit`. Returns what
 * they then come to. A copy is measured again only if it has been used since.
 */
export async function evictOverLimit(
  copies: Evictable[],
  { limit, otherBytes, now }: { limit: number; otherBytes: number; now: number },
): Promise<number> {
  const sizes = await Array.fromAsync(copies, async ({ records, record, measure }) => {
    if (record.measured && record.measured.at > record.usedAt) return record.measured.bytes;
    const bytes = await measure();
    const latest = records.read(record.owner);
    // Only a copy that is at rest, since another process may be writing the record of one that is not.
    if (latest?.usedAt === record.usedAt && now - latest.usedAt > restMs)
      records.write({ ...latest, measured: { bytes, at: now } }, latest.usedAt);
    return bytes;
  });
  let total = sizes.reduce((sum, bytes) => sum + bytes, otherBytes);
  for (const [at, { evict }] of copies.entries()) {
    if (total <= limit) break;
    if (await evict()) total -= sizes[at] ?? 0;
  }
  return total;
}

/** A chat's copy that was used within this time stays. */
export const restMs = 10 * 60_000;

/** Whether the store can make the copy again: all but its ignored files. */
export async function isAllStored(
  { made, stored }: CopyRecord,
  path: string,
  repository: CheckpointRepository,
  signal: AbortSignal,
): Promise<boolean> {
  if (!made || !stored) return false;
  const id = await repository.snapshot(path, signal);
  if (id !== stored) return false;
  // What the chat made, and no checkpoint carries, is only here.
  const names = ({ items }: LeftBehind) => new Set(items.map((item) => JSON.stringify(item)));
  const before = await repository.leftBehind(made);
  const now = await repository.leftBehind(id);
  // No copy is made with one, so it is the chat's even if the project's has the same name.
  if (now.items.some(({ kind }) => kind === "stash" || kind === "operation")) return false;
  return now.more <= before.more && names(now).isSubsetOf(names(before));
}
