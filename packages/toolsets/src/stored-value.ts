import { type Clock, FarhandError, hasCode, type Json, type RecordStore } from "@farhand/core";
import { backoffMs, parseOrThrow, sleep } from "@farhand/core/support";
import type { z } from "zod";

const attempts = 20;

export interface RecordHost {
  records: RecordStore;
  clock: Clock;
}

/** One record, changed by compare-and-set. Its schema's defaults stand in while it is absent. */
export function storedValue<T extends Json>(
  { records, clock }: RecordHost,
  collection: string,
  key: string,
  schema: z.ZodType<T>,
) {
  async function load(): Promise<{ value: T; version: number }> {
    const record = await records.getRecord(collection, key);
    const what = `The record ${collection}/${key}`;
    const value = parseOrThrow(schema, record?.value ?? {}, what, "version_mismatch");
    return { value, version: record?.version ?? 0 };
  }

  /**
   * Stores what `edit` does to the value, or nothing if it throws. It runs again, on a fresh
   * value, whenever another writer came first.
   */
  async function change<R>(edit: (value: T) => R | Promise<R>): Promise<R> {
    for (let attempt = 0; attempt < attempts; attempt++) {
      const { value, version } = await load();
      const before = JSON.stringify(value);
      const result = await edit(value);
      if (JSON.stringify(value) === before) return result;
      try {
        await records.putRecord(collection, key, value, version);
        return result;
      } catch (cause) {
        if (hasCode(cause, "store_unavailable")) {
          const message = `${cause.message} The change was stored either whole or not at all. Read before repeating it.`;
          throw new FarhandError("store_unavailable", message, { cause });
        }
        if (!hasCode(cause, "conflict")) throw cause;
      }
      await sleep(clock, backoffMs(attempt, 2, 200));
    }
    throw new FarhandError("conflict", "Others kept writing, so nothing was changed. Try again.");
  }

  return { read: async () => (await load()).value, change };
}
