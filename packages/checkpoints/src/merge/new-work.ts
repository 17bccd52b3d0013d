import { toText } from "../disk/paths.ts";
import { shortName } from "../git/refs.ts";
import { gitRecords } from "../git/run.ts";
import { asLabel } from "../labels.ts";
import type { Pace } from "../pace.ts";
import { type Manifest, tipsOf } from "../storage/manifest.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import { scratchRepository } from "./scratch-git.ts";
import { changesBetween } from "./sides.ts";

export interface NewWork {
  /** What a merge from the closest of the other checkpoints would bring. */
  paths: string[];
  /** Whether HEAD has commits that they lack, and that were not pushed. */
  hasCommits: boolean;
  /** The stashes, and the branches and tags with such commits that HEAD lacks too. No merge brings these. */
  aside: string[];
}

/**
 * What checkpoint `id` has beyond the captures that it builds on, and beyond the files and HEADs of
 * `others`. Those that are not in the storage are ignored.
 */
export async function newWork(
  storage: CheckpointStorage,
  id: string,
  others: string[],
  pace: Pace,
): Promise<NewWork> {
  const last = await storage.manifest(id);
  const refs = await refsOf(storage, last);
  const known = new Set(refs.flatMap(([name, at]) => (name.startsWith("refs/remotes/") ? at : [])));
  for (const base of storage.bases()) {
    const manifest = await storage.manifest(base.id);
    for (const commit of headsOf(manifest)) known.add(commit);
    for (const [, commit] of await refsOf(storage, manifest)) known.add(commit);
  }
  let closest: string[] | undefined;
  for (const each of new Set(others)) {
    if (!storage.has(each)) continue;
    const manifest = await storage.manifest(each);
    for (const commit of headsOf(manifest)) known.add(commit);
    const changes = await changesBetween({ storage, pace }, manifest, last);
    if (!closest || changes.length < closest.length) closest = changes.map(({ path }) => path);
  }

  const shallow = last.repositories.flatMap(({ history }) => history.shallow);
  using repository = scratchRepository(storage, {}, shallow);
  /** Those of `tips` with a commit that none of `known` has. */
  async function unknownAmong(tips: string[]): Promise<Set<string>> {
    const asked = [...new Set(tips).difference(known)];
    if (asked.length === 0) return new Set();
    const options = {
      input: [...asked, ...Array.from(known, (at) => `^${at}`)],
      signal: pace.signal,
    };
    const list = ["rev-list", "--ignore-missing", "--stdin"];
    const commits = new Set(await gitRecords(repository, list, options));
    // A tag's id is not its commit's.
    const input = asked.map((tip) => `${tip}^{}`);
    const peel = ["cat-file", "--batch-check=%(objectname)"];
    const peeled = await gitRecords(repository, peel, { ...options, input });
    return new Set(asked.filter((_, at) => commits.has(peeled[at] ?? "")));
  }
  const hasCommits = !closest || (await unknownAmong(headsOf(last))).size > 0;
  for (const commit of headsOf(last)) known.add(commit);
  const apart = await unknownAmong(refs.map(([, commit]) => commit));
  const aside = [
    ...refs.flatMap(([name, commit]) => (apart.has(commit) ? asLabel(shortName(name)) : [])),
    ...(last.leftBehind?.items ?? []).flatMap(({ kind, name }) =>
      kind === "stash" || kind === "branch" ? name : [],
    ),
  ];
  return { paths: (closest ?? []).map(toText), hasCommits, aside };
}

function headsOf({ repositories }: Manifest): string[] {
  return repositories.flatMap(({ history }) => tipsOf(history));
}

async function refsOf(storage: CheckpointStorage, { repositories }: Manifest) {
  return (await Array.fromAsync(repositories, ({ history }) => storage.refsOf(history))).flat();
}
