import { renameSync } from "node:fs";
import { join } from "node:path";
import { allOf } from "../all-of.ts";
import { readText, replaceFile, statOf } from "../disk/files.ts";
import { refused } from "../errors.ts";
import { addSettings, readConfig, sectionOf, type Setting } from "../git/config.ts";
import { Objects } from "../git/objects.ts";
import { readRefs, type Refs } from "../git/refs.ts";
import { asLines, records } from "../git/run.ts";
import { operationsIn, repositoryAt, type UserRepository } from "../git/user-repository.ts";
import { type RepositoryState, tipsOf } from "../storage/manifest.ts";
import { lackedBy, leadsTo } from "./ancestry.ts";
import { createRepository, type GitDraft, writeMerge } from "./git-directory.ts";
import { hasIndex, type KnownForms, restoreIndex } from "./git-index.ts";
import { addLackingHistory, gatherObjects } from "./history-objects.ts";
import type { RestoreJob } from "./job.ts";
import { fillLfsStore } from "./lfs.ts";
import { noCommit, offeredRefs, type RefMove, RefNames, updateRefs } from "./refs.ts";
import { standInFor } from "./stand-in-filter.ts";

/**
 * Brings one repository from the state `from`, or from nothing, to `to`. One that was there is the
 * user's, and keeps its other refs and its settings. Every step can be repeated.
 */
export class RepositoryRestore {
  /** Its `root` is the repository's. */
  readonly #job: RestoreJob;
  readonly #from: RepositoryState | undefined;
  readonly #to: RepositoryState;
  #needed = new Set<string>();
  #known?: KnownForms;
  #existing?: { repository: UserRepository; settings: Setting[] } & Refs;

  constructor(job: RestoreJob, from: RepositoryState | undefined, to: RepositoryState) {
    this.#job = { ...job, root: join(job.root, to.path) };
    this.#from = from;
    this.#to = to;
  }

