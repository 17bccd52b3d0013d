import { hasCode, type Json, type RecordStore } from "@farhand/core";
import { parseOrThrow } from "@farhand/core/support";
import type { z } from "zod";

/** One collection of records, all of one shape. Nothing is cached: other processes write it too. */
export class Table<T extends Json> {
  readonly #records: RecordStore;
  readonly #collection: string;
  readonly #schema: z.ZodType<T>;
  #removals = 0;

  constructor(records: RecordStore, collection: string, schema: z.ZodType<T>) {
    this.#records = records;
    this.#collection = collection;
    this.#schema = schema;
  }

  /** What a secret in this record is sealed for. */
  place(key: string): string {
    return `${this.#collection}/${key}`;
  }

  async has(key: string): Promise<boolean> {
    return (await this.#read(key)) !== undefined;
  }

  async get(key: string): Promise<T | undefined> {
    const record = await this.#read(key);
    return record && this.#parse(key, record.value);
  }

  /** Sorted by key. A record that this release cannot read is there, as `undefined`. */
  async list(): Promise<Map<string, T | undefined>> {
    const records = await this.#records.listRecords(this.#collection);
    return new Map(records.map(({ key, value }) => [key, this.#schema.safeParse(value).data]));
  }

  /** Stores what `change` returns, unless that is `undefined`. It runs again after a conflict. */
  update(key: string, change: (value?: T) => T | undefined | Promise<T | undefined>) {
    return retryConflicts(async () => {
      const record = await this.#read(key);
      const next = await change(record && this.#parse(key, record.value));
      if (next) await this.#records.putRecord(this.#collection, key, next, record?.version ?? 0);
    });
  }

  /** Says whether it removed a record. */
  remove(key: string, only?: (value: T) => boolean): Promise<boolean> {
    return retryConflicts(async () => {
      const record = await this.#read(key);
      if (!record || (only && !only(this.#parse(key, record.value)))) return false;
      await this.#records.deleteRecord(this.#collection, key, record.version);
      this.#removals++;
      return true;
    });
  }

  /** Reads again if a record was removed meanwhile. Otherwise a handshake could use a removed pairing. */
  async #read(key: string): ReturnType<RecordStore["getRecord"]> {
    const removals = this.#removals;
    const record = await this.#records.getRecord(this.#collection, key);
    return removals === this.#removals ? record : this.#read(key);
  }

  #parse(key: string, value: Json): T {
    return parseOrThrow(this.#schema, value, `The record "${this.place(key)}"`, "version_mismatch");
  }
}

/** Each conflict means that another writer got through, so this does not spin. */
async function retryConflicts<T>(readThenWrite: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await readThenWrite();
    } catch (error) {
      if (!hasCode(error, "conflict")) throw error;
    }
  }
}
