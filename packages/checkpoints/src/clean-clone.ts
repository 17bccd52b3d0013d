import { join } from "node:path";
import { descends, leadsTo } from "./ancestry.ts";
import { git, records } from "./git.ts";
import { operationsIn } from "./left-behind.ts";
import type { Area } from "./listing.ts";
import type { Manifest } from "./manifest.ts";
import type { Pace } from "./pace.ts";
import { below, toText } from "./paths.ts";
import type { Snapshot } from "./snapshot.ts";
import { emptyTree, type Entry, flatten, modes, sameEntry } from "./trees.ts";
import type { Vault } from "./vault.ts";

const behind =
  'its HEAD is not known to come before the checkpoint\'s (if it does, run "git fetch" there)';

/** Why the commits and the index of `current` are not those of a clean clone from which `target` follows. */
export async function whyNotCleanClone(
  vault: Vault,
  root: string,
  current: Snapshot,
  target: Manifest,
  pace: Pace,
) {
  if (!current.areas[0]?.repository) return "it has files of its own, and is not a clone";
  for (const area of current.areas) {
    const { repository, prefix, path } = area;
    if (!repository) continue;
    const [operation] = operationsIn(repository);
    if (operation) return `"git ${operation.name}" is in progress`;
    if (prefix) {
      const head = current.manifest.within?.commits[0];
      if (prefix !== target.within?.prefix) return "it is another part of a repository";
      if (head && !(await descends(vault, repository, target.within.commits, head, pace)))
        return behind;
      const args = ["diff-index", "--cached", "--name-only", "--relative", head ?? emptyTree];
      if (await git({ ...repository, cwd: root }, args, { signal: pace.signal }))
        return "it has staged changes";
      continue;
    }
    const [here, there] = [current.manifest, target].map(({ repositories }) =>
      repositories.find((state) => state.path === toText(path)),
    );
    if (!here || !there)
      return `the checkpoint does not come from the repository in ${repository.cwd}`;
    const { head, merge } = here.history;
    if (merge) return "a merge is in progress";
    const committed = await flatten(
      vault.objects,
      head ? (await vault.commit(head)).tree : emptyTree,
      pace,
    );
    const unstaged = (entry: Area["index"][number]) =>
      entry.stage === 0 && sameEntry(entry, committed.get(entry.path));
    if (committed.size !== area.index.length || !area.index.every(unstaged))
      return "it has staged changes";
    if (head && !(await leadsTo(vault, repository, head, there, pace))) return behind;
  }
  return undefined;
}

/** The paths whose file is not what the index has. `git status` would tell, but it runs filters. */
export async function uncommittedIn(vault: Vault, root: string, current: Snapshot, pace: Pace) {
  const files = new Map(current.files.map((file) => [file.path, file]));
  const found = new Set<string>();
  for (const area of current.areas) {
    const untracked = area.untracked.filter((name) => !name.endsWith("/"));
    for (const path of untracked.concat(await modifiedIn(vault, root, area, files, pace)))
      found.add(below(area.path, path));
  }
  return found;
}

async function modifiedIn(
  vault: Vault,
  root: string,
  area: Area,
  files: Map<string, Entry>,
  { signal }: Pace,
) {
  const differing = area.index.filter((entry) => {
    const file = files.get(below(area.path, entry.path));
    if (!file && (entry.mode === modes.submodule || entry.tag.toUpperCase() === "S")) return false;
    return !sameEntry(entry, file);
  });
  if (!area.repository || differing.length === 0) return [];
  // A checkout may have converted them. Then the index still has their size and time.
  const { gitDir, cwd } = area.repository;
  const site = {
    ...vault.siteOver(cwd, join(gitDir, "index")),
    cwd: join(root, toText(area.path)),
  };
  const autocrlf = await git(area.repository, ["config", "--default=false", "core.autocrlf"], {
    signal,
  });
  const settings = [`core.autocrlf=${autocrlf.trim()}`];
  const modified = new Set(
    records(await git(site, ["ls-files", "-z", "--modified"], { signal, settings }), "\0"),
  );
  return differing
    .filter(({ path, tag }) => tag !== "H" || modified.has(path))
    .map(({ path }) => path);
}
