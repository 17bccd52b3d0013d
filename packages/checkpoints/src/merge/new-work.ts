import { toText } from "../disk/paths.ts";
import type { Pace } from "../pace.ts";
import { type Manifest, tipsOf } from "../storage/manifest.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import { changesBetween } from "./sides.ts";

export interface NewWork {
  /** What a merge from the closest of the other checkpoints would bring. */
  paths: string[];
  /** Whether a branch, a tag or HEAD is at a commit that they do not name, and that was not pushed. */
  hasCommits: boolean;
}

/** What checkpoint `id` has beyond `others`. Those that are not in the storage are ignored. */
export async function newWork(
  storage: CheckpointStorage,
  id: string,
  others: string[],
  pace: Pace,
): Promise<NewWork> {
  const last = await storage.manifest(id);
  const own = await namedCommits(storage, last);
  let unknown = own.local.difference(own.remote);
  let closest: string[] | undefined;
  for (const each of new Set(others)) {
    if (!storage.has(each)) continue;
    const manifest = await storage.manifest(each);
    const { local, remote } = await namedCommits(storage, manifest);
    unknown = unknown.difference(local).difference(remote);
    const changes = await changesBetween({ storage, pace }, manifest, last);
    if (!closest || changes.length < closest.length) closest = changes.map(({ path }) => path);
  }
  return { paths: (closest ?? []).map(toText), hasCommits: !closest || unknown.size > 0 };
}

async function namedCommits(storage: CheckpointStorage, { repositories }: Manifest) {
  const [local, remote] = [new Set<string>(), new Set<string>()];
  for (const { history } of repositories) {
    for (const commit of tipsOf(history)) local.add(commit);
    for (const [name, commit] of await storage.refsOf(history))
      (name.startsWith("refs/remotes/") ? remote : local).add(commit);
  }
  return { local, remote };
}
