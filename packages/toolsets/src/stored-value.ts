import { type Clock, FarhandError, hasCode, type Json, type RecordStore } from "@farhand/core";
import { backoffMs, parseOrThrow, sleep } from "@farhand/core/support";
import type { z } from "zod";

const attempts = 20;

export interface RecordHost {
  records: RecordStore;
  clock: Clock;
}

/** One record, changed by compare-and-set. Its schema's defaults stand in while it is absent. */
export class StoredValue<T extends Json> {
  readonly #host: RecordHost;
  readonly #collection: string;
  readonly #key: string;
  readonly #schema: z.ZodType<T>;

  constructor(host: RecordHost, collection: string, key: string, schema: z.ZodType<T>) {
    this.#host = host;
    this.#collection = collection;
    this.#key = key;
    this.#schema = schema;
  }

  async read(): Promise<{ value: T; version: number }> {
    const record = await this.#host.records.getRecord(this.#collection, this.#key);
    const what = `The record ${this.#collection}/${this.#key}`;
    const value = parseOrThrow(this.#schema, record?.value ?? {}, what, "version_mismatch");
    return { value, version: record?.version ?? 0 };
  }

  /**
   * Stores what `edit` does to the value, or nothing if it throws. It runs again, on a fresh
   * value, whenever another writer came first.
   */
  async change<R>(edit: (value: T) => R | Promise<R>): Promise<R> {
    const { records, clock } = this.#host;
    for (let attempt = 0; attempt < attempts; attempt++) {
      const { value, version } = await this.read();
      const before = JSON.stringify(value);
      const result = await edit(value);
      if (JSON.stringify(value) === before) return result;
      try {
        await records.putRecord(this.#collection, this.#key, value, version);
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
}
