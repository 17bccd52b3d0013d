import { join } from "node:path";
import { type LeftBehind, leftBehindLimits } from "@farhand/core";
import { asLines, git, records } from "./git.ts";
import type { Ref } from "./history.ts";
import { look, textOf, toText } from "./paths.ts";
import type { UserRepository } from "./user-repository.ts";

type Item = LeftBehind["items"][number];

/** Something that one repository has and its checkpoint lacks. */
export type Leftover = Omit<Item, "repository">;

/** Cuts `items` to what a manifest may hold. Nothing if there are none. */
export function bounded(items: Item[]): LeftBehind | undefined {
  if (items.length === 0) return undefined;
  const shown = [...Map.groupBy(items, ({ kind }) => kind).values()]
    .flatMap((group) => group.slice(0, leftBehindLimits.ofEachKind))
    .map(({ kind, name, repository }) => ({
      kind,
      name: asLabel(name),
      repository: asLabel(repository),
    }));
  return { items: shown, more: items.length - shown.length };
}

/** One short line that is safe to print. */
export function asLabel(text: string): string {
  const { nameLength } = leftBehindLimits;
  const short = text.length > nameLength ? `${text.slice(0, nameLength - 1)}…` : text;
  return short.toWellFormed().replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, "?");
}

/** A merge is not among them, since it is carried. */
export function operationsIn({ gitDir }: UserRepository): Leftover[] {
  const has = (name: string) => look(join(gitDir, name)) !== undefined;
  const names: string[] = [];
  if (has("rebase-apply")) names.push(has("rebase-apply/applying") ? "am" : "rebase");
  else if (has("rebase-merge")) names.push("rebase");
  else if (has("CHERRY_PICK_HEAD")) names.push("cherry-pick");
  else if (has("REVERT_HEAD")) names.push("revert");
  else if (has("sequencer"))
    names.push(textOf(join(gitDir, "sequencer/todo")).startsWith("r") ? "revert" : "cherry-pick");
  if (has("BISECT_LOG")) names.push("bisect");
  return names.map((name) => ({ kind: "operation", name }));
}

export async function stashOf(repository: UserRepository, signal?: AbortSignal) {
  const args = ["rev-list", "--walk-reflogs", "--format=:%s", "refs/stash", "--"];
  return records(toText(await git(repository, args, { signal })))
    .filter((line) => line.startsWith(":"))
    .map((line, at): Leftover => ({ kind: "stash", name: `stash@{${at}}: ${line.slice(1)}` }));
}

/**
 * The tags that are not carried, the newest first. Git does not record which tags a remote has, so none is
 * passed over as fetched.
 */
export function tagsAmong(refs: Map<string, Ref>, carried: Set<string>): Leftover[] {
  return [...refs]
    .filter(([name]) => name.startsWith("refs/tags/") && !carried.has(name))
    .sort(([, a], [, b]) => b.createdAt - a.createdAt)
    .map(([name]) => ({ kind: "tag", name: shortName(name) }));
}

/**
 * Finds the branches whose commit no remote branch has. An old branch takes git a walk through all
 * the history since, so each answer is kept until a remote branch moves.
 */
export class UnpushedBranches {
  #remotes = "";
  #unpushed = new Map<string, boolean>();

  async among(
    repository: UserRepository,
    refs: Map<string, Ref>,
    carried: Set<string>,
    signal?: AbortSignal,
  ): Promise<Leftover[]> {
    const under = (prefix: string) => [...refs].filter(([name]) => name.startsWith(prefix));
    const remote = new Set(under("refs/remotes/").map(([, { id }]) => id));
    const local = under("refs/heads/").filter(([name]) => !carried.has(name));
    const remotes = asLines(remote);
    if (remotes !== this.#remotes) [this.#remotes, this.#unpushed] = [remotes, new Map()];
    const asked = new Set(local.map(([, { id }]) => id))
      .difference(remote)
      .difference(this.#unpushed);
    if (asked.size > 0) {
      const args = ["rev-list", "--stdin", "--not", "--remotes"];
      const found =
        remote.size === 0
          ? asked
          : new Set(records(await git(repository, args, { input: asLines(asked), signal })));
      for (const commit of asked) this.#unpushed.set(commit, found.has(commit));
    }
    return local
      .filter(([, { id }]) => this.#unpushed.get(id))
      .map(([name]) => ({ kind: "branch", name: shortName(name) }));
  }
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/\w+\//, "");
}
