import { hash } from "node:crypto";
import { realpathSync } from "node:fs";
import { FarhandError } from "@farhand/core";
import { type Pack, type PackedCheckpoint, packedCheckpointSchema } from "@farhand/core/workdirs";
import { allOf } from "../all-of.ts";
import { readJson, replaceFile, statOf } from "../disk/files.ts";
import { explained, overLimit } from "../errors.ts";
import { shortName } from "../git/refs.ts";
import { repositoryAt } from "../git/user-repository.ts";
import { checkpointLimits } from "../limits.ts";
import type { Pace } from "../pace.ts";
import { type Area, placeOf } from "../snapshot/listing.ts";
import type { Snapshotter } from "../snapshot/snapshotter.ts";
import {
  type CarriedHistory,
  type RepositoryView,
  wholeHistory,
} from "../snapshot/whole-history.ts";
import { refuseCommittedSecrets } from "../snapshot/withheld.ts";
import { stateAt } from "../storage/manifest.ts";
import { noteCapture } from "./clutter.ts";
import { allowHistory, checkHistorySize, packHistory } from "./history-packs.ts";
import type { PackCache } from "./pack-cache.ts";
import type { Packing } from "./pack-objects.ts";
import { packRest } from "./rest.ts";

/** What a capture of a directory takes. */
export interface ProjectPlace {
  /** The real path of its repository's root; or its own, if it is in no repository or is ignored there. */
  root: string;
  /** Where it is below `root`, with forward slashes. Empty for `root` itself. */
  subdirectory: string;
}

export interface Captured extends PackedCheckpoint, ProjectPlace {
  /** The short name. Absent without git, or with a detached HEAD. */
  branch?: string;
}

/** The history packs of all the repositories together. */
const mostHistoryPacks = 3 * checkpointLimits.repositories;

export function projectAt(path: string, signal?: AbortSignal): Promise<ProjectPlace> {
  return explained(async () => {
    if (!statOf(path, true)?.isDirectory())
      throw new FarhandError("not_found", `There is no directory ${path}. Give that of a project.`);
    const real = realpathSync.native(path);
    const { repository, prefix } = await placeOf(real, signal);
    if (prefix.split("/").includes(".git"))
      throw new FarhandError(
        "invalid_input",
        `${path} is in a .git. Give the directory of the files.`,
      );
    return { root: repository?.cwd ?? real, subdirectory: prefix };
  });
}

/** Snapshots a project with all its history, and puts in `cache` the packs that make that whole. */
export async function capture(directory: Snapshotter, cache: PackCache, pace: Pace) {
  const { storage } = directory;
  const { signal } = pace;
  const packing = { storage, cache, signal };
  const history = new Map<string, Pack>();
  // Git reads the top repository's refs and settings while the files are looked at.
  const top = repositoryAt(directory.root);
  const topView = top && directory.viewOf("", top, signal);
  topView?.catch(() => {});
  const snapshot = await directory.take(pace, async (areas) => {
    for (const area of areas) await refuseCommittedSecrets(area, signal);
    const found = await packHistories(packing, directory, areas, topView);
    for (const pack of found.packs) history.set(pack.id, pack);
    return found.histories;
  });
  const { id, manifest } = snapshot;
  const { branch } = stateAt(manifest, "")?.history ?? {};
  const described = { id, ...(branch && { branch: shortName(branch) }) };
  const notePath = directory.notePath("captured");
  const last = readJson(notePath, packedCheckpointSchema);
  if (last?.id === id && last.packs.every((pack) => cache.has(pack)))
    return { ...described, packs: last.packs };

  const beyond = { history: [...history.keys()], notePath: directory.notePath("file-packs") };
  const packs = [...history.values(), ...(await packRest(packing, snapshot, beyond, pace))];
  if (packs[0]) storage.extents.save(cache.pathOf(packs[0], "extents"));
  noteCapture(storage, { id, packs });
  replaceFile(notePath, JSON.stringify({ id, packs }));
  return { ...described, packs };
}

async function packHistories(
  packing: Packing,
  directory: Snapshotter,
  areas: Area[],
  topView: Promise<RepositoryView | undefined> | undefined,
) {
  const { storage, signal } = packing;
  const places = areas.flatMap(({ path, repository }) => (repository ? { path, repository } : []));
  const views = await allOf(
    places.map(async ({ path, repository }) => {
      const view = await (path || !topView ? directory.viewOf(path, repository, signal) : topView);
      if (!view)
        throw new FarhandError(
          "unsupported",
          `${repository.cwd} is a repository that uses SHA-256, of which no copy can be made. Work in it in place, or add it to .gitignore.`,
        );
      if (view.refs.length > checkpointLimits.refs)
        throw overLimit(
          `${repository.cwd} has ${view.refs.length} branches and tags, and a capture takes at most ${checkpointLimits.refs}. Prune them, or send a clone with fewer.`,
        );
      return { path, view, notePath: directory.notePath(`history-${hash("sha1", path)}`) };
    }),
  );
  await checkHistorySize(packing, views);
  const most = Math.min(8, Math.floor(mostHistoryPacks / views.length));
  const histories = new Map<string, CarriedHistory>();
  const packs: Pack[] = [];
  for (const source of views) {
    const { path, view } = source;
    const own = await packHistory(packing, source, most);
    const ids = own.map((pack) => pack.id);
    const files = storage.objects.packs(ids);
    const shallow = view.shallow.filter((id) => files.some((file) => file.has(id)));
    histories.set(path, await wholeHistory(storage, view, { packs: ids, shallow }));
    packs.push(...own);
    // It may have borrowed objects from another repository, which were not counted.
    allowHistory(
      packing,
      view.repository.commonDir,
      packs.reduce((sum, { size }) => sum + size, 0),
    );
  }
  return { histories, packs };
}
