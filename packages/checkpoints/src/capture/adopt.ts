import { existsSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { FarhandError, hasCode } from "@farhand/core";
import { type Pack, type PackedCheckpoint, packedCheckpointSchema } from "@farhand/core/workdirs";
import { damaged, overLimit } from "../errors.ts";
import { git } from "../git/run.ts";
import type { Pace } from "../pace.ts";
import { ObjectWalk } from "../storage/object-walk.ts";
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

/** Gives `other` the bases of `storage`. The two share the packs, where the file system allows. */
export async function shareBases(storage: CheckpointStorage, other: CheckpointStorage, pace: Pace) {
  other.extents.load(join(storage.directory, "extents"));
  for (const base of storage.bases()) {
    if (other.bases().some(({ id }) => id === base.id)) continue;
    for (const id of base.packs)
      for (const { path, indexPath } of storage.objects.packs([id]))
        await other.objects.addPack(id, path, indexPath);
    const walk = new ObjectWalk(storage, pace, storage.objects.packs(base.packs));
    await walk.addCheckpoint(base.id);
    await storage.objects.copyTo(other.objects, walk.take().keys(), pace);
    await other.admit(base.id, pace, base.bytes);
    other.addBase(base);
  }
  other.extents.save(join(other.directory, "extents"));
}

/** A small pack can be made to keep git busy for days. */
const verifyMs = { least: 5 * 60_000, perMiB: 3000 };

/** Has git check that each object has the id that the index gives it. A false one could stand in for a user's file. */
async function verify({ storage, cache, signal }: Packing, pack: Pack): Promise<void> {
  const checked = cache.pathOf(pack, "checked");
  if (existsSync(checked)) return;
  const ms = verifyMs.least + Math.floor(pack.size / 2 ** 20) * verifyMs.perMiB;
  const late = AbortSignal.timeout(ms);
  const limited = AbortSignal.any([late, signal ?? late]);
  const check = (largest: string, threads: number) => {
    const env = { ...storage.location.env, GIT_ALLOC_LIMIT: largest };
    const args = ["index-pack", "--verify", `--threads=${threads}`, cache.pathOf(pack, "pack")];
    return git({ ...storage.location, env }, args, { signal: limited });
  };
  // Each thread holds a few objects whole, so a pack with large ones gets a single thread. Git makes
  // no delta of an object over 512 MiB, and reads a larger one in chunks.
  await check("64m", Math.min(4, availableParallelism()))
    .catch(() => check("600m", 1))
    .catch((error: unknown) => {
      if (late.aborted)
        throw overLimit(
          `Git could not check pack ${pack.id} in ${Math.round(ms / 60_000)} minutes.`,
        );
      throw hasCode(error, "runtime_failed")
        ? damaged(`git rejects pack ${pack.id}`, error)
        : error;
    });
  writeFileSync(checked, "");
}
