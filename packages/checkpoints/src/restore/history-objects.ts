import { randomUUID } from "node:crypto";
import { constants, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { copyFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { readText, statOf } from "../disk/files.ts";
import { git, gitStream, records } from "../git/run.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { blockBytes } from "../limits.ts";
import type { History, RepositoryState } from "../storage/manifest.ts";
import { ObjectWalk } from "../storage/object-walk.ts";
import type { RestoreJob } from "./job.ts";

// The objects that a restored repository needs. A whole history is in packs that hold nothing
// uncommitted, so a repository of Farhand's own takes them as they are.

/** The objects of a repository that are in none of its history's packs, and their size on disk. */
export async function gatherObjects({ storage, pace }: RestoreJob, state: RepositoryState) {
  const walk = new ObjectWalk(storage, pace);
  await walk.addRepository(state);
  const ids = new Set(walk.take().keys());
  let bytes = 0;
  for (const id of ids) {
    if (pace.due) await pace.rest();
    bytes += Math.max(blockBytes, storage.objects.sizeOf(id));
  }
  return { ids, bytes };
}

/** A pack's files, in the order in which to add them: git sees a pack once its index is there. */
function packFilesOf({ storage }: RestoreJob, history: History): string[] {
  return storage.packsOf(history).flatMap(({ path, indexPath }) => [path, indexPath]);
}

/**
 * Gives the repository a copy of each pack that it lacks, as a reflink where possible. Through a hard
 * link or an alternate, a command in one copy could damage the packs that all of them share.
 */
export async function copyPacks(job: RestoreJob, { commonDir }: UserRepository, history: History) {
  const directory = join(commonDir, "objects", "pack");
  mkdirSync(directory, { recursive: true });
  for (const path of packFilesOf(job, history)) {
    job.pace.signal?.throwIfAborted();
    const target = join(directory, basename(path));
    if (statOf(target)) continue;
    // `git gc` clears away files of this name that a kill has left.
    const temporary = join(directory, `tmp_pack_${randomUUID()}`);
    await copyFile(path, temporary, constants.COPYFILE_FICLONE);
    renameSync(temporary, target);
  }
}

/** Removes every object but those in the packs of `history` and the `loose` ones. Returns whether there were any. */
export function removeOtherObjects(
  job: RestoreJob,
  { commonDir }: UserRepository,
  history: History,
  loose: Set<string>,
): boolean {
  const packs = new Set(packFilesOf(job, history).map((path) => basename(path)));
  const objects = join(commonDir, "objects");
  const others = readdirSync(objects).flatMap((directory) =>
    readdirSync(join(objects, directory))
      .filter((name) => !(directory === "pack" ? packs.has(name) : loose.has(directory + name)))
      .map((name) => join(objects, directory, name)),
  );
  for (const path of others) rmSync(path, { recursive: true });
  return others.length > 0;
}

/**
 * Gives a user's clone one pack, of what it lacks of the commits, tags and trees in `wanted`. It has
 * the history of each of `held` already.
 */
export async function addLackingHistory(
  { storage, pace: { signal } }: RestoreJob,
  repository: UserRepository,
  { wanted, held, shallow }: { wanted: string[]; held: string[]; shallow: string[] },
): Promise<void> {
  const isHere = (id: string) => storage.objects.has(id);
  const cuts = [...shallow, ...records(readText(join(repository.commonDir, "shallow")))];
  const input = [
    ...cuts.filter(isHere).map((id) => `--shallow ${id}`),
    ...wanted,
    ...held.filter(isHere).map((id) => `^${id}`),
  ];
  const directory = join(repository.commonDir, "objects", "pack");
  mkdirSync(directory, { recursive: true });
  const draft = join(directory, `tmp_pack_${randomUUID()}`);
  try {
    const args = ["pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset"];
    await writeFile(`${draft}.pack`, gitStream(storage.location, args, { input, signal }));
    if (statOf(`${draft}.pack`)?.size === emptyPackBytes) return;
    const name = await git(storage.location, ["index-pack", `${draft}.pack`], { signal });
    for (const end of [".pack", ".idx"])
      renameSync(draft + end, join(directory, `pack-${name.trim()}${end}`));
  } finally {
    for (const end of [".pack", ".idx", ".rev"]) rmSync(draft + end, { force: true });
  }
}

const emptyPackBytes = 32;
