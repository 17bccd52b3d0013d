import { join } from "node:path";
import { below, isSafePath, toText } from "../disk/paths.ts";
import { keyOfFiles } from "../disk/stamp.ts";
import { readIndexStats } from "../git/index-stats.ts";
import { gitRecords } from "../git/run.ts";
import { emptyBlob, type Entry, modes, TreeWriter } from "../git/trees.ts";
import { operationsIn, type UserRepository } from "../git/user-repository.ts";
import { LastResult } from "../last-result.ts";
import { checkpointLimits } from "../limits.ts";
import type { Pace } from "../pace.ts";
import {
  type History,
  maxAssumed,
  type RepositoryState,
  skippedLayer,
} from "../storage/manifest.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import { readCopyHistory } from "./copy-history.ts";
import { copyObjects, tooMuchHistory } from "./copy-objects.ts";
import { readEffective, withEffective } from "./effective-settings.ts";
import type { FilterReader } from "./filter-reader.ts";
import { type FoundHistory, historyKey, readHistory } from "./history.ts";
import { type Leftover, UnpushedBranches } from "./left-behind.ts";
import type { LfsReader } from "./lfs-reader.ts";
import type { Area, IndexEntry } from "./listing.ts";
import { type CarriedHistory, readView, type RepositoryView } from "./whole-history.ts";
import { commitsWithSecrets } from "./withheld.ts";

/** Copies the state of one of the user's repositories into the storage, each time only what is new. */
export class RepositoryReader {
  readonly filters: FilterReader;
  readonly #lfs: LfsReader;
  readonly #storage: CheckpointStorage;
  readonly #wanted: { also: string[]; unpushed: UnpushedBranches };
  readonly #writers: TreeWriter[];
  /** Commits that are in the storage with all their files. */
  readonly #copied = new Set<string>();
  readonly #found = new LastResult<FoundHistory | undefined>();
  readonly #view = new LastResult<RepositoryView | undefined>();
  readonly #whole = new LastResult<CarriedHistory | undefined>();
  readonly #shallow = new LastResult<string[] | undefined>();
  readonly #tainted = new LastResult<Map<string, string>>();
  readonly #index = new LastResult<string[] | undefined>();
  readonly #intended = new LastResult<string[]>();

  /** `also` names branches to carry besides the current one. */
  constructor(
    storage: CheckpointStorage,
    { filters, lfs }: { filters: FilterReader; lfs: LfsReader },
    also: string[] = [],
  ) {
    this.#lfs = lfs;
    this.filters = filters;
    this.#storage = storage;
    this.#wanted = { also, unpushed: new UnpushedBranches() };
    this.#writers = Array.from({ length: skippedLayer + 1 }, () => new TreeWriter(storage.objects));
  }

  /**
   * There is no `state` if only the area's files can be carried. `files` are the whole working
   * directory's. A capture gives the history, which it has `packed`.
   */
  async read(
    repository: UserRepository,
    area: Area,
    files: Entry[],
    pace: Pace,
    packed?: CarriedHistory,
  ) {
    const [{ found, stored, why }, intended, filters] = await Promise.all([
      this.#store(repository, area, files, pace, packed),
      area.prefix ? undefined : this.#intendedIn(repository, area, files, pace),
      area.prefix ? undefined : this.filters.read(repository, area, files, pace),
    ]);
    const assumed = stored?.history.whole && assumedIn(area);
    const state: RepositoryState | undefined = stored && { ...stored, intended, assumed, filters };
    if (state) state.lfs = await this.#lfs.read(repository, area, state, pace);
    const whyFilesOnly = !found ? "sha256" : area.prefix ? "subdirectory" : (why ?? "partial");
    const leftovers: Leftover[] = [
      ...(state ? [] : [{ kind: "git-state", name: whyFilesOnly } as const]),
      ...operationsIn(repository).map((name) => ({ kind: "operation", name }) as const),
      ...(found?.leftovers ?? []),
    ];
    return { state, commits: found && "commits" in found ? [...found.commits] : [], leftovers };
  }

  /** With the settings that apply there, whether the repository or its user sets them. */
  async view(
    repository: UserRepository,
    signal?: AbortSignal,
  ): Promise<RepositoryView | undefined> {
    const [view, effective] = await Promise.all([
      this.#view.get(historyKey(repository), () => readView(repository, signal)),
      readEffective(repository, signal),
    ]);
    return (
      view && {
        ...view,
        history: { ...view.history, ...withEffective(repository, view.history, effective) },
      }
    );
  }

