import { join } from "node:path";
import { type Pack, packSchema } from "@farhand/core/workdirs";
import { z } from "zod";
import { allOf } from "../all-of.ts";
import { readJson, replaceIfChanged } from "../disk/files.ts";
import { blockBytes } from "../limits.ts";
import type { Pace } from "../pace.ts";
import type { Manifest } from "../storage/manifest.ts";
import { objectLine } from "../storage/packs.ts";
import { isAtHand, type Packing, packObjects } from "./pack-objects.ts";

// What a capture has beyond its history is usually a few edits, which travel in its frame. It may
// also be a whole directory with no git, or LFS's files. That is cut into many packs, since an edit
// makes the pack that had the file unfit to send again.

const KiB = 1024;
/** Apart from edits, a frame takes no more than this, counting a block for each object. */
export const frameBytes = 256 * KiB;
/** Files are cut into about this many packs, of at least `frameBytes` each. */
const parts = 48;
const mostKept = 128;
const atOnce = 3;

/**
 * Packs the bulk of `objects`, a map from id to path, and takes what it has packed out of the map.
 * A pack of an earlier capture is used again if all that it holds is wanted. No new one has `edits`.
 */
export async function packFiles(
  packing: Packing,
  objects: Map<string, string>,
  { manifest, notePath, edits }: { manifest: Manifest; notePath: string; edits: Set<string> },
  pace: Pace,
): Promise<Pack[]> {
  const { storage } = packing;
  const packs: Pack[] = [];
  const earlier = (readJson(notePath, z.array(packSchema)) ?? []).sort((a, b) => b.size - a.size);
  for (const pack of earlier) {
    if (pace.due) await pace.rest();
    if (packs.length >= mostKept || !(await isAtHand(packing, pack))) continue;
    const ids = storage.objects.packs([pack.id]).flatMap((file) => [...file.ids()]);
    if (!ids.every((id) => objects.has(id))) continue;
    for (const id of ids) objects.delete(id);
    packs.push(pack);
  }

  const groups = await groupsOf(packing, new Set(objects.keys()).difference(edits), manifest, pace);
  const options = ["--threads=1", "--window=4", "--compression=1"];
  const queue = groups.values();
  const work = async () => {
    for (const ids of queue) {
      const input = ids.map((id) => objectLine(id, objects.get(id) ?? ""));
      const pack = await packObjects(packing, join(storage.directory, "objects"), options, input);
      if (pack) packs.push(pack);
      for (const id of ids) objects.delete(id);
    }
  };
  await allOf(Array.from({ length: atOnce }, work));
  packs.sort((a, b) => (a.id < b.id ? -1 : 1));
  replaceIfChanged(notePath, JSON.stringify(packs));
  return packs;
}

/** The ids for each new pack. Those in no group are for the frame. */
async function groupsOf(
  { storage }: Packing,
  objects: Set<string>,
  { permissions, repositories }: Manifest,
  pace: Pace,
): Promise<string[][]> {
  // A long list of refs or permissions seldom changes, and never because a file does.
  const lists = [permissions, ...repositories.flatMap(({ history }) => history.whole?.refs)]
    .filter((id) => id !== undefined)
    .filter((id) => objects.has(id) && storage.objects.sizeOf(id) > blockBytes);
  const apart = new Set(lists.slice(0, 8));
  const rest: { id: string; isTree: boolean; size: number }[] = [];
  for (const id of objects) {
    if (pace.due) await pace.rest();
    const { type, size } = storage.objects.headerOf(id);
    if (!apart.has(id))
      rest.push({ id, isTree: type === "tree", size: Math.max(size, blockBytes) });
  }
  const groups = Array.from(apart, (id) => [id]);
  const total = rest.reduce((sum, { size }) => sum + size, 0);
  if (total <= frameBytes) return groups;

  // An edit changes every tree above its file, so trees would spoil the packs of other files.
  const fullBytes = Math.max(frameBytes, total / parts);
  for (const kind of Map.groupBy(rest, ({ isTree }) => isTree).values()) {
    let bytes = Infinity;
    for (const { id, size } of kind) {
      if (bytes >= fullBytes || size >= fullBytes) {
        groups.push([]);
        bytes = 0;
      }
      groups.at(-1)?.push(id);
      bytes += size;
    }
  }
  return groups;
}
