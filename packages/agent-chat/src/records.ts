import type { Json, RecordStore } from "@farhand/core";
import { ignoring } from "@farhand/core/support";

/** Stores what `change` makes of a record's value, and returns it. It runs again if another writer came first. */
export async function changeRecord<T extends Json>(
  store: RecordStore,
  collection: string,
  key: string,
  change: (value: Json | undefined) => T,
): Promise<T> {
  while (true) {
    const record = await store.getRecord(collection, key);
    const value = change(record?.value);
    const put = store.putRecord(collection, key, value, record?.version ?? 0);
    if (await put.catch(ignoring("conflict"))) return value;
  }
}

/** Deletes a record, unless it is absent or is changed meanwhile. */
export async function dropRecord(
  store: RecordStore,
  collection: string,
  key: string,
): Promise<void> {
  const record = await store.getRecord(collection, key);
  if (record) await store.deleteRecord(collection, key, record.version).catch(ignoring("conflict"));
}
