import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readText, replaceFile, statOf } from "../disk/files.ts";
import { below, toBytes, within } from "../disk/paths.ts";
import { refused } from "../errors.ts";
import { addSettings, hooksOff, readConfig, sectionOf, type Setting } from "../git/config.ts";
import { Objects } from "../git/objects.ts";
import { readRefs, type Refs } from "../git/refs.ts";
import { asLines, git, records } from "../git/run.ts";
import type { Entry } from "../git/trees.ts";
import {
  operationsIn,
  repositoryAt,
  type UserRepository,
  userRepository,
} from "../git/user-repository.ts";
import { blockBytes } from "../limits.ts";
import type { Forms } from "../storage/filtered-forms.ts";
import { type RepositoryState, tipsOf } from "../storage/manifest.ts";
import { ObjectWalk } from "../storage/object-walk.ts";
import { lackedBy, leadsTo } from "./ancestry.ts";
import { unfilteredIn } from "./filtered-files.ts";
import { restoreIndex } from "./git-index.ts";
import type { RestoreJob } from "./job.ts";
import { standInFor } from "./stand-in-filter.ts";

const freshConfig = `[core]
\trepositoryformatversion = 0
\tfilemode = ${process.platform !== "win32"}
\tbare = false
\tlogallrefupdates = true
`;

/** Brings one repository from the state `from`, or from nothing, to `to`. Every step can be repeated. */
export class RepositoryRestore {
  /** Its `root` is the repository's. */
  readonly #job: RestoreJob;
  readonly #from: RepositoryState | undefined;
  readonly #to: RepositoryState;
  #needed = new Set<string>();
  /** Set if a filter has a stand-in here. */
  #standInForms?: Map<string, Forms>;
  #existing?: { repository: UserRepository; settings: Setting[] } & Refs;

  constructor(job: RestoreJob, from: RepositoryState | undefined, to: RepositoryState) {
    this.#job = { ...job, root: join(job.root, to.path) };
    this.#from = from;
    this.#to = to;
  }

