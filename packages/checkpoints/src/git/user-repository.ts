import { dirname, join, resolve } from "node:path";
import { readText, statOf } from "../disk/files.ts";
import type { GitLocation } from "./run.ts";

/** A repository that belongs to the user. */
export interface UserRepository extends GitLocation {
  /** Holds what each linked worktree has for itself: HEAD, the index, a merge. */
  gitDir: string;
  /** Holds what they share: objects, refs, config. */
  commonDir: string;
}

export function userRepository(cwd: string, gitDir: string, commonDir = gitDir): UserRepository {
  return { cwd, gitDir, commonDir, env: { GIT_DIR: gitDir, GIT_WORK_TREE: cwd } };
}

/** The repository whose working tree starts at `root`. */
export function repositoryAt(root: string): UserRepository | undefined {
  const dotGit = join(root, ".git");
  const gitDir = resolve(root, /^gitdir: (.*)/.exec(readText(dotGit))?.[1] ?? dotGit);
  if (!statOf(join(gitDir, "HEAD"))) return undefined;
  const commonDir = resolve(gitDir, readText(join(gitDir, "commondir")).trim());
  if (!statOf(join(commonDir, "objects")) || !statOf(join(commonDir, "refs"))) return undefined;
  return userRepository(root, gitDir, commonDir);
}

/** The nearest repository at or above `directory`. */
export function repositoryAround(directory: string): UserRepository | undefined {
  const parent = dirname(directory);
  return repositoryAt(directory) ?? (parent === directory ? undefined : repositoryAround(parent));
}

/** The merge that is in progress, if any. */
export function readMerge({ gitDir }: UserRepository) {
  const heads = readText(join(gitDir, "MERGE_HEAD")).match(/^[0-9a-f]{40}$/gm);
  return heads ? { heads: [...heads], message: readText(join(gitDir, "MERGE_MSG")) } : undefined;
}

/** The git commands that are in progress. A merge is not among them, since a checkpoint carries it. */
export function operationsIn({ gitDir }: UserRepository): string[] {
  const has = (name: string) => statOf(join(gitDir, name)) !== undefined;
  const names: string[] = [];
  if (has("rebase-apply")) names.push(has("rebase-apply/applying") ? "am" : "rebase");
  else if (has("rebase-merge")) names.push("rebase");
  else if (has("CHERRY_PICK_HEAD")) names.push("cherry-pick");
  else if (has("REVERT_HEAD")) names.push("revert");
  else if (has("sequencer"))
    names.push(readText(join(gitDir, "sequencer/todo")).startsWith("r") ? "revert" : "cherry-pick");
  if (has("BISECT_LOG")) names.push("bisect");
  return names;
}
