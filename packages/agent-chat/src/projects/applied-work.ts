import type { RecordStore } from "@farhand/core";
import { type Applied, appliedSchema } from "@farhand/core/workdirs";
import { z } from "zod";
import { changeRecord, dropRecord } from "../records.ts";

/**
 * By a chat's key: where its work has been applied, the latest last. It is not in the chat's log,
 * since an apply takes no lease.
 */
const collection = "applied-work";
const keptPlaces = 16;

export async function appliedPlaces(store: RecordStore, key: string): Promise<Applied[]> {
  return placesIn((await store.getRecord(collection, key))?.value);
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

export function forgetApplied(store: RecordStore, key: string): Promise<void> {
  return dropRecord(store, collection, key);
}

async function change(store: RecordStore, key: string, edit: (places: Applied[]) => Applied[]) {
  await changeRecord(store, collection, key, (value) => edit(placesIn(value)).slice(-keptPlaces));
}

function placesIn(value: unknown): Applied[] {
  return z.array(appliedSchema).safeParse(value).data ?? [];
}
