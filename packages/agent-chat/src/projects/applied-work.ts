import type { RecordStore } from "@farhand/core";
import { ignoring } from "@farhand/core/support";
import { type Applied, appliedSchema } from "@farhand/core/workdirs";
import { z } from "zod";

/**
 * By a chat's key: where its work has been applied, the latest last. It is not in the chat's log,
 * since an apply takes no lease.
 */
const collection = "applied-work";
const keptPlaces = 16;

export async function appliedPlaces(store: RecordStore, key: string): Promise<Applied[]> {
  return placesIn(await store.getRecord(collection, key));
}

export function noteApplied(store: RecordStore, key: string, applied: Applied): Promise<void> {
  return change(store, key, (places) => [
    ...places.filter(({ place }) => place !== applied.place),
    applied,
  ]);
}

/** A sync adds none of the chat's work, so whatever had checkpoint `before` has all that is in `after`. */
export function noteSynced(store: RecordStore, key: string, before: string, after: string) {
  return change(store, key, (places) =>
    places.map((place) => (place.id === before ? { ...place, id: after } : place)),
  );
}

export async function forgetApplied(store: RecordStore, key: string): Promise<void> {
  const record = await store.getRecord(collection, key);
  if (record) await store.deleteRecord(collection, key, record.version).catch(ignoring("conflict"));
}

async function change(store: RecordStore, key: string, edit: (places: Applied[]) => Applied[]) {
  while (true) {
    const record = await store.getRecord(collection, key);
    const places = edit(placesIn(record)).slice(-keptPlaces);
    const put = store.putRecord(collection, key, places, record?.version ?? 0);
    if (await put.catch(ignoring("conflict"))) return;
  }
}

function placesIn(record: { value: unknown } | undefined): Applied[] {
  return z.array(appliedSchema).safeParse(record?.value).data ?? [];
}
