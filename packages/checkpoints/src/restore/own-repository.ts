import { renameSync } from "node:fs";
import { join } from "node:path";
import { allOf } from "../all-of.ts";
import { statOf } from "../disk/files.ts";
import { refused } from "../errors.ts";
import { addSettings } from "../git/config.ts";
import { Objects } from "../git/objects.ts";
import { forgetSizes } from "../git/index-stats.ts";
import { emptyTree, type Entry } from "../git/trees.ts";
import { repositoryAt, type UserRepository } from "../git/user-repository.ts";
import type { RepositoryState } from "../storage/manifest.ts";
import { createRepository, followSettings, type GitDraft, writeMerge } from "./git-directory.ts";
import { hasIndex, type KnownForms, restoreIndex } from "./git-index.ts";
import { copyPacks, gatherObjects, removeOtherObjects } from "./history-objects.ts";
import { filesOf, type RestoreJob } from "./job.ts";
import { forgetLfsObjects, setUpLfs } from "./lfs.ts";
import { followRefs, replaceRefs, writeRefs } from "./own-refs.ts";
import { addFilterRules, forgetStandIn, standInFor } from "./stand-in-filter.ts";

/**
 * Restores a whole history in a repository that is Farhand's own: a new one, or a copy's. All of its
 * refs and carried settings become the checkpoint's. Every step can be repeated.
 */
export class OwnRepositoryRestore {
  /** Its `root` is the repository's. */
  readonly #job: RestoreJob;
  /** Undefined if there is no repository yet. */
  readonly #from: RepositoryState | undefined;
  readonly #to: RepositoryState;
  /** The objects to copy besides the history's packs. */
  #needed = new Set<string>();
  #known?: KnownForms;
  #existing?: UserRepository;

  constructor(job: RestoreJob, from: RepositoryState | undefined, to: RepositoryState) {
    this.#job = { ...job, root: join(job.root, to.path) };
    this.#from = from;
    this.#to = to;
  }

  /** Finds the objects to copy, and returns their size. */
  async gather(): Promise<number> {
    const { ids, bytes } = await gatherObjects(this.#job, this.#to);
    this.#needed = ids;
    return bytes;
  }

  /** There is no more to save than the state `from`, which has every ref. */
  async unlisted(): Promise<undefined> {}

  async check(): Promise<void> {
    const { root } = this.#job;
    if (!statOf(join(root, ".git"))) return;
    this.#existing = this.#from && repositoryAt(root);
    if (!this.#existing) throw refused(root, "it has a .git that a checkpoint does not cover");
  }

  /** Call it before the files are written, so that a repository is never without a filter that they need. */
  async prepare(): Promise<void> {
    if (this.#existing) await this.#setUpFilters(this.#existing);
  }

  /** `written` are the files that the restore has written in all of the working directory. */
  async apply(draft: GitDraft, resumed: boolean, written: Entry[]): Promise<void> {
    const [repository, from, to] = [this.#existing, this.#from?.history, this.#to.history];
    if (!repository || !from) return this.#create(draft);
    await this.#copyObjects(repository);
    const refs = followRefs(this.#job, repository, { from, to }, resumed);
    await allOf([this.#updateIndex(repository, written), refs]);
    writeMerge(repository, from, to);
    followSettings(repository, from, to);
  }

  /** In place of `prepare` and `apply`, for a spare whose files are in place. It keeps nothing that only `from` has. */
  async takeOver(
    repository: UserRepository,
    from: RepositoryState,
    written: Entry[],
  ): Promise<void> {
    const [job, to] = [this.#job, this.#to];
    const filtered = ({ index, filters, lfs }: RepositoryState) =>
      JSON.stringify([index, filters, lfs]);
    if (to.filters && filtered(from) !== filtered(to)) {
      await forgetStandIn(job, repository, to);
      await forgetLfsObjects(job, repository, to);
      await this.#setUpFilters(repository);
    }
    // The index may name an object that is gone, if a set-up has staged something.
    const hasLost = removeOtherObjects(job, repository, to.history, this.#needed);
    await allOf([this.#updateIndex(repository, written, hasLost), this.#copyObjects(repository)]);
    await replaceRefs(job, repository, to.history);
    writeMerge(repository, from.history, to.history);
    followSettings(repository, from.history, to.history);
  }

  async #create(draft: GitDraft): Promise<void> {
    const [job, { history }] = [this.#job, this.#to];
    const repository = createRepository(job.root, draft, history);
    await this.#setUpFilters(repository);
    await writeRefs(job, repository, history);
    const index = restoreIndex(job, repository, this.#to, {
      known: this.#known,
      seed: draft.index,
    });
    await allOf([index, this.#copyObjects(repository)]);
    writeMerge(repository, undefined, history);
    followSettings(repository, undefined, history);
    // The project's user's ignore rules have come along. This machine's would hide other files.
    if (job.copy) addSettings(repository.commonDir, [["core.excludesfile", ""]]);
    renameSync(repository.gitDir, join(job.root, ".git"));
  }

  async #setUpFilters(repository: UserRepository): Promise<void> {
    const { names = [], attributes = "" } = this.#to.filters ?? {};
    addFilterRules(repository, attributes, names);
    const lfs = await setUpLfs(this.#job, repository, this.#to);
    this.#known = (await standInFor(this.#job, repository, this.#to)) ?? lfs;
  }

  async #copyObjects(repository: UserRepository): Promise<void> {
    const { storage, pace } = this.#job;
    await copyPacks(this.#job, repository, this.#to.history);
    const objects = new Objects(join(repository.commonDir, "objects"));
    const lacking = this.#needed.values().filter((id) => !objects.has(id));
    await storage.objects.copyTo(objects, lacking, pace);
  }

  async #updateIndex(repository: UserRepository, written: Entry[], isStale = false): Promise<void> {
    const index = join(repository.gitDir, "index");
    forgetSizes(index, new Set(filesOf(this.#to, written).map(({ path }) => path)));
    const [from, known] = [this.#from, this.#known];
    if (!known && !isStale && hasIndex(repository, from, this.#to)) return;
    // What git saw of the files holds on, unless the index has marks that the checkpoint may lack.
    const isUnmarked = from && !from.intended && !from.assumed;
    const isPlain = isUnmarked && from.index.slice(1).every((id) => id === emptyTree);
    const seed = isPlain ? index : undefined;
    await restoreIndex(this.#job, repository, this.#to, { known, seed });
  }
}
