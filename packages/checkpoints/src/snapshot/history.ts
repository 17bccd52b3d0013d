import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isGone, readText, statOf, unless } from "../disk/files.ts";
import { keyOfFiles } from "../disk/stamp.ts";
import { carriedSettings, readConfig, usesSha1 } from "../git/config.ts";
import { readRefs } from "../git/refs.ts";
import { gitAnswer, gitRecords } from "../git/run.ts";
import { readMerge, type UserRepository } from "../git/user-repository.ts";
import { checkpointLimits } from "../limits.ts";
import { type History, maxRefs, tipsOf } from "../storage/manifest.ts";
import { type Leftover, stashOf, tagsAmong, type UnpushedBranches } from "./left-behind.ts";

/** A shallow repository with no more commits than this is carried whole. */
const shortHistory = 1000;

/** Equal for as long as `readHistory` would say the same. Undefined if that cannot be told yet. */
export function historyKey({ gitDir, commonDir }: UserRepository): string | undefined {
  const list = () => readdirSync(join(commonDir, "refs"), { recursive: true, encoding: "utf8" });
  const refs = unless(isGone, list)?.map((name) => `refs/${name}`);
  if (!refs) return undefined;
  const own = ["HEAD", "MERGE_HEAD", "MERGE_MSG", "reftable"];
  const shared = ["config", "packed-refs", "shallow", "info/exclude", "logs/refs/stash", ...refs];
  return keyOfFiles([
    ...own.map((name) => `${gitDir}/${name}`),
    ...[...shared, "info/attributes", "reftable"].map((name) => `${commonDir}/${name}`),
  ]);
}

export interface FoundHistory {
  /** Which commits are `shallow` is known only once they have been copied. */
  history: Omit<History, "shallow">;
  /** The commits to carry. */
  commits: Set<string>;
  /** The stash entries, branches and tags that are not carried. */
  leftovers: Leftover[];
}

/** The branches in `also` are carried too. Undefined if the repository uses SHA-256. */
export async function readHistory(
  repository: UserRepository,
  { unpushed, also }: { unpushed: UnpushedBranches; also: string[] },
  signal?: AbortSignal,
): Promise<FoundHistory | undefined> {
  const { commonDir } = repository;
  const [{ refs, branch, head, hasStash }, settings] = await Promise.all([
    readRefs(repository, signal),
    readConfig(repository, signal),
  ]);
  if (!usesSha1(settings)) return undefined;
  const merge = readMerge(repository);
  const others = [...refs].filter(([name]) => also.includes(name));
  const branches =
    others.length > 0 ? others.map(([name, { id }]): [string, string] => [name, id]) : undefined;
  const commits = await carriedCommits(repository, tipsOf({ head, merge, branches }), signal);

  const upstream = refs.get(branch ?? "")?.upstream ?? "";
  const ahead = refs.get(upstream);
  // An upstream that a fetch took past the carried commits travels at the last one that it shares.
  if (head && ahead && !commits.has(ahead.id))
    ahead.id = (await gitAnswer(repository, ["merge-base", head, ahead.id], signal)) ?? "";
  const history: FoundHistory["history"] = {
    branch,
    head,
    merge,
    refs: [...refs]
      .filter(([name, { id }]) => name !== branch && commits.has(id))
      .slice(0, maxRefs)
      .map(([name, { id }]) => [name, id]),
    config: carriedSettings(settings, branch?.slice("refs/heads/".length)),
    exclude: readText(join(commonDir, "info", "exclude")),
    branches,
  };
  const carried = new Set([branch ?? "", ...history.refs.map(([name]) => name)]);
  const leftovers = await Promise.all([
    hasStash ? stashOf(repository, signal) : [],
    unpushed.among(repository, refs, carried, signal),
  ]);
  return { history, commits, leftovers: [...leftovers.flat(), ...tagsAmong(refs, carried)] };
}

/** The commits that no remote is known to have, and the first ones below them. */
async function carriedCommits(repository: UserRepository, tips: string[], signal?: AbortSignal) {
  if (tips.length === 0) return new Set<string>();
  const list = async (limit: number, ...args: string[]) => {
    const command = ["rev-list", `--max-count=${limit + 1}`, "--stdin", ...args];
    const listed = await gitRecords(repository, command, { input: tips, signal });
    return new Set([...tips, ...listed.map((id) => id.replace("-", ""))]);
  };
  // A restored repository is shallow. Its pushed commits are carried too, or the clone that it came
  // from would get a history with a gap.
  if (statOf(join(repository.commonDir, "shallow"))) {
    const all = await list(shortHistory);
    if (all.size <= shortHistory) return all;
  }
  return list(checkpointLimits.commits, "--boundary", "--not", "--remotes");
}
