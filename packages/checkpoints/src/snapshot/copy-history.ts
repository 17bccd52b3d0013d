import { hasCode } from "@farhand/core";
import { shortName } from "../git/refs.ts";
import { type GitLocation, gitRecords } from "../git/run.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { checkpointLimits } from "../limits.ts";
import type { Pace } from "../pace.ts";
import { type History, tipsOf } from "../storage/manifest.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import { copyObjects, tooMuchHistory } from "./copy-objects.ts";
import type { Leftover } from "./left-behind.ts";
import type { Secrets } from "./listing.ts";
import {
  type CarriedHistory,
  readView,
  type RepositoryView,
  tipsIn,
  wholeHistory,
  withBoundary,
} from "./whole-history.ts";
import { beforeSecrets } from "./withheld.ts";

/**
 * Stores what a repository has added to the history in the adopted packs. `also` names the branches
 * that a restore is about to move. Undefined if the repository is none of the project's, or lacks
 * objects.
 */
export async function readCopyHistory(
  storage: CheckpointStorage,
  repository: UserRepository,
  { path, also, secrets }: { path: string; also: string[]; secrets?: Secrets },
  pace: Pace,
): Promise<CarriedHistory | undefined> {
  const bases = await basesOf(storage, repository, path, pace);
  if (bases.length === 0) return undefined;
  const view = await readView(repository, pace.signal);
  if (!view) return undefined;
  const branches = view.refs.filter(([name]) => also.includes(name));
  if (branches.length > 0) view.history.branches = branches;

  const ids = [...new Set(bases.flatMap(({ whole }) => whole?.packs ?? []))];
  const packs = storage.objects.packs(ids);
  const isPacked = (id: string) => packs.some((pack) => pack.has(id));
  // The packs end at the project's boundary, even if the copy has since been deepened.
  const boundary = new Set([...view.shallow, ...bases.flatMap(({ shallow }) => shallow)]);

  async function store(wanted: RepositoryView): Promise<CarriedHistory | undefined> {
    const tips = tipsIn(wanted).filter((id) => !isPacked(id));
    if (wanted.refs.length > checkpointLimits.refs)
      throw tooMuchHistory(repository, `${checkpointLimits.refs} branches and tags`);
    const revisions = await revisionsBeyond(storage, tips, bases);
    using location = withBoundary(storage, repository, boundary);
    const added = await objectsIn(repository, location, revisions, pace);
    if (secrets && added.length > 0) {
      const safe = await beforeSecrets(location, wanted, { secrets, revisions }, pace.signal);
      if (safe !== wanted) return await store(safe);
    }
    if (!(await copyObjects(storage, repository, added, pace))) return undefined;
    const listed = new Set(added);
    const shallow: string[] = [];
    for (const id of boundary) {
      if (!isPacked(id) && !listed.has(id)) continue;
      const isCut =
        wanted.shallow.includes(id) || !(await storage.commit(id)).parents.every(isPacked);
      if (isCut) shallow.push(id);
    }
    return wholeHistory(storage, wanted, { packs: ids, shallow: shallow.sort() });
  }

  // After a large fetch, the fetched refs stay behind; and if that is not enough, other branches too.
  const without = (kinds: RegExp) =>
    leaving(view, ([name, id]) => kinds.test(name) && !isPacked(id));
  const orElse = (kinds: RegExp) => (error: unknown) => {
    if (!hasCode(error, "limit_exceeded")) throw error;
    return store(without(kinds));
  };
  return store(view)
    .catch(orElse(/^refs\/(remotes|tags)\//))
    .catch(orElse(/^refs\//));
}

/** What the adopted captures have of this repository: those at its path, or else, as it may have been moved, whose HEAD it has. */
async function basesOf(
  storage: CheckpointStorage,
  repository: UserRepository,
  path: string,
  { signal }: Pace,
): Promise<History[]> {
  const manifests = await Promise.all(storage.bases().map(({ id }) => storage.manifest(id)));
  const states = manifests.flatMap((it) => it.repositories).filter((it) => it.history.whole);
  const here = states.filter((state) => state.path === path).map(({ history }) => history);
  const born = states.map(({ history }) => history).filter(({ head }) => head);
  if (here.length > 0 || born.length === 0) return here;
  const input = born.map(({ head = "" }) => head);
  const args = ["cat-file", "--batch-check=%(objecttype)"];
  const types = await gitRecords(storage.locationOfObjects(repository), args, { input, signal });
  return born.filter((_, at) => types[at] === "commit");
}

/** Selects what `tips` reach and the bases do not. */
async function revisionsBeyond(storage: CheckpointStorage, tips: string[], bases: History[]) {
  if (tips.length === 0) return [];
  const known = new Set<string>();
  for (const base of bases) {
    for (const id of tipsOf(base)) known.add(id);
    for (const [, id] of await storage.refsOf(base)) known.add(id);
  }
  return [...tips, ...Array.from(known, (id) => `^${id}`)];
}

/** The ids of the objects that `revisions` select, and perhaps of some more. */
async function objectsIn(
  repository: UserRepository,
  location: GitLocation,
  revisions: string[],
  { signal }: Pace,
): Promise<string[]> {
  if (revisions.length === 0) return [];
  const options = { input: revisions, signal };
  const list = (...args: string[]) =>
    gitRecords(location, ["rev-list", ...args, "--ignore-missing", "--stdin"], options);
  const { commits } = checkpointLimits;
  const [count] = await list("--count", `--max-count=${commits + 1}`);
  if (Number(count) > commits) throw tooMuchHistory(repository, `${commits} commits`);
  const listed = await list("--objects", "--no-object-names", "--missing=print");
  return listed.map((id) => id.replace("?", ""));
}

function leaving(view: RepositoryView, isLeft: (ref: [string, string]) => boolean): RepositoryView {
  const left = view.refs.filter(isLeft).map(([name]): Leftover => ({
    kind: name.startsWith("refs/tags/") ? "tag" : "branch",
    name: shortName(name),
  }));
  const refs = view.refs.filter((ref) => !isLeft(ref));
  return { ...view, refs, leftovers: [...view.leftovers, ...left] };
}
