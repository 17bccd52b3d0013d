import { appendFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { PackedCheckpoint } from "@farhand/core/workdirs";
import { readText, statOf } from "../disk/files.ts";
import { records } from "../git/run.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

// Each capture leaves in its storage the edits and packs that the next one may not use. A storage
// that has nothing but captures can be emptied, since the cache has their packs.

const most = { captures: 500, packs: 32, bytes: 64 * 1024 * 1024 };

/** Notes a capture, and whether the storage is now due to be emptied. */
export function noteCapture(storage: CheckpointStorage, { id, packs }: PackedCheckpoint): void {
  const path = join(storage.directory, "captures");
  appendFileSync(path, `${id}\n`);
  const used = new Set(packs.map((pack) => pack.id));
  const unused = storage.objects.packs(storage.objects.packIds().filter((it) => !used.has(it)));
  const bytes = unused.reduce((sum, pack) => sum + (statOf(pack.path)?.size ?? 0), 0);
  const ids = records(readText(path));
  const isDue = ids.length > most.captures || unused.length > most.packs || bytes > most.bytes;
  if (isDue) appendFileSync(path, "due\n");
}

/** Empties a storage that is due, but for its notes of which packs to use again. */
export function clearClutter(storage: CheckpointStorage): void {
  const { directory } = storage;
  const ids = records(readText(join(directory, "captures")));
  if (ids.at(-1) !== "due" || storage.bases().length > 0) return;
  if (!new Set(storage.ids()).isSubsetOf(new Set(ids))) return;
  const names = readdirSync(directory).filter((name) => !/^(history|file-packs|forms)-/.test(name));
  // What speaks of objects goes before them, so that a kill leaves nothing that is untrue.
  const rank = (name: string) => (name === "birth" ? 0 : name === "objects" ? 2 : 1);
  for (const name of names.sort((a, b) => rank(a) - rank(b)))
    rmSync(join(directory, name), { recursive: true, force: true });
}
