import { asLines, git, gitAgrees } from "./git.ts";
import type { RepositoryState } from "./manifest.ts";
import type { Pace } from "./pace.ts";
import { objectsOf } from "./repository-reader.ts";
import type { UserRepository } from "./user-repository.ts";
import type { Vault } from "./vault.ts";

/** Whether one of `tips` is or comes from `commit`, as far as the repository knows. */
export async function descends(
  vault: Vault,
  repository: UserRepository,
  tips: string[],
  commit: string,
  pace: Pace,
) {
  if (tips.includes(commit)) return true;
  const lacking = await lackedBy(vault, repository, tips, pace);
  for (const tip of new Set(tips).difference(lacking)) {
    if (await gitAgrees(repository, ["merge-base", "--is-ancestor", commit, tip], pace.signal))
      return true;
  }
  return false;
}

/** Whether moving from `commit` to the HEAD of `state` leaves no commit behind. */
export async function leadsTo(
  vault: Vault,
  repository: UserRepository,
  commit: string,
  { history }: RepositoryState,
  pace: Pace,
) {
  const carried = await vault.commitsOf({ head: history.head, shallow: history.shallow }, pace);
  const cut = history.shallow
    .filter((id) => carried.has(id))
    .flatMap((id) => carried.get(id)?.parents ?? []);
  return carried.has(commit) || descends(vault, repository, cut, commit, pace);
}

/** Those of `ids` that the repository does not have. */
export async function lackedBy(
  vault: Vault,
  repository: UserRepository,
  ids: Iterable<string>,
  { signal }: Pace,
) {
  const args = ["cat-file", "--buffer", "--batch-check=%(objectname)"];
  const output = await git(objectsOf(repository, vault), args, { input: asLines(ids), signal });
  return new Set(output.match(/^\w+(?= missing$)/gm));
}
