import { readdirSync } from "node:fs";
import { join } from "node:path";
import { FarhandError } from "@farhand/core";
import { carriedSettings, readConfig } from "./git-config.ts";
import { asLines, git, records } from "./git.ts";
import { stashOf, tagsAmong, type UnpushedBranches } from "./left-behind.ts";
import { checkpointLimits } from "./limits.ts";
import { type History, isRefName, maxRefs, tipsOf } from "./manifest.ts";
import { isGone, look, textOf, toText } from "./paths.ts";
import { stampOf } from "./stamp.ts";
import type { UserRepository } from "./user-repository.ts";

/** A shallow repository with no more commits than this is carried whole. */
const shortHistory = 1000;

/** Equal for as long as `readHistory` would say the same. Nothing if that cannot be told yet. */
export function historyStamp({ gitDir, commonDir }: UserRepository): string | undefined {
  const lookedAt = Date.now();
  let refs: string[];
  try {
    refs = readdirSync(join(commonDir, "refs"), { recursive: true, encoding: "utf8" });
  } catch (error) {
    if (isGone(error)) return undefined;
    throw error;
  }
  const stamps = [
    ...["HEAD", "MERGE_HEAD", "MERGE_MSG", "reftable"].map((name) => `${gitDir}/${name}`),
    ...["config", "packed-refs", "shallow", "info/exclude", "logs/refs/stash", "reftable"].map(
      (name) => `${commonDir}/${name}`,
    ),
    ...refs.map((name) => `${commonDir}/refs/${name}`),
  ].map((path) => {
    const stats = look(path);
    return stats ? stampOf(stats, lookedAt) : null;
  });
  return stamps.includes(undefined) ? undefined : JSON.stringify([gitDir, refs, stamps]);
}

export interface Ref {
  id: string;
  /** When its commit or annotated tag was made, in seconds. */
  createdAt: number;
  upstream: string;
  /** The worktree that has this branch checked out, or "". */
  worktree: string;
}

export async function readRefs(repository: UserRepository, signal?: AbortSignal) {
  const fields = [
    "refname",
    "objectname",
    "symref",
    "upstream",
    "worktreepath",
    "creatordate:unix",
  ];
  const format = `--format=${fields.map((field) => `%(${field})`).join("%00")}`;
  const kinds = ["refs/heads", "refs/remotes", "refs/tags", "refs/stash"];
  const [listed, named] = await Promise.all([
    git(repository, ["for-each-ref", format, ...kinds], { signal }),
    git(repository, ["symbolic-ref", "-q", "HEAD"], { signal, mayDecline: true }),
  ]);
  const refs = new Map<string, Ref>();
  let hasStash = false;
  for (const line of records(toText(listed))) {
    const [name = "", id = "", symbolic, upstream = "", worktree = "", time] = line.split("\0");
    if (!symbolic && isRefName(name))
      refs.set(name, { id, createdAt: Number(time), upstream, worktree });
    hasStash ||= name === "refs/stash";
  }
  const name = toText(named.slice(0, -1));
  const branch = name.startsWith("refs/heads/") && isRefName(name) ? name : undefined;
  const head = branch
    ? refs.get(branch)?.id
    : (
        await git(repository, ["rev-parse", "-q", "--verify", "HEAD"], { signal, mayDecline: true })
      ).trim();
  return { refs, branch, head: head || undefined, hasStash };
}

/**
 * All of a `History` that can be told before its commits have been copied, those commits, and what
 * stays behind. The branches in `also` are carried too. Nothing if the repository uses SHA-256.
 */
export async function readHistory(
  repository: UserRepository,
  { unpushed, also }: { unpushed: UnpushedBranches; also: string[] },
  signal?: AbortSignal,
) {
  const { gitDir, commonDir } = repository;
  const [{ refs, branch, head, hasStash }, settings] = await Promise.all([
    readRefs(repository, signal),
    readConfig(repository, signal),
  ]);
  if (settings.some(([key, value]) => key === "extensions.objectformat" && value !== "sha1"))
    return undefined;
  const heads = textOf(join(gitDir, "MERGE_HEAD")).match(/^[0-9a-f]{40}$/gm);
  const merge = heads
    ? { heads: [...heads], message: textOf(join(gitDir, "MERGE_MSG")) }
    : undefined;
  const others = [...refs].filter(([name]) => also.includes(name));
  const branches =
    others.length > 0 ? others.map(([name, { id }]): [string, string] => [name, id]) : undefined;
  const commits = await carriedCommits(repository, tipsOf({ head, merge, branches }), signal);

  const upstream = refs.get(branch ?? "")?.upstream ?? "";
  const ahead = refs.get(upstream);
  if (head && ahead && !commits.has(ahead.id)) {
    // It comes as it was before the fetch that took it past what is carried.
    ahead.id = (
      await git(repository, ["merge-base", head, ahead.id], { signal, mayDecline: true })
    ).trim();
  }
  const history: Omit<History, "shallow"> = {
    branch,
    head,
    merge,
    refs: [...refs]
      .filter(([name, { id }]) => name !== branch && commits.has(id))
      .slice(0, maxRefs)
      .map(([name, { id }]) => [name, id]),
    config: carriedSettings(settings, branch?.slice("refs/heads/".length)),
    exclude: textOf(join(commonDir, "info", "exclude")),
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
    const options = { input: asLines(tips), signal };
    const output = await git(
      repository,
      ["rev-list", `--max-count=${limit + 1}`, "--stdin", ...args],
      options,
    );
    return new Set([...tips, ...records(output.replaceAll("-", ""))]);
  };
  // A restored repository is shallow. Keeping what it has pushed since lets it go back to the
  // clone that it came from with no gap in between.
  if (look(join(repository.commonDir, "shallow"))) {
    const all = await list(shortHistory);
    if (all.size <= shortHistory) return all;
  }
  return list(checkpointLimits.commits, "--boundary", "--not", "--remotes");
}

export function tooMuchHistory(repository: UserRepository, limit: string): FarhandError {
  return new FarhandError(
    "limit_exceeded",
    `HEAD, what is staged and the commits that no remote has come to more than ${limit} in ${repository.cwd}. Push the commits, or raise the limit.`,
  );
}
