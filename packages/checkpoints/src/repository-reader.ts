import { join } from "node:path";
import { ByteReader } from "./byte-reader.ts";
import { asLines, git, gitStream, records, type Site } from "./git.ts";
import { historyStamp, readHistory, tooMuchHistory } from "./history.ts";
import { readIndexStats } from "./index-stats.ts";
import { type Leftover, operationsIn, UnpushedBranches } from "./left-behind.ts";
import { checkpointLimits, sizeText } from "./limits.ts";
import type { Area, IndexEntry } from "./listing.ts";
import type { History, RepositoryState } from "./manifest.ts";
import type { ObjectType } from "./objects.ts";
import type { Pace } from "./pace.ts";
import { below, isSafePath } from "./paths.ts";
import { fileKey } from "./stamp.ts";
import { emptyBlob, type Entry, modes, TreeWriter } from "./trees.ts";
import type { UserRepository } from "./user-repository.ts";
import type { Vault } from "./vault.ts";

/** The place in `RepositoryState.index` of what a sparse checkout skips. */
export const skippedLayer = 4;

/** Copies the state of one of the user's repositories into the vault, each time only what is new. */
export class RepositoryReader {
  readonly #vault: Vault;
  readonly #wanted: { also: string[]; unpushed: UnpushedBranches };
  readonly #writers: TreeWriter[];
  /** Commits that are in the vault with all their files. */
  readonly #copied = new Set<string>();
  #read?: { stamp: string | undefined; found: Awaited<ReturnType<typeof readHistory>> };
  #history?: { of: Set<string>; value: History | undefined };
  #index?: { of: IndexEntry[]; trees: string[] | undefined };
  #intended?: { key: string | undefined; paths: string[] };

  /** `also` names branches to carry besides the current one. */
  constructor(vault: Vault, also: string[] = []) {
    this.#vault = vault;
    this.#wanted = { also, unpushed: new UnpushedBranches() };
    this.#writers = Array.from({ length: skippedLayer + 1 }, () => new TreeWriter(vault.objects));
  }