  /** Finds the objects to copy, and returns their size. Call it before `check`. */
  async gather(): Promise<number> {
    const { ids, bytes } = await gatherObjects(this.#job, this.#to);
    this.#needed = ids;
    return bytes;
  }

  /**
   * The branches besides the current one that this would move or delete. Undefined if there is no
   * more to save than the state `from`.
   */
  async unlisted(): Promise<string[] | undefined> {
    const repository = repositoryAt(this.#job.root);
    if (!repository || !(this.#from || this.#job.undo)) return undefined;
    const { refs, branch } = await readRefs(repository, this.#job.pace.signal);
    const names = [...this.#moves(refs).keys()].filter((name) => name !== branch && refs.has(name));
    return names.length > 0 || !this.#from ? names : undefined;
  }

  /** The branches that must change, each with its new commit, or undefined if it is to be deleted. */
  #moves(present: Map<string, { id: string }>): Map<string, string | undefined> {
    const { branch, head, branches = [] } = this.#to.history;
    const wanted = new Map<string, string | undefined>(this.#job.undo ? branches : []);
    if (branch) wanted.set(branch, head);
    const names = [...wanted.keys()];
    for (const name of present.keys())
      if (names.some((other) => collide(name, other))) wanted.set(name, undefined);
    return new Map([...wanted].filter(([name, id]) => present.get(name)?.id !== id));
  }

  /** Throws if a commit would be left behind that neither state has. */
  async check(resumed: boolean): Promise<void> {
    const { root, undo, pace } = this.#job;
    if (!statOf(join(root, ".git"))) return;
    const repository = repositoryAt(root);
    if (!repository || !(this.#from || resumed))
      throw refused(root, "it has a .git that a checkpoint does not cover");
    const [found, settings] = await Promise.all([
      readRefs(repository, pace.signal),
      readConfig(repository, pace.signal),
    ]);
    this.#existing = { repository, settings, ...found };
    const { history } = this.#to;
    const { branch } = history;
    const expected = [...tipsOf(history), this.#from?.history.head];
    if (found.head && !expected.includes(found.head)) throw refused(root, "its HEAD has moved");
    // A rebase or the like has a plan for the present branch, and would carry it out on the new one.
    const [operation] = undo || branch === found.branch ? [] : operationsIn(repository);
    if (operation) throw refused(root, `"git ${operation}" is in progress`);
    const isWhole = !undo && !statOf(join(repository.commonDir, "shallow"));
    if (isWhole && (await this.#gaps()).length > 0) {
      const why =
        "it lacks commits that were pushed from elsewhere, and its history would be cut short";
      throw refused(root, why, "Run `git fetch` there first.");
    }
    const saved = new Map(undo ? this.#from?.history.branches : []);
    for (const name of new Set([...(branch ? [branch] : []), ...this.#moves(found.refs).keys()])) {
      const ref = found.refs.get(name);
      if (!ref) continue;
      if (branch && collide(name, branch) && !undo)
        throw refused(root, `${name} leaves no room for ${branch}`);
      if (name === found.branch) continue;
      if (ref.worktree) throw refused(root, `${name} is checked out in ${ref.worktree}`);
      if (saved.get(name) !== ref.id && !(await leadsTo(this.#job, repository, ref.id, history)))
        throw refused(root, `${name} has commits there that the checkpoint lacks`);
    }
  }

  /** Call it before the files are written, so that a repository is never without a filter that they need. */
  async prepare(): Promise<void> {
    if (this.#existing)
      this.#known = await standInFor(this.#job, this.#existing.repository, this.#to);
  }

  async apply(draft: GitDraft, resumed: boolean): Promise<void> {
    // A killed restore made this repository. It was renamed into place last, so it is complete.
    if (this.#existing && !this.#from) return;
    const { root } = this.#job;
    const { history } = this.#to;
    const repository = this.#existing?.repository ?? createRepository(root, draft, history);
    if (!this.#existing) this.#known = await standInFor(this.#job, repository, this.#to);
    await fillLfsStore(this.#job, repository, this.#to);
    const moves = await this.#refMoves();
    await this.#copyObjects(repository, moves);
    await allOf([this.#updateIndex(repository), this.#moveRefs(repository, moves, resumed)]);
    writeMerge(repository, this.#from?.history, history);
    this.#addSettings(
      repository,
      moves.flatMap(({ name, id }) => (id ? name : [])),
    );
    if (!this.#existing) renameSync(repository.gitDir, join(root, ".git"));
  }

  /** The commits at which the checkpoint's history was cut, and whose parents the repository lacks. */
  async #gaps(): Promise<string[]> {
    const cuts = new Map<string, string[]>();
    for (const id of this.#to.history.shallow)
      cuts.set(id, (await this.#job.storage.commit(id)).parents);
    const parents = [...cuts.values()].flat().filter((id) => !this.#needed.has(id));
    const lacking = await lackedBy(this.#job, this.#existing?.repository, parents);
    return [...cuts].flatMap(([id, own]) => (own.some((one) => lacking.has(one)) ? id : []));
  }

  async #copyObjects(repository: UserRepository, moves: RefMove[]): Promise<void> {
    const { storage, pace } = this.#job;
    const { history, index } = this.#to;
    const [gaps, lacking] = await Promise.all([
      this.#gaps(),
      history.whole
        ? undefined
        : lackedBy(this.#job, this.#existing?.repository, [...this.#needed]),
    ]);
    const shallowPath = join(repository.commonDir, "shallow");
    if (gaps.length > 0)
      replaceFile(shallowPath, asLines(new Set([...records(readText(shallowPath)), ...gaps])));
    if (lacking) {
      const objects = new Objects(join(repository.commonDir, "objects"));
      return storage.objects.copyTo(objects, this.#needed.intersection(lacking), pace);
    }
    const held = Array.from(this.#existing?.refs.values() ?? [], ({ id }) => id);
    const head = this.#from?.history.head;
    // Git leaves out the files of a commit that is held only if a wanted commit comes from it.
    if (head) held.push(head, (await storage.commit(head)).tree);
    const wanted = [...tipsOf(history), ...moves.flatMap(({ id }) => id ?? []), ...index];
    await addLackingHistory(this.#job, repository, { wanted, held, shallow: history.shallow });
  }

  async #updateIndex(repository: UserRepository): Promise<void> {
    if (!this.#known && hasIndex(repository, this.#from, this.#to)) return;
    await restoreIndex(this.#job, repository, this.#to, { known: this.#known });
  }

  /** The branches that must move, and the refs that the repository gains. */
  async #refMoves(): Promise<RefMove[]> {
    const { branch } = this.#to.history;
    const present = this.#existing?.refs ?? new Map<string, { id: string }>();
    const moves = Array.from(this.#moves(present), ([name, id]) => ({
      name,
      id,
      old: present.get(name)?.id ?? noCommit,
    }));
    const taken = [...present.keys(), ...moves.map(({ name }) => name)];
    const names = new RefNames(branch ? [...taken, branch] : taken);
    for (const [name, id] of await offeredRefs(this.#job, this.#to))
      if (names.claim(name)) moves.push({ name, id, old: noCommit });
    return moves;
  }

  #moveRefs(repository: UserRepository, moves: RefMove[], resumed: boolean): Promise<void> {
    const { branch, head } = this.#to.history;
    const switches = branch && this.#existing && branch !== this.#existing.branch;
    return updateRefs(repository, {
      detach: branch ? undefined : head,
      moves,
      symbolic: switches ? [["HEAD", branch]] : [],
      resumed,
      isNew: !this.#existing,
    });
  }

  /** A repository that was there keeps its settings, and gains only remotes, and the upstreams of `moved` refs, that it lacks. */
  #addSettings({ commonDir }: UserRepository, moved: string[]): void {
    const { config, branch } = this.#to.history;
    if (!this.#existing) return addSettings(commonDir, config);
    const kept = new Set(this.#existing.settings.map(([key]) => sectionOf(key)));
    const branches = new Set([branch, ...moved]);
    const isGained = (section: string) =>
      section.startsWith("remote.") || branches.has(section.replace(/^branch\./, "refs/heads/"));
    const added = config.filter(([key]) => !kept.has(sectionOf(key)) && isGained(sectionOf(key)));
    addSettings(commonDir, added);
  }
}

/** Refs are files, so one cannot be named as the directory of another. */
function collide(a: string, b: string): boolean {
  return a.startsWith(`${b}/`) || b.startsWith(`${a}/`);
}
