import { hash } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { readJson, replaceFile, statIfAllowed, statOf } from "../disk/files.ts";
import { below, onDisk, parentOf, toBytes } from "../disk/paths.ts";
import { refused } from "../errors.ts";
import { flatten } from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import type { Snapshotter } from "../snapshot/snapshotter.ts";
import { directoriesOf, idSchema } from "../storage/manifest.ts";
import { touchIndex } from "./git-index.ts";

// A seal shows that nobody has touched a spare, without reading a file. It covers the checkpoint's
// files, their directories and all in each `.git`. A write, a `chmod` or a rename changes a file's
// ctime, which no program can set back, and a new or deleted file changes its directory's.

const groupSchema = z.object({ paths: z.array(z.string()), digest: z.string() });
const sealSchema = z.object({ id: idSchema, groups: z.array(groupSchema) });

/** Records the directory, which has been restored to `id`, as it is now. */
export async function seal(spare: Snapshotter, id: string, pace: Pace): Promise<void> {
  const { storage, root } = spare;
  const manifest = await storage.manifest(id);
  const files = await flatten(storage.objects, manifest.files, pace);
  const paths = new Set(["", ...directoriesOf(manifest), ...files.keys()]);
  for (const path of paths) paths.add(parentOf(path));
  const gitDirs = manifest.repositories.map(({ path }) => below(toBytes(path), ".git"));
  for (const gitDir of gitDirs) addAll(root, gitDir, paths);
  const indexes = gitDirs.map((gitDir) => `${gitDir}/index`).filter((path) => paths.delete(path));

  const groups = [{ paths: [...paths], digest: await digestOf(root, [...paths], pace) }];
  // Git reads every file again that is not older than the index, to the second.
  await setTimeout(1020 - (Date.now() % 1000), undefined, { signal: pace.signal });
  for (const path of indexes) touchIndex(onDisk(root, path));
  groups.push({ paths: indexes, digest: await digestOf(root, indexes, pace) });
  replaceFile(spare.notePath("seal"), JSON.stringify({ id, groups }));
}

/** Returns the id of the spare's checkpoint. Throws `conflict` if it has been touched. A seal serves once. */
export async function breakSeal(spare: Snapshotter, pace: Pace): Promise<string> {
  const path = spare.notePath("seal");
  const found = readJson(path, sealSchema);
  if (!found) throw unfit(spare.root, "it is not a sealed spare");
  rmSync(path);
  for (const { paths, digest } of found.groups)
    if ((await digestOf(spare.root, paths, pace)) !== digest)
      throw unfit(spare.root, "this spare has changed since it was sealed");
  return found.id;
}

export function unfit(root: string, why: string) {
  return refused(root, why, "Make a new copy.");
}

function addAll(root: string, path: string, paths: Set<string>): void {
  paths.add(path);
  if (!statOf(onDisk(root, path))?.isDirectory()) return;
  for (const name of readdirSync(onDisk(root, path), "latin1"))
    addAll(root, below(path, name), paths);
}

async function digestOf(root: string, paths: string[], pace: Pace): Promise<string> {
  const stamps = new Float64Array(paths.length * 4);
  for (const [at, path] of paths.entries()) {
    if (at % 64 === 0 && pace.due) await pace.rest();
    const stats = statIfAllowed(onDisk(root, path));
    if (stats) stamps.set([stats.ctimeMs, stats.mtimeMs, stats.size, stats.ino], at * 4);
  }
  return hash("sha1", stamps);
}