  /** Copies nothing. */
  async survey(repository: UserRepository, signal?: AbortSignal) {
    const stamp = historyStamp(repository);
    if (!stamp || stamp !== this.#read?.stamp)
      this.#read = { stamp, found: await readHistory(repository, this.#wanted, signal) };
    return this.#read.found;
  }

  /** What the last `survey` or `store` found that a checkpoint does not carry. */
  leftBehind(repository: UserRepository, why?: "partial" | "subdirectory"): Leftover[] {
    const found = this.#read?.found;
    const name = found ? why : "sha256";
    return [
      ...(name ? [{ kind: "git-state", name } as const] : []),
      ...operationsIn(repository),
      ...(found?.leftovers ?? []),
    ];
  }

  /** Nothing if the repository uses SHA-256, or lacks objects that it needs, as a partial clone may. */
  async store(
    repository: UserRepository,
    entries: IndexEntry[],
    pace: Pace,
  ): Promise<Omit<RepositoryState, "path"> | undefined> {
    const found = await this.survey(repository, pace.signal);
    if (!found) return undefined;
    if (this.#history?.of !== found.commits) {
      const shallow = await this.#storeCommits(repository, found.commits, pace);
      this.#history = { of: found.commits, value: shallow && { ...found.history, shallow } };
    }
    const history = this.#history.value;
    if (!history) return undefined;
    if (this.#index?.of !== entries)
      this.#index = { of: entries, trees: await this.#storeIndex(repository, entries, pace) };
    return this.#index.trees && { history, index: this.#index.trees };
  }

  /**
   * The paths that `git add -N` has marked. Only an entry that is empty while its file is not
   * matters, since committing that would store the wrong content.
   */
  async intended(repository: UserRepository, area: Area, files: Entry[], pace: Pace) {
    const empty = area.index.filter(({ id }) => id === emptyBlob);
    const suspects = new Set(empty.map(({ path }) => below(area.path, path)));
    if (
      suspects.size === 0 ||
      !files.some(({ path, id }) => id !== emptyBlob && suspects.has(path))
    )
      return undefined;
    const key = fileKey(join(repository.gitDir, "index"));
    if (!key || key !== this.#intended?.key) {
      const marked = (await readIndexStats(repository, [], pace.signal)).filter(
        (entry) => entry.intended,
      );
      this.#intended = { key, paths: marked.map(({ path }) => path).filter(isSafePath) };
    }
    return this.#intended.paths.length > 0 ? this.#intended.paths : undefined;
  }

  /** Returns those whose parents are left behind. */
  async #storeCommits(repository: UserRepository, commits: Set<string>, pace: Pace) {
    if (commits.size > checkpointLimits.commits)
      throw tooMuchHistory(repository, `${checkpointLimits.commits} commits`);
    const fresh = commits.difference(this.#copied);
    if (fresh.size > 0) {
      const args = [
        "rev-list",
        "--objects",
        "--no-object-names",
        "--no-walk",
        "--missing=print",
        "--stdin",
      ];
      const listed = await git(repository, args, { input: asLines(fresh), signal: pace.signal });
      if (!(await this.#copy(repository, records(listed.replaceAll("?", "")), pace)))
        return undefined;
      for (const id of fresh) this.#copied.add(id);
    }
    const shallow: string[] = [];
    for (const id of commits) {
      if (pace.due) await pace.rest();
      if (!(await this.#vault.commit(id)).parents.every((parent) => commits.has(parent)))
        shallow.push(id);
    }
    return shallow.sort();
  }

  async #storeIndex(repository: UserRepository, entries: IndexEntry[], pace: Pace) {
    const safe = entries
      .filter(({ path }) => isSafePath(path))
      // `git add -N` enters a symlink as one with no target, which no tree may have.
      .map((entry) =>
        entry.id === emptyBlob && entry.mode === modes.symlink
          ? { ...entry, mode: modes.file }
          : entry,
      );
    const blobs = safe.filter(({ mode }) => mode !== modes.submodule).map(({ id }) => id);
    if (!(await this.#copy(repository, blobs, pace))) return undefined;
    const layers = Map.groupBy(safe, ({ tag, stage }) =>
      tag.toUpperCase() === "S" ? skippedLayer : stage,
    );
    const trees: string[] = [];
    for (const [layer, writer] of this.#writers.entries())
      trees.push(await writer.write(layers.get(layer) ?? [], pace));
    return trees;
  }

  /** False if the repository lacks one of them. */
  async #copy(repository: UserRepository, ids: string[], pace: Pace): Promise<boolean> {
    const { objects, maxObjectBytes } = this.#vault;
    const wanted = new Set<string>();
    for (const id of ids) {
      if (pace.due) await pace.rest();
      if (!objects.has(id)) wanted.add(id);
    }
    if (wanted.size === 0) return true;
    const site = objectsOf(repository, this.#vault);
    const options = { input: asLines(wanted), signal: pace.signal };
    const sizes = records(
      await git(site, ["cat-file", "--buffer", "--batch-check=%(objectsize)"], options),
    );
    const bytes = sizes.reduce((sum, size) => sum + Number(size), 0);
    if (Number.isNaN(bytes)) return false;
    if (bytes > maxObjectBytes) throw tooMuchHistory(repository, sizeText(maxObjectBytes));

    await using reader = new ByteReader(
      gitStream(site, ["cat-file", "--buffer", "--batch"], options),
    );
    while (!(await reader.atEnd())) {
      if (pace.due) await pace.rest();
      const [, type, size] = (await reader.until("\n")).split(" ");
      if (size === undefined) return false;
      await objects.write(
        type as ObjectType,
        (await reader.take(Number(size) + 1)).subarray(0, -1),
      );
    }
    return true;
  }
}

/** The user's objects without the user's config, so that one that is missing is not fetched. */
export function objectsOf(repository: UserRepository, { site }: Vault): Site {
  return {
    ...site,
    env: { ...site.env, GIT_OBJECT_DIRECTORY: join(repository.commonDir, "objects") },
  };
}