  /** Copies the commits and the index. Nothing is `stored` if the repository lacks objects, as a partial clone may. */
  async #store(
    repository: UserRepository,
    area: Area,
    files: Entry[],
    pace: Pace,
    packed?: CarriedHistory,
  ) {
    const found = packed ?? (await this.#find(repository, area, pace));
    if (!found || area.prefix) return { found };
    const { secrets } = area;
    if (secrets && "commits" in found) {
      const look = () => commitsWithSecrets(repository, secrets, found.commits, pace.signal);
      if ((await this.#tainted.get(found.commits, look)).size > 0) return { found, why: "secrets" };
    }
    const history = "commits" in found ? await this.#cut(repository, found, pace) : found.history;
    // A file that stands in for a secret has the id of a blob that is yet to be copied.
    const storeIndex = () => this.#storeIndex(repository, area.index, secrets ? [] : files, pace);
    const index = history && (await this.#index.get(area.index, storeIndex));
    return { found, stored: index && { path: toText(area.path), history, index } };
  }

  /** All of the history, if it builds on an adopted capture's; or else what no remote has. */
  async #find(repository: UserRepository, { path, prefix, secrets }: Area, pace: Pace) {
    const key = historyKey(repository);
    const bases = prefix ? 0 : this.#storage.bases().length;
    const wanted = { path: toText(path), also: this.#wanted.also, secrets };
    const readWhole = () => readCopyHistory(this.#storage, repository, wanted, pace);
    const whole = bases > 0 && (await this.#whole.get(key && `${bases} ${key}`, readWhole));
    return whole || this.#found.get(key, () => readHistory(repository, this.#wanted, pace.signal));
  }

  async #cut(
    repository: UserRepository,
    { history, commits }: FoundHistory,
    pace: Pace,
  ): Promise<History | undefined> {
    const storeCommits = () => this.#storeCommits(repository, commits, pace);
    const shallow = await this.#shallow.get(commits, storeCommits);
    return shallow && { ...history, shallow };
  }

  /**
   * The paths that `git add -N` has marked. Only an entry that is empty while its file is not
   * matters, since committing that would store the wrong content.
   */
  async #intendedIn(repository: UserRepository, area: Area, files: Entry[], pace: Pace) {
    const empty = area.index.filter(({ id }) => id === emptyBlob);
    const suspects = new Set(empty.map(({ path }) => below(area.path, path)));
    const isSuspect = ({ path, id }: Entry) => id !== emptyBlob && suspects.has(path);
    if (suspects.size === 0 || !files.some(isSuspect)) return undefined;
    const key = keyOfFiles([join(repository.gitDir, "index")]);
    const paths = await this.#intended.get(key, async () => {
      const entries = await readIndexStats(repository, [], pace.signal);
      return entries.flatMap(({ path, intended }) => (intended && isSafePath(path) ? path : []));
    });
    return paths.length > 0 ? paths : undefined;
  }

  /** Returns the commits whose parents are left behind. */
  async #storeCommits(repository: UserRepository, commits: Set<string>, pace: Pace) {
    if (commits.size > checkpointLimits.commits)
      throw tooMuchHistory(repository, `${checkpointLimits.commits} commits`);
    const fresh = commits.difference(this.#copied);
    if (fresh.size > 0) {
      const args = ["rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=print"];
      const options = { input: fresh, signal: pace.signal };
      const listed = await gitRecords(repository, [...args, "--stdin"], options);
      const ids = listed.map((id) => id.replace("?", ""));
      if (!(await copyObjects(this.#storage, repository, ids, pace))) return undefined;
      for (const id of fresh) this.#copied.add(id);
    }
    const shallow: string[] = [];
    for (const id of commits) {
      if (pace.due) await pace.rest();
      if (!(await this.#storage.commit(id)).parents.every((parent) => commits.has(parent)))
        shallow.push(id);
    }
    return shallow.sort();
  }

  async #storeIndex(repository: UserRepository, entries: IndexEntry[], files: Entry[], pace: Pace) {
    const safe = entries
      .filter(({ path }) => isSafePath(path))
      // `git add -N` enters a symlink as one with no target, which no tree may have.
      .map((entry) =>
        entry.id === emptyBlob && entry.mode === modes.symlink
          ? { ...entry, mode: modes.file }
          : entry,
      );
    const stored = new Set(files.map(({ id }) => id));
    const blobs = safe.flatMap(({ mode, id }) =>
      mode === modes.submodule || stored.has(id) ? [] : id,
    );
    if (!(await copyObjects(this.#storage, repository, blobs, pace))) return undefined;
    const layers = Map.groupBy(safe, ({ tag, stage }) =>
      tag.toUpperCase() === "S" ? skippedLayer : stage,
    );
    const trees: string[] = [];
    for (const [layer, writer] of this.#writers.entries())
      trees.push(await writer.write(layers.get(layer) ?? [], pace));
    return trees;
  }
}

/** Without these marks, `git commit -a` in a copy would take the edits that the user keeps out of every commit. */
function assumedIn({ index }: Area): string[] | undefined {
  const marked = index.filter(({ tag, path }) => tag === "h" && isSafePath(path));
  return marked.length > 0 ? marked.slice(0, maxAssumed).map(({ path }) => path) : undefined;
}
