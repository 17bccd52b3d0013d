import { appendFileSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { FarhandError } from "@farhand/core";
import { lackedBy, leadsTo } from "./ancestry.ts";
import { type Forms, formsIn } from "./filters.ts";
import { configText, hooksOff, readConfig, sectionOf, type Setting } from "./git-config.ts";
import { asLines, git, records } from "./git.ts";
import { readRefs } from "./history.ts";
import { operationsIn } from "./left-behind.ts";
import { type RepositoryState, tipsOf } from "./manifest.ts";
import { blockBytes, Objects } from "./objects.ts";
import type { Pace } from "./pace.ts";
import { look, replaceFile, textOf, toBytes } from "./paths.ts";
import { Reach } from "./reach.ts";
import { occupied } from "./restore-files.ts";
import { restoreIndex } from "./restore-index.ts";
import { standInFor } from "./stand-in-filter.ts";
import type { Entry } from "./trees.ts";
import { unfilteredIn } from "./unguarded-files.ts";
import { repositoryAt, type UserRepository } from "./user-repository.ts";
import type { Vault } from "./vault.ts";

const freshConfig = `[core]
\trepositoryformatversion = 0
\tfilemode = ${process.platform !== "win32"}
\tbare = false
\tlogallrefupdates = true
`;

/** Brings one repository from the state `from`, or from nothing, to `to`. Every step can be repeated. */
export class RepositoryRestore {
  readonly #vault: Vault;
  readonly #root: string;
  readonly #from: RepositoryState | undefined;
  readonly #to: RepositoryState;
  readonly #undo: boolean;
  #needed = new Set<string>();
  /** Set if a filter has a stand-in here. */
  #standInForms?: Map<string, Forms>;
  #existing?: { repository: UserRepository; settings: Setting[] } & Awaited<
    ReturnType<typeof readRefs>
  >;

  constructor(
    vault: Vault,
    root: string,
    from: RepositoryState | undefined,
    to: RepositoryState,
    undo: boolean,
  ) {
    this.#undo = undo;
    this.#vault = vault;
    this.#root = root;
    this.#from = from;
    this.#to = to;
  }

  /** Finds the objects to copy, and returns their size. Comes first. */
  async gather(pace: Pace): Promise<number> {
    const reach = new Reach(this.#vault, pace);
    await reach.addRepository(this.#to);
    this.#needed = new Set(reach.take().keys());
    let bytes = 0;
    for (const id of this.#needed) {
      if (pace.due) await pace.rest();
      bytes += Math.max(blockBytes, this.#vault.objects.sizeOf(id));
    }
    return bytes;
  }

  /**
   * The branches besides the current one that this would move or delete. Nothing if there is no
   * more to save than the state `from`.
   */
  async unlisted(pace: Pace): Promise<string[] | undefined> {
    const repository = repositoryAt(this.#root);
    if (!repository || !(this.#from || this.#undo)) return undefined;
    const { refs, branch } = await readRefs(repository, pace.signal);
    const names = [...this.#moves(refs).keys()].filter((name) => name !== branch && refs.has(name));
    return names.length > 0 || !this.#from ? names : undefined;
  }

  /** The branches that must change, each with its new commit; none, if it is to go. */
  #moves(present: Map<string, { id: string }>): Map<string, string | undefined> {
    const { branch, head, branches = [] } = this.#to.history;
    const wanted = new Map<string, string | undefined>(this.#undo ? branches : []);
    if (branch) wanted.set(branch, head);
    const names = [...wanted.keys()];
    for (const name of present.keys())
      if (names.some((other) => collide(name, other))) wanted.set(name, undefined);
    return new Map([...wanted].filter(([name, id]) => present.get(name)?.id !== id));
  }

  /** Throws if a commit would be left behind that neither state has. */
  async check(resumed: boolean, pace: Pace): Promise<void> {
    if (!look(join(this.#root, ".git"))) return;
    const repository = repositoryAt(this.#root);
    if (!repository || !(this.#from || resumed))
      throw occupied(this.#root, "it has a .git that a checkpoint does not cover");
    const [found, settings] = await Promise.all([
      readRefs(repository, pace.signal),
      readConfig(repository, pace.signal),
    ]);
    this.#existing = { repository, settings, ...found };
    const { branch } = this.#to.history;
    const expected = [...tipsOf(this.#to.history), this.#from?.history.head];
    if (found.head && !expected.includes(found.head))
      throw occupied(this.#root, "its HEAD has moved");
    // Its plan is for the branch that is there now, and would go on with another.
    const [operation] = this.#undo || branch === found.branch ? [] : operationsIn(repository);
    if (operation) throw occupied(this.#root, `"git ${operation.name}" is in progress`);
    const isWhole = !this.#undo && !look(join(repository.commonDir, "shallow"));
    if (isWhole && (await this.#gaps(repository, pace)).length > 0) {
      const message = `Nothing was restored in ${this.#root}: it lacks commits that were pushed from elsewhere, and its history would be cut short. Run \`git fetch\` there first.`;
      throw new FarhandError("conflict", message);
    }
    const saved = new Map(this.#undo ? this.#from?.history.branches : []);
    for (const name of new Set([...(branch ? [branch] : []), ...this.#moves(found.refs).keys()])) {
      const ref = found.refs.get(name);
      if (!ref) continue;
      if (branch && collide(name, branch) && !this.#undo)
        throw occupied(this.#root, `${name} leaves no room for ${branch}`);
      if (name === found.branch) continue;
      if (ref.worktree) throw occupied(this.#root, `${name} is checked out in ${ref.worktree}`);
      if (
        saved.get(name) !== ref.id &&
        !(await leadsTo(this.#vault, repository, ref.id, this.#to, pace))
      )
        throw occupied(this.#root, `${name} has commits there that the checkpoint lacks`);
    }
  }

  /** Comes before the files, so that a repository is never without a filter that they need. */
  async prepare(pace: Pace): Promise<void> {
    if (this.#existing) await this.#standIn(this.#existing.repository, pace);
  }

  async #standIn(repository: UserRepository, pace: Pace): Promise<void> {
    const { filters } = this.#to;
    if (!filters) return;
    const forms = await formsIn(this.#vault, this.#to, pace);
    if (await standInFor(this.#vault, repository, filters, [...forms.values()], pace))
      this.#standInForms = forms;
  }

  /** `draft` is the directory to build a new repository in. */
  async apply(draft: { name: string; mode: number }, resumed: boolean, pace: Pace): Promise<void> {
    // A new repository is built aside, so one that a killed restore has left is complete.
    if (this.#existing && !this.#from) return;
    const dotGit = join(this.#root, ".git");
    const repository =
      this.#existing?.repository ?? this.#create(join(this.#root, draft.name), draft.mode);
    if (!this.#existing) await this.#standIn(repository, pace);
    await this.#copyObjects(repository, pace);
    const steps = await Promise.allSettled([
      this.#writeIndex(repository, pace),
      this.#moveRefs(repository, resumed),
    ]);
    for (const step of steps) if (step.status === "rejected") throw step.reason;
    this.#writeMerge(repository);
    this.#addSettings(repository);
    if (!this.#existing) renameSync(repository.gitDir, dotGit);
  }

  /** After `apply`: those of the files `written` in it that lack their filter's work. */
  async unfiltered(written: Entry[], pace: Pace): Promise<string[]> {
    const repository = (this.#to.filters ?? this.#from?.filters) && repositoryAt(this.#root);
    return repository ? unfilteredIn(this.#vault, repository, this.#to, written, pace) : [];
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
    return {
      cwd: this.#root,
      gitDir,
      commonDir: gitDir,
      env: { GIT_DIR: gitDir, GIT_WORK_TREE: this.#root },
    };
  }

  /** The commits at which the checkpoint's history was cut, and whose parents the repository lacks. */
  async #gaps(repository: UserRepository, pace: Pace): Promise<string[]> {
    const cuts = new Map<string, string[]>();
    for (const id of this.#to.history.shallow) cuts.set(id, (await this.#vault.commit(id)).parents);
    const parents = [...cuts.values()].flat().filter((id) => !this.#needed.has(id));
    const lacking = await this.#lacking(repository, parents, pace);
    return [...cuts].flatMap(([id, own]) => (own.some((one) => lacking.has(one)) ? id : []));
  }

  async #lacking(repository: UserRepository, ids: string[], pace: Pace): Promise<Set<string>> {
    const mayHaveSome = this.#existing && ids.length > 0;
    return mayHaveSome ? lackedBy(this.#vault, repository, ids, pace) : new Set(ids);
  }

  async #copyObjects(repository: UserRepository, pace: Pace): Promise<void> {
    const [gaps, lacking] = await Promise.all([
      this.#gaps(repository, pace),
      this.#lacking(repository, [...this.#needed], pace),
    ]);
    const shallowPath = join(repository.commonDir, "shallow");
    if (gaps.length > 0)
      replaceFile(shallowPath, asLines(new Set([...records(textOf(shallowPath)), ...gaps])));
    const objects = new Objects(join(repository.commonDir, "objects"));
    for (const id of this.#needed.intersection(lacking)) {
      if (pace.due) await pace.rest();
      await this.#vault.objects.copyTo(objects, id);
    }
  }

  async #writeIndex(repository: UserRepository, pace: Pace): Promise<void> {
    const [before, after] = [this.#from, this.#to].map((state) =>
      JSON.stringify([state?.index, state?.intended]),
    );
    if (before === after && this.#existing && !this.#standInForms) return;
    await restoreIndex(this.#vault, repository, this.#to, this.#standInForms, pace);
  }

  /** Not to be aborted: it is quick, and git would be stopped with its locks held. */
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
      await git(repository, ["update-ref", ...reason, "--no-deref", "--stdin"], {
        input: toBytes(asLines(batch)),
        settings,
      });
    }
    if (branch && this.#existing && branch !== this.#existing.branch) {
      await git(repository, ["symbolic-ref", ...reason, "HEAD", branch], { settings });
    }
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
    const kept = new Set(
      this.#existing
        ? ["core", "user", ...this.#existing.settings.map(([key]) => sectionOf(key))]
        : [],
    );
    const added = this.#to.history.config.filter(([key]) => !kept.has(sectionOf(key)));
    if (added.length > 0) appendFileSync(join(commonDir, "config"), `\n${configText(added)}`);
  }
}

/** Refs are files, so one cannot be named as the directory of another. */
function collide(a: string, b: string): boolean {
  return a.startsWith(`${b}/`) || b.startsWith(`${a}/`);
}
