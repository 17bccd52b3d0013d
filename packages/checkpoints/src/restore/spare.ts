import { join } from "node:path";
import type { ObjectType } from "../git/objects.ts";
import { differences, flatten } from "../git/trees.ts";
import { repositoryAt } from "../git/user-repository.ts";
import type { Pace } from "../pace.ts";
import type { Snapshotter } from "../snapshot/snapshotter.ts";
import { directoriesOf, type Manifest, stateAt } from "../storage/manifest.ts";
import type { Permissions } from "../storage/permissions.ts";
import { noteRestored, sideIn } from "./difference.ts";
import { checkNames, FileRestore, foldsNames } from "./files.ts";
import { withoutPlantedRemotes } from "./local-remotes.ts";
import { OwnRepositoryRestore } from "./own-repository.ts";
import { PermissionRestore } from "./permissions.ts";
import type { Restored } from "./plan.ts";
import { breakSeal, unfit } from "./seal.ts";

/**
 * Brings a sealed spare from the checkpoint that it was filled with to `id`. It writes only the files
 * in which the two differ, so whatever a set-up has made stays. `spare` is the same directory, with
 * the storage that filled it.
 */
export async function takeOver(
  directory: Snapshotter,
  id: string,
  spare: Snapshotter,
  pace: Pace,
): Promise<Restored> {
  const { storage, root } = directory;
  const job = { storage, root, undo: false, copy: true, pace };
  const to = await storage.manifest(id);
  const from = await spare.storage.manifest(await breakSeal(spare, pace));
  const otherRepositories = () => unfit(root, "this spare has other repositories or filters");
  if (layoutOf(from) !== layoutOf(to)) throw otherRepositories();
  const repositories = (await withoutPlantedRemotes(job, to)).map((state) => {
    const [before, repository] = [stateAt(from, state.path), repositoryAt(join(root, state.path))];
    // Only in a whole repository of the spare's own may objects be removed.
    if (!before || !state.history.whole || repository?.commonDir !== join(root, state.path, ".git"))
      throw otherRepositories();
    return { before, repository, restore: new OwnRepositoryRestore(job, before, state) };
  });

  const objects = {
    body: (object: string, type: ObjectType) =>
      (storage.objects.has(object) ? storage : spare.storage).objects.body(object, type),
  };
  const found = await differences(objects, from.files, to.files, pace);
  const [before, after] = [sideIn(found, "before"), sideIn(found, "after")];
  const comesOrGoes = (path: string) => before.has(path) !== after.has(path);
  const recorded = await storage.permissions(to);
  if (!arePermissionsKept(await spare.storage.permissions(from), recorded, comesOrGoes))
    throw unfit(root, "this spare's files have other permissions");
  if (foldsNames && after.keys().some(comesOrGoes))
    checkNames((await flatten(storage.objects, to.files, pace)).keys());

  const permissions = new PermissionRestore(job, recorded);
  const directories = directoriesOf(to);
  const files = new FileRestore(job, { id, from: before, to: after, directories, permissions });
  await files.check();
  await files.apply();
  for (const each of repositories) {
    await each.restore.gather();
    await each.restore.takeOver(each.repository, each.before, files.writes);
  }
  await noteRestored(directory, { id, manifest: to }, { isNewCopy: true }, pace);
  return { kept: [], unfiltered: [] };
}

/** Equal for checkpoints that have their repositories in the same places, with the same filters. */
function layoutOf({ directories, repositories }: Manifest): string {
  const states = repositories.map(({ path, filters }) => [
    path,
    filters?.names,
    filters?.attributes,
  ]);
  return JSON.stringify([directories, states]);
}

/** Whether the two differ only in files that come or go. */
function arePermissionsKept(
  from: Permissions,
  to: Permissions,
  comesOrGoes: (path: string) => boolean,
) {
  const [before, after] = [from, to].map(({ usual, except }) =>
    JSON.stringify([usual, except.filter(([path]) => !comesOrGoes(path))]),
  );
  return before === after;
}
