import { join } from "node:path";
import type { Pack } from "@farhand/core/workdirs";
import { gitRecords } from "../git/run.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import type { PackCache } from "./pack-cache.ts";

/** Where packs are made, and where they go. */
export interface Packing {
  storage: CheckpointStorage;
  cache: PackCache;
  signal: AbortSignal | undefined;
}

/**
 * Has git pack some of the objects in the directory `objects`, with neither their repository's
 * settings nor a write to it. The pack is put in the cache, and linked to the storage. Undefined if
 * it would be empty.
 */
export async function packObjects(
  { storage, cache, signal }: Packing,
  objects: string,
  options: string[],
  input: string[],
): Promise<Pack | undefined> {
  using draft = cache.draft();
  const env = {
    ...storage.location.env,
    // Git makes its temporary files among the objects, so these are only an alternate.
    GIT_OBJECT_DIRECTORY: draft.path,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${objects.replace(/["\\]/g, "\\$&")}"`,
  };
  const stem = join(draft.path, "new");
  const args = ["pack-objects", "--quiet", "--non-empty", "--delta-base-offset", ...options, stem];
  const settings = ["core.fsync=none", "pack.writeReverseIndex=false"];
  const [name] = await gitRecords({ ...storage.location, env }, args, { input, settings, signal });
  if (!name) return undefined;
  const pack = await cache.add(`${stem}-${name}.pack`, `${stem}-${name}.idx`, signal);
  await link({ storage, cache, signal }, pack);
  return pack;
}

/** Lets the storage read a git pack of the cache. */
export function link({ storage, cache }: Packing, pack: Pack): Promise<void> {
  return storage.objects.addPack(pack.id, cache.pathOf(pack, "pack"), cache.pathOf(pack, "idx"));
}

/** Whether a pack of an earlier capture is still in the cache. If so, the storage can read it. */
export async function isAtHand(packing: Packing, pack: Pack): Promise<boolean> {
  if (!packing.cache.has(pack)) return false;
  await link(packing, pack);
  return true;
}
