import { toText } from "../disk/paths.ts";
import { gitAnswer, gitRecords } from "./run.ts";
import type { UserRepository } from "./user-repository.ts";

/** The rules of git-check-ref-format. */
export function isRefName(name: string): boolean {
  return (
    /^refs\/(heads|remotes|tags)\//.test(name) &&
    !/[\p{Cc} ~^:?*[\\\ufffd]|\.\.|@\{|\/[./]|\.lock(\/|$)|[./]$/u.test(name)
  );
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/\w+\//, "");
}

export interface Ref {
  id: string;
  /** When its commit or annotated tag was made, in seconds. */
  createdAt: number;
  upstream: string;
  /** The worktree that has this branch checked out, or "". */
  worktree: string;
}

export type Refs = Awaited<ReturnType<typeof readRefs>>;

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
  const [listed, current] = await Promise.all([
    gitRecords(repository, ["for-each-ref", format, ...kinds], { signal }),
    gitAnswer(repository, ["symbolic-ref", "-q", "HEAD"], signal),
  ]);
  const refs = new Map<string, Ref>();
  const symbolic: [name: string, target: string][] = [];
  let hasStash = false;
  for (const line of listed) {
    const [name = "", id = "", target, upstream = "", worktree = "", time] =
      toText(line).split("\0");
    if (target && isRefName(name) && isRefName(target)) symbolic.push([name, target]);
    if (!target && isRefName(name))
      refs.set(name, { id, createdAt: Number(time), upstream, worktree });
    hasStash ||= name === "refs/stash";
  }
  const branch = current?.startsWith("refs/heads/") && isRefName(current) ? current : undefined;
  const head = branch
    ? refs.get(branch)?.id
    : await gitAnswer(repository, ["rev-parse", "-q", "--verify", "HEAD"], signal);
  return { refs, symbolic, branch, head, hasStash };
}
