import { createWriteStream, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Pack } from "@farhand/core/workdirs";
import { modes, TreeReader } from "../git/trees.ts";
import { blockBytes } from "../limits.ts";
import type { Pace } from "../pace.ts";
import type { Snapshot } from "../snapshot/snapshotter.ts";
import { stateAt } from "../storage/manifest.ts";
import { ObjectWalk } from "../storage/object-walk.ts";
import { frame } from "../storage/packs.ts";
import { frameBytes, packFiles } from "./file-packs.ts";
import type { Packing } from "./pack-objects.ts";

// A pack stands alone, so that later captures can use it again. Only the frame at the end has deltas
// against HEAD. So a small edit of a large file belongs there, and new bulk does not.

/** No more than this is tried as deltas. */
const mostEdits = { count: 200, bytes: 16 * 1024 * 1024 };

/**
 * The packs of what the packs `history` lack. The last is a frame, with the manifest and any small
 * edits. `notePath` is for `packFiles`.
 */
export async function packRest(
  packing: Packing,
  { id, manifest }: Snapshot,
  { history, notePath }: { history: string[]; notePath: string },
  pace: Pace,
): Promise<Pack[]> {
  const { storage, cache, signal } = packing;
  const walk = new ObjectWalk(storage, pace, storage.objects.packs(history));
  await walk.addCheckpoint(id);
  const all = walk.take();
  all.delete(id);
  const head = stateAt(manifest, "")?.history.head;
  const base = head && (await storage.commit(head)).tree;

  using draft = cache.draft();
  const path = join(draft.path, "frame");
  async function packWith(edits: Set<string>): Promise<Pack[]> {
    const objects = new Map(all);
    const files = await packFiles(packing, objects, { manifest, notePath, edits }, pace);
    await pipeline(frame(storage, id, objects.set(id, ""), base, signal), createWriteStream(path));
    // The files were rewritten rather than edited, and every later capture would send them again.
    if (edits.size > 0 && statSync(path).size > 2 * frameBytes) return packWith(new Set());
    return [...files, await cache.add(path, undefined, signal)];
  }
  return await packWith(base ? await editsAmong(packing, all, base, pace) : new Set());
}

/** Those of `objects`, a map from id to path, that are over a block and have an earlier version in the tree `base`. */
async function editsAmong(
  { storage }: Packing,
  objects: Map<string, string>,
  base: string,
  pace: Pace,
): Promise<Set<string>> {
  const trees = new TreeReader(storage.objects);
  const edits = new Set<string>();
  let bytes = 0;
  for (const [id, path] of objects) {
    if (pace.due) await pace.rest();
    const { type, size } = storage.objects.headerOf(id);
    if (size <= blockBytes || bytes + size > mostEdits.bytes) continue;
    const mode = path ? (await trees.find(base, path))?.mode : modes.tree;
    if (!mode || (mode === modes.tree) !== (type === "tree")) continue;
    bytes += size;
    if (edits.add(id).size >= mostEdits.count) break;
  }
  return edits;
}
