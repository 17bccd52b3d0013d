import { join } from "node:path";
import { below, toText } from "../disk/paths.ts";
import { git, gitAnswer, gitRecords } from "../git/run.ts";
import { emptyTree, type Entry, flatten, keyedByPath, modes, sameEntry } from "../git/trees.ts";
import { operationsIn } from "../git/user-repository.ts";
import type { Area, IndexEntry } from "../snapshot/listing.ts";
import type { Snapshot } from "../snapshot/snapshotter.ts";
import { type Manifest, stateAt } from "../storage/manifest.ts";
import { descends, leadsTo } from "./ancestry.ts";
import type { RestoreJob } from "./job.ts";

const behind =
  'its HEAD is not known to come before the checkpoint\'s (if it does, run "git fetch" there)';

/** Why the commits and the index of `current` are not those of a clean clone from which `target` follows. */
export async function whyNotCleanClone(job: RestoreJob, current: Snapshot, target: Manifest) {
  const { storage, root, pace } = job;
  if (!current.areas[0]?.repository) return "it has files of its own, and is not a clone";
  for (const area of current.areas) {
    const { repository, prefix, path } = area;
    if (!repository) continue;
    const [operation] = operationsIn(repository);
    if (operation) return `"git ${operation}" is in progress`;
    if (prefix) {
      const head = current.manifest.within?.commits[0];
      if (prefix !== target.within?.prefix) return "it is another part of a repository";
      if (head && !(await descends(job, repository, target.within.commits, head))) return behind;
      const args = ["diff-index", "--cached", "--name-only", "--relative", head ?? emptyTree];
      if (await git({ ...repository, cwd: root }, args, { signal: pace.signal }))
        return "it has staged changes";
      continue;
    }
    const [here, there] = [current.manifest, target].map((side) => stateAt(side, toText(path)));
    if (!here || !there)
      return `the checkpoint does not come from the repository in ${repository.cwd}`;
    const { head, merge } = here.history;
    if (merge) return "a merge is in progress";
    const tree = head ? (await storage.commit(head)).tree : emptyTree;
    const committed = await flatten(storage.objects, tree, pace);
    const unstaged = (entry: IndexEntry) =>
      entry.stage === 0 && sameEntry(entry, committed.get(entry.path));
    if (committed.size !== area.index.length || !area.index.every(unstaged))
      return "it has staged changes";
    if (head && !(await leadsTo(job, repository, head, there.history))) return behind;
  }
  return undefined;
}

/** The paths whose file is not what the index has. `git status` would tell, but it runs filters. */
export async function uncommittedIn(job: RestoreJob, current: Snapshot) {
  const files = keyedByPath(current.files);
  const found = new Set<string>();
  for (const area of current.areas) {
    const untracked = area.untracked.filter((name) => !name.endsWith("/"));
    for (const path of untracked.concat(await modifiedIn(job, area, files)))
      found.add(below(area.path, path));
  }
  return found;
}

async function modifiedIn(job: RestoreJob, area: Area, files: Map<string, Entry>) {
  const differing = area.index.filter((entry) => {
    const file = files.get(below(area.path, entry.path));
    if (!file && (entry.mode === modes.submodule || entry.tag.toUpperCase() === "S")) return false;
    return !sameEntry(entry, file);
  });
  if (!area.repository || differing.length === 0) return [];
  // A checkout may have converted line endings. The index then still has the size and time of the file.
  const { gitDir, cwd } = area.repository;
  const { signal } = job.pace;
  const over = job.storage.locationOver(cwd, join(gitDir, "index"));
  const location = { ...over, cwd: join(job.root, toText(area.path)) };
  const autocrlf = await gitAnswer(area.repository, ["config", "core.autocrlf"], signal);
  const options = { signal, settings: [`core.autocrlf=${autocrlf ?? false}`] };
  const modified = new Set(await gitRecords(location, ["ls-files", "-z", "--modified"], options));
  return differing
    .filter(({ path, tag }) => tag !== "H" || modified.has(path))
    .map(({ path }) => path);
}
