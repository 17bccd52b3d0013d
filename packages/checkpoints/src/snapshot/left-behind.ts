import { type LeftBehind, leftBehindLimits } from "@farhand/core/workdirs";
import { toText } from "../disk/paths.ts";
import { type Ref, shortName } from "../git/refs.ts";
import { asLines, gitRecords } from "../git/run.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { asLabel } from "../labels.ts";

type Item = LeftBehind["items"][number];

/** Something that one repository has and its checkpoint lacks. */
export type Leftover = Omit<Item, "repository">;

/** Cuts `items` to what a manifest may hold. Undefined if there are none. */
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

export async function stashOf(repository: UserRepository, signal?: AbortSignal) {
  const args = ["rev-list", "--walk-reflogs", "--format=:%s", "refs/stash", "--"];
  return (await gitRecords(repository, args, { signal }))
    .filter((line) => line.startsWith(":"))
    .map((line, at): Leftover => ({
      kind: "stash",
      name: `stash@{${at}}: ${toText(line.slice(1))}`,
    }));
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
          : new Set(await gitRecords(repository, args, { input: asked, signal }));
      for (const commit of asked) this.#unpushed.set(commit, found.has(commit));
    }
    return local
      .filter(([, { id }]) => this.#unpushed.get(id))
      .map(([name]) => ({ kind: "branch", name: shortName(name) }));
  }
}
