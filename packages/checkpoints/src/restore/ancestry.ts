import { git, gitAgrees } from "../git/run.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { withBoundary } from "../snapshot/whole-history.ts";
import type { History } from "../storage/manifest.ts";
import type { RestoreJob } from "./job.ts";

/** Whether one of `tips` is or comes from `commit`, as far as the repository knows. */
export async function descends(
  job: RestoreJob,
  repository: UserRepository,
  tips: string[],
  commit: string,
) {
  if (tips.includes(commit)) return true;
  for (const tip of new Set(tips).difference(await lackedBy(job, repository, tips))) {
    const args = ["merge-base", "--is-ancestor", commit, tip];
    if (await gitAgrees(repository, args, job.pace.signal)) return true;
  }
  return false;
}

/** Whether moving from `commit` to the HEAD of a checkpoint's history leaves no commit behind. */
export async function leadsTo(
  job: RestoreJob,
  repository: UserRepository,
  commit: string,
  history: History,
) {
  if (await carries(job, history, commit)) return true;
  const { head, shallow, whole } = history;
  const carried = whole ? undefined : await job.storage.commitsOf({ head, shallow }, job.pace);
  const notCarried: string[] = [];
  for (const id of shallow) {
    if (carried ? carried.has(id) : await carries(job, history, id))
      notCarried.push(...(await job.storage.commit(id)).parents);
  }
  return descends(job, repository, notCarried, commit);
}

/** Whether `commit` is the HEAD of a checkpoint's history, or one of the commits below it that are carried. */
export async function carries({ storage, pace }: RestoreJob, history: History, commit: string) {
  const { head, shallow, whole } = history;
  if (!whole) return (await storage.commitsOf({ head, shallow }, pace)).has(commit);
  if (!head || head === commit) return !!head;
  if (!storage.objects.has(commit)) return false;
  using location = withBoundary(storage, { commonDir: storage.directory }, shallow);
  return await gitAgrees(location, ["merge-base", "--is-ancestor", commit, head], pace.signal);
}

/** Those of `ids` that the repository does not have: all of them, if there is no repository yet. */
export async function lackedBy(
  job: RestoreJob,
  repository: UserRepository | undefined,
  ids: string[],
) {
  if (!repository || ids.length === 0) return new Set(ids);
  const args = ["cat-file", "--buffer", "--batch-check=%(objectname)"];
  const options = { input: ids, signal: job.pace.signal };
  const output = await git(job.storage.locationOfObjects(repository), args, options);
  return new Set(output.match(/^\w+(?= missing$)/gm));
}