  /** Finds the objects to copy, and returns their size. Call it before `check`. */
  async gather(): Promise<number> {
    const { storage, pace } = this.#job;
    const walk = new ObjectWalk(storage, pace);
    await walk.addRepository(this.#to);
    this.#needed = new Set(walk.take().keys());
    let bytes = 0;
    for (const id of this.#needed) {
      if (pace.due) await pace.rest();
      bytes += Math.max(blockBytes, storage.objects.sizeOf(id));
    }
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
    if (this.#existing) await this.#standIn(this.#existing.repository);
  }

  async #standIn(repository: UserRepository): Promise<void> {
    this.#standInForms = await standInFor(this.#job, repository, this.#to);
  }

  /** `draft` is the directory to build a new repository in. */
  async apply(draft: { name: string; mode: number }, resumed: boolean): Promise<void> {
    // A killed restore made this repository. It was renamed into place last, so it is complete.
    if (this.#existing && !this.#from) return;
    const repository =
      this.#existing?.repository ?? this.#create(join(this.#job.root, draft.name), draft.mode);
    if (!this.#existing) await this.#standIn(repository);
    await this.#copyObjects(repository);
    const steps = await Promise.allSettled([
      this.#writeIndex(repository),
      this.#moveRefs(repository, resumed),
    ]);
    for (const step of steps) if (step.status === "rejected") throw step.reason;
    this.#writeMerge(repository);
    this.#addSettings(repository);
    if (!this.#existing) renameSync(repository.gitDir, join(this.#job.root, ".git"));
  }

  /** After `apply`: those of the working directory's `written` files that came without this repository's filter. */
  async unfiltered(written: Entry[]): Promise<string[]> {
    const path = toBytes(this.#to.path);
    if (!this.#to.filters && !this.#from?.filters) return [];
    const own = written
      .filter((file) => file.path.startsWith(below(path, "")))
      .map((file) => ({ ...file, path: within(path, file.path) }));
    return (await unfilteredIn(this.#job, this.#to, own)).map((name) => below(path, name));
  }

  #create(gitDir: string, mode: number): UserRepository {
    const { branch, exclude } = this.#to.history;
    rmSync(gitDir, { recursive: true, force: true });
    mkdirSync(gitDir, mode);
    for (const name of ["objects/pack", "refs/heads", "info"])
      mkdirSync(join(gitDir, name), { recursive: true });
    replaceFile(join(gitDir, "HEAD"), `ref: ${branch ?? "refs/heads/main"}\n`);
    replaceFile(join(gitDir, "config"), freshConfig);
    replaceFile(join(gitDir, "info", "exclude"), exclude);
    return userRepository(this.#job.root, gitDir);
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

  async #copyObjects(repository: UserRepository): Promise<void> {
    const [gaps, lacking] = await Promise.all([
      this.#gaps(),
      lackedBy(this.#job, this.#existing?.repository, [...this.#needed]),
    ]);
    const shallowPath = join(repository.commonDir, "shallow");
    if (gaps.length > 0)
      replaceFile(shallowPath, asLines(new Set([...records(readText(shallowPath)), ...gaps])));
    const objects = new Objects(join(repository.commonDir, "objects"));
    await this.#job.storage.objects.copyTo(
      objects,
      this.#needed.intersection(lacking),
      this.#job.pace,
    );
  }

  async #writeIndex(repository: UserRepository): Promise<void> {
    const [before, after] = [this.#from, this.#to].map((state) =>
      JSON.stringify([state?.index, state?.intended]),
    );
    if (before === after && this.#existing && !this.#standInForms) return;
    await restoreIndex(this.#job, repository, this.#to, this.#standInForms);
  }

  /** It takes no signal: moving refs is quick, and a git that is stopped leaves its locks behind. */
  async #moveRefs(repository: UserRepository, resumed: boolean): Promise<void> {
    const { branch, head, refs } = this.#to.history;
    const present = this.#existing?.refs ?? new Map<string, { id: string }>();
    const moves = this.#moves(present);
    const names = [...present.keys(), ...moves.keys(), ...(branch ? [branch] : [])];
    const [deletions, updates]: [string[], string[]] = [[], []];
    for (const [name, id] of moves) {
      const old = present.get(name)?.id ?? "0".repeat(40);
      if (id) updates.push(`update ${name} ${id} ${old}`);
      else deletions.push(`delete ${name} ${old}`);
    }
    const touched = [...moves.keys()];
    for (const [name, id] of refs) {
      if (names.some((other) => other === name || collide(name, other))) continue;
      updates.push(`create ${name} ${id}`);
      names.push(name);
      touched.push(name);
    }

    if (resumed) {
      rmSync(join(repository.gitDir, "HEAD.lock"), { force: true });
      for (const name of touched)
        rmSync(join(repository.commonDir, `${name}.lock`), { force: true });
    }
    const settings = this.#existing ? await hooksOff(repository) : [];
    const reason = ["-m", "farhand: restore a checkpoint"];
    // In one transaction, git neither moves HEAD and its branch nor replaces `a` with `a/b`.
    for (const batch of [branch ? [] : [`update HEAD ${head}`], deletions, updates]) {
      if (batch.length === 0) continue;
      const args = ["update-ref", ...reason, "--no-deref", "--stdin"];
      await git(repository, args, { input: batch.map(toBytes), settings });
    }
    if (branch && this.#existing && branch !== this.#existing.branch)
      await git(repository, ["symbolic-ref", ...reason, "HEAD", branch], { settings });
  }

  #writeMerge({ gitDir }: UserRepository): void {
    const { merge } = this.#to.history;
    if (merge) {
      replaceFile(join(gitDir, "MERGE_MSG"), merge.message);
      replaceFile(join(gitDir, "MERGE_HEAD"), asLines(merge.heads));
    } else if (this.#from?.history.merge) {
      for (const name of ["MERGE_HEAD", "MERGE_MSG", "MERGE_MODE"])
        rmSync(join(gitDir, name), { force: true });
    }
  }

  /** A repository that was there keeps its settings, and gains only remotes and upstreams that it lacks. */
  #addSettings({ commonDir }: UserRepository): void {
    const sections = this.#existing?.settings.map(([key]) => sectionOf(key));
    const kept = new Set(sections && ["core", "user", ...sections]);
    const added = this.#to.history.config.filter(([key]) => !kept.has(sectionOf(key)));
    addSettings(commonDir, added);
  }
}

/** Refs are files, so one cannot be named as the directory of another. */
function collide(a: string, b: string): boolean {
  return a.startsWith(`${b}/`) || b.startsWith(`${a}/`);
}
