import { FarhandError } from "@farhand/core";
import { below, toBytes, toText, within } from "../disk/paths.ts";
import { shortName } from "../git/refs.ts";
import { type GitLocation, gitRecords } from "../git/run.ts";
import type { Entry } from "../git/trees.ts";
import type { NamedId } from "../storage/ref-lists.ts";
import type { Leftover } from "./left-behind.ts";
import type { Area, Secrets } from "./listing.ts";
import type { RepositoryView } from "./whole-history.ts";

/** What no snapshot of a directory has, whatever git's ignore rules say. Paths have forward slashes. */
export interface Withheld {
  /** Secrets. They are left out even if they are staged, and so is any new commit that has one. */
  paths: string[];
  /** The git ids of contents that are left out in the same way, under any name. */
  blobs: string[];
  /** When the first secret was put there, in milliseconds. */
  since: number;
  /** Whether an untracked file is left out. */
  isByProduct: (path: string) => boolean;
}

/** `area` without what is withheld. What is secret only by its content is for `withoutSecrets` to find. */
export function withhold(area: Area, withheld: Withheld): Area {
  const paths = new Set(withheld.paths.map(toBytes));
  const blobs = new Set(withheld.blobs);
  const has: Secrets["has"] = ({ path, id }) => blobs.has(id) || paths.has(below(area.path, path));
  const left = new Set(paths);
  for (const path of area.untracked.map((name) => below(area.path, name)))
    if (withheld.isByProduct(toText(path))) left.add(path);
  return {
    ...area,
    index: area.index.some(has) ? area.index.filter((entry) => !has(entry)) : area.index,
    untracked: area.untracked.filter((name) => !left.has(below(area.path, name))),
    paths: area.paths.filter((path) => !left.has(path)),
    secrets: paths.size > 0 ? { has, since: withheld.since } : undefined,
  };
}

/** Drops the files that hold a secret under another name. A tracked one counts as it is staged. */
export function withoutSecrets<File extends Entry>(files: File[], areas: Area[]): File[] {
  const secrets = areas[0]?.secrets;
  if (!secrets || !files.some(secrets.has)) return files;
  const stagedAs = (path: string) =>
    areas
      .filter((area) => !area.path || path.startsWith(`${area.path}/`))
      .flatMap((area) => area.index.find((entry) => entry.path === within(area.path, path)) ?? []);
  return files.flatMap((file) => {
    if (!secrets.has(file)) return [file];
    const [staged] = stagedAs(file.path);
    return staged?.mode === file.mode ? [{ ...file, id: staged.id }] : [];
  });
}

/** Those of `commits` that add or change a secret, each with the path of one. */
export async function commitsWithSecrets(
  location: GitLocation,
  secrets: Secrets,
  commits: Iterable<string>,
  signal: AbortSignal | undefined,
): Promise<Map<string, string>> {
  const args = ["diff-tree", "--stdin", "-z", "-r", "-m", "--root", "--no-renames"];
  // Git reads lines here, even with -z.
  const input = [Array.from(commits, (id) => `${id}\n`).join("")];
  const records = await gitRecords(location, [...args, "--diff-filter=d"], { input, signal });
  const found = new Map<string, string>();
  for (let at = 0, commit = ""; at < records.length; at++) {
    const record = records[at] ?? "";
    if (!record.startsWith(":")) commit = record;
    else {
      const file = { id: record.split(" ")[3] ?? "", path: records[++at] ?? "" };
      if (secrets.has(file)) found.set(commit, toText(file.path));
    }
  }
  return found;
}

/** A capture takes all of a history, and so none in which a secret has been committed. */
export async function refuseCommittedSecrets(
  { repository, secrets }: Area,
  signal: AbortSignal | undefined,
): Promise<void> {
  if (!repository || !secrets) return;
  const since = `--max-age=${Math.floor(secrets.since / 1000)}`;
  const args = ["rev-list", "--ignore-missing", since, "--branches", "--tags", "--remotes", "HEAD"];
  const commits = await gitRecords(repository, [...args, "--"], { signal });
  for (const [commit, path] of await commitsWithSecrets(repository, secrets, commits, signal)) {
    const message = `Commit ${commit.slice(0, 12)} in ${repository.cwd} has ${path}, which is one of the project's secrets, so no copy of it can be made. Take the file out of that commit.`;
    throw new FarhandError("conflict", message);
  }
}

/** `view`, with each ref taken back to its last commit from before a secret was committed in `revisions`. */
export async function beforeSecrets(
  location: GitLocation,
  view: RepositoryView,
  { secrets, revisions }: { secrets: Secrets; revisions: string[] },
  signal: AbortSignal | undefined,
): Promise<RepositoryView> {
  const args = [
    "rev-list",
    "--parents",
    "--topo-order",
    "--reverse",
    "--ignore-missing",
    "--stdin",
  ];
  const lines = await gitRecords(location, args, { input: revisions, signal });
  const ids = lines.map((line) => line.slice(0, 40));
  const marked = ids.length > 0 && (await commitsWithSecrets(location, secrets, ids, signal));
  if (!marked || marked.size === 0) return view;

  /** For each commit that is left out, the one that stands for it. */
  const standIns = new Map<string, string | undefined>();
  const standInFor = (id?: string) => (id && standIns.has(id) ? standIns.get(id) : id);
  for (const line of lines) {
    const [id = "", ...parents] = line.split(" ");
    if (marked.has(id) || parents.some((parent) => standIns.has(parent)))
      standIns.set(id, standInFor(parents[0]));
  }

  const tags = view.refs.filter(([name]) => name.startsWith("refs/tags/")).map(([, id]) => id);
  const peel = ["cat-file", "--batch-check=%(objectname)"];
  const peeled = await gitRecords(location, peel, { input: tags.map((id) => `${id}^{}`), signal });
  // A tag names one commit for good, so it is not pointed at another.
  const lostTags = new Set(tags.filter((_, at) => standIns.has(peeled[at] ?? "")));
  const leftovers: Leftover[] = [...view.leftovers];
  const takeBack = ([name, id]: NamedId): NamedId[] => {
    const kept = name.startsWith("refs/tags/") && lostTags.has(id) ? undefined : standInFor(id);
    if (kept !== id) leftovers.push({ kind: "secret-commits", name: shortName(name) });
    return kept ? [[name, kept]] : [];
  };
  const { branch = "HEAD", head, merge, branches } = view.history;
  const history = {
    ...view.history,
    head: head && takeBack([branch, head])[0]?.[1],
    merge: merge?.heads.some((id) => standIns.has(id)) ? undefined : merge,
    branches: branches?.flatMap(takeBack),
  };
  return { ...view, history, refs: view.refs.flatMap(takeBack), leftovers };
}
