import { existsSync, writeFileSync } from "node:fs";
import { FarhandError, hasCode } from "@farhand/core";
import { type Pack, type PackedCheckpoint, packedCheckpointSchema } from "@farhand/core/workdirs";
import { damaged } from "../errors.ts";
import { git } from "../git/run.ts";
import type { Pace } from "../pace.ts";
import { unpack } from "../storage/packs.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import type { PackCache } from "./pack-cache.ts";
import { link, type Packing } from "./pack-objects.ts";

/** Makes a capture's packs part of the storage, and admits its checkpoint as one that others build on. */
export async function adopt(
  storage: CheckpointStorage,
  capture: PackedCheckpoint,
  cache: PackCache,
  pace: Pace,
): Promise<void> {
  const { id, packs = [] } = packedCheckpointSchema.safeParse(capture).data ?? {};
  if (!id || !packs[0])
    throw new FarhandError("invalid_input", "That is not a capture. Give the id and packs of one.");
  if (storage.bases().some((base) => base.id === id)) return;
  const packing = { storage, cache, signal: pace.signal };
  for (const pack of packs) cache.require(pack);
  const indexed = packs.filter((pack) => cache.indexOf(pack));
  if (!cache.trusted) for (const pack of indexed) await verify(packing, pack);

  for (const pack of indexed) await link(packing, pack);
  const extents = cache.pathOf(packs[0], "extents");
  storage.extents.load(extents);
  for (const pack of packs.filter((each) => !indexed.includes(each)))
    await unpack(storage, cache.read(pack, 0, pace.signal), pace, storage.maxProjectBytes);
  if (!storage.has(id)) throw damaged(`its packs do not hold checkpoint ${id}`);
  const { bytes } = await storage.extents.of((await storage.manifest(id)).files, pace);
  storage.extents.save(extents);
  storage.addBase({ id, packs: packs.map((pack) => pack.id), bytes });
}

/** Has git check that each object has the id that the index gives it. A false one could stand in for a user's file. */
async function verify({ storage, cache, signal }: Packing, pack: Pack): Promise<void> {
  const checked = cache.pathOf(pack, "checked");
  if (existsSync(checked)) return;
  // Git makes no delta of an object over 512 MiB, and reads a larger one in chunks.
  const env = { ...storage.location.env, GIT_ALLOC_LIMIT: "600m" };
  const args = ["index-pack", "--verify", cache.pathOf(pack, "pack")];
  await git({ ...storage.location, env }, args, { signal }).catch((error: unknown) => {
    throw hasCode(error, "runtime_failed") ? damaged(`git rejects pack ${pack.id}`, error) : error;
  });
  writeFileSync(checked, "");
}
