import { hash } from "node:crypto";
import { stat } from "node:fs/promises";
import type { CheckpointRepository, MergeOptions, MergeResult } from "@farhand/checkpoints";
import { FarhandError, messageOf } from "@farhand/core";
import { ignoring, parseOrThrow } from "@farhand/core/support";
import {
  type ApplyRequest,
  applyRequestSchema,
  type Copies,
  fileList,
  listFiles,
  type Merged,
  type MergeHistory,
  type Merges,
  type PackedCheckpoint,
  type Recovered,
  type Supply,
  type SyncRequest,
} from "@farhand/core/workdirs";
import { copyOf, locateWorkdir, resolveWorkdir, type WorkdirRules } from "../workdir.ts";
import { type Brought, Applies, baseOf, eraOf } from "./applies.ts";
import { isSecretCommit, placeIncludedFiles } from "./copies/included-files.ts";
import type { ChatRepositories } from "./copies/chat-copies.ts";
import type { Saves } from "./saves.ts";

interface LocalMergesOptions {
  rules: WorkdirRules;
  saves: Saves;
  copies: Pick<Copies, "adopt">;
  repositories: Pick<ChatRepositories, "of" | "drop">;
}

/** One call's work in a directory, whose record it holds. */
interface Job {
  cwd: string;
  applies: Applies;
  markers: boolean | undefined;
  signal: AbortSignal;
}

type Written = MergeResult & { save?: string };

const withheldCommits =
  "The agent committed one of the project's secrets, so that commit and those on top of it were not kept. Their other changes count as uncommitted.";

const nothing: MergeResult = { added: [], changed: [], removed: [], conflicts: [], leftOut: [] };

/** Brings chats' changes into the user's directories on this machine, and the user's into copies. */
export class LocalMerges implements Merges {
  readonly #options: LocalMergesOptions;

  constructor(options: LocalMergesOptions) {
    this.#options = options;
  }

  async apply(given: ApplyRequest, supply: Supply, signal: AbortSignal): Promise<Merged> {
    const request = parseOrThrow(applyRequestSchema, given, "The request to apply");
    const { branch, markers } = request.options;
    const { history } = request.result;
    const cwd = await this.#locate(request.cwd);
    return Applies.use(this.#options.saves.directory, cwd, async (applies) => {
      const job = { cwd, applies, markers, signal };
      if (branch !== undefined) return this.#branch(job, request, branch, supply);
      const merged = await this.#changeFiles(job, request, supply);
      return { ...merged, upTo: baseOf(applies.of(history.key), history, cwd) };
    });
  }

  async base(history: MergeHistory, asked: string): Promise<string> {
    const cwd = await this.#locate(asked);
    return Applies.use(this.#options.saves.directory, cwd, async (applies) => {
      if (!applies.pending) return baseOf(applies.of(history.key), history, cwd);
      const message = `A merge in ${cwd} was cut off half way. Run that \`farhand apply\` again first.`;
      throw new FarhandError("conflict", message);
    });
  }

  async sync(request: SyncRequest, supply: Supply, signal: AbortSignal): Promise<Merged> {
    const { bases, from, to, markers, included = [] } = request;
    const cwd = copyOf(request.cwd, this.#options.rules);
    if (cwd === undefined)
      throw new FarhandError("forbidden", `${request.cwd} is not a chat's copy.`);
    await using borrowed = await this.#borrow({ cwd, signal }, bases, [from, to], supply);
    const options: MergeOptions = { markers, labels: ["chat", "user"], signal };
    const { repository } = borrowed;
    const result = await repository.merge(from, to, cwd, options);
    if (result.conflicts.length > 0 && !markers) return report({ cwd, markers }, "merged", result);
    const { written, unplaced } = await placeIncludedFiles(
      cwd,
      { repository, id: to },
      included,
      signal,
    );
    const [changed, leftOut] = [
      [...result.changed, ...written],
      [...result.leftOut, ...unplaced],
    ];
    return report({ cwd, markers }, "merged", { ...result, changed, leftOut });
  }

  /** Whether `asked`, if it is given, leads to the real path `cwd`. */
  async isAt(cwd: string, asked: string | undefined): Promise<boolean> {
    return asked === undefined || (await locateWorkdir(asked, this.#options.rules.roots)) === cwd;
  }

  /** Takes back the merge that made save `id`, in the directory `from`. Later edits stay. */
  async recover(id: string, from: string, signal: AbortSignal): Promise<Recovered> {
    const { saves } = this.#options;
    const cwd = await this.#locate(from);
    const { conflicts, save } = await Applies.use(saves.directory, cwd, async (applies) => {
      const job = { cwd, applies, markers: false, signal };
      if (applies.pending?.save !== id) await this.#finishPending(job);
      return this.#takeBack(job, id);
    });
    if (conflicts.length === 0)
      return { cwd, from, save: save === undefined ? undefined : await saves.get(save) };
    const message = `Nothing was changed in ${cwd}, since later edits conflict: ${listFiles(fileList(conflicts))}. To get the saved files, name an empty directory with --into.`;
    throw new FarhandError("conflict", message);
  }

  /** A merge there that was cut off is finished first, unless it is the very one to be taken back. */
  async #changeFiles(job: Job, request: ApplyRequest, supply: Supply): Promise<Merged> {
    const { undo } = request.options;
    const { history } = request.result;
    const { pending } = job.applies;
    const isOwn = pending?.next?.key === history.key;
    if (pending && isOwn && undo && !pending.undo)
      return report(job, "undone", await this.#takeBack(job, pending.save));

    const finished = await this.#finishPending(job);
    const cutOff = `An earlier merge in ${job.cwd} was cut off, and has now been finished.`;
    const gaps = finished ? [cutOff] : [];
    if (finished && isOwn && undo) return report(job, "undone", finished, gaps);
    if (undo) return report(job, "undone", await this.#undo(job, history), gaps);
    const merged = await this.#bring(job, request, supply);
    const isOnlyFinished = finished && isOwn && !merged.save && merged.conflicts.length === 0;
    return report(job, "merged", isOnlyFinished ? finished : merged, gaps);
  }

  async #bring(job: Job, { result }: ApplyRequest, supply: Supply): Promise<Written> {
    const { cwd, applies } = job;
    const { history, bases, last } = result;
    const { key, first } = history;
    const applied = applies.of(key);
    const from = baseOf(applied, history, cwd);
    if (from === last) return nothing;
    await using borrowed = await this.#borrow(job, bases, [first, from, last], supply);
    const { repository } = borrowed;
    const next = (save?: string) => ({
      ...applied,
      base: { id: last, era: eraOf(history, cwd) },
      undoable: [...applied.undoable, ...(save ? [{ save, from }] : [])],
    });
    const options: MergeOptions = { first, labels: ["yours", "chat"] };
    return await this.#write(job, { repository, from, to: last, options, undo: false, next });
  }

  #undo(job: Job, history: MergeHistory): Promise<Written> {
    const latest = job.applies.of(history.key).undoable.at(-1);
    if (latest) return this.#takeBack(job, latest.save, eraOf(history, job.cwd));
    const message = `There is no apply of this chat to take back in ${job.cwd}.`;
    throw new FarhandError("not_found", message);
  }

  /** The chat's changes then count from where they did before that merge. */
  async #takeBack(job: Job, id: string, era?: string): Promise<Written> {
    await using opened = await this.#options.saves.open(id, job.signal);
    const applied = job.applies.withSave(id);
    const from = applied?.undoable.find(({ save }) => save === id)?.from;
    const { pending } = job.applies;
    const next = (): Brought | undefined =>
      applied && from !== undefined
        ? {
            ...applied,
            base: { id: from, era: era ?? applied.base?.era ?? "" },
            undoable: applied.undoable.filter(({ save }) => save !== id),
          }
        : pending?.next && job.applies.of(pending.next.key);
    const { repository, before, after } = opened;
    const options: MergeOptions = { partial: true, labels: ["yours", "undone"] };
    return await this.#write(job, {
      repository,
      from: after,
      to: before,
      options,
      undo: true,
      next,
    });
  }

  /** Undefined if no merge was cut off, or its save has been discarded. */
  async #finishPending({ cwd, applies, markers, signal }: Job): Promise<Written | undefined> {
    const { saves } = this.#options;
    const { pending } = applies;
    if (!pending) return undefined;
    await using opened = await saves.open(pending.save, signal).catch(ignoring("not_found"));
    if (!opened) {
      await applies.settle(undefined);
      return undefined;
    }
    const { repository, before, after } = opened;
    const { conflicts } = await repository.merge(before, after, cwd, {
      partial: true,
      markers,
      labels: ["yours", "chat"],
      save: (merge) => saves.keepMerge(cwd, merge),
      signal,
    });
    if (conflicts.length > 0 && !markers) {
      const message = `An earlier merge in ${cwd} was cut off, and cannot be finished, since later edits conflict: ${listFiles(fileList(conflicts))}. Add --markers.`;
      throw new FarhandError("conflict", message);
    }
    await applies.settle(pending.next);
    return { ...nothing, ...opened.edits, conflicts, save: pending.save };
  }

  /** Merges into the user's directory. The save and the note of it are on the disk before the first write. */
  async #write(
    { cwd, applies, markers, signal }: Job,
    merge: {
      repository: CheckpointRepository;
      from: string;
      to: string;
      options: MergeOptions;
      undo: boolean;
      next: (save?: string) => Brought | undefined;
    },
  ): Promise<Written> {
    const { repository, from, to, options, undo, next } = merge;
    let save: string | undefined;
    const keep: MergeOptions["save"] = async (pending) => {
      const id = await this.#options.saves.keepMerge(cwd, pending);
      await applies.begin({ save: id, undo, next: next(id) });
      save = id;
    };
    const result = await repository
      .merge(from, to, cwd, { ...options, markers, save: keep, signal })
      .catch((cause: unknown) => {
        if (save === undefined) throw cause;
        const message = `The merge in ${cwd} stopped half way. Run it again to finish it. ${messageOf(cause)}`;
        throw new FarhandError("runtime_failed", message, { cause });
      });
    if (markers || result.conflicts.length === 0) await applies.settle(next(save));
    return { ...result, save };
  }

  async #branch(job: Job, { result }: ApplyRequest, name: string, supply: Supply): Promise<Merged> {
    const { cwd, applies, signal } = job;
    const { history, bases, last, message } = result;
    const { key, origin } = history;
    await using borrowed = await this.#borrow(job, bases, [origin, last], supply);
    const branches = new Map(applies.of(key).branches);
    const options = { name, message, replacing: branches.get(name), signal };
    const { commit, moved, leftOut } = await borrowed.repository.branch(origin, last, cwd, options);
    if (moved) await applies.noteBranches(key, [...branches.set(name, commit)]);
    const { items } = await borrowed.repository.leftBehind(last);
    const gaps = items.some(isSecretCommit) ? [withheldCommits] : [];
    const merged = report(job, "branched", { ...nothing, leftOut }, gaps);
    const outcome = moved ? "branched" : "unchanged";
    return { ...merged, outcome, branch: { name, commit }, upTo: last };
  }

  /**
   * A repository with a chat's checkpoints `ids`, for one merge in `cwd`. It is not the chat's own: a
   * merge leaves the user's files in it, and that chat's later checkpoints must not build on `bases`.
   */
  async #borrow(
    { cwd, signal }: Pick<Job, "cwd" | "signal">,
    bases: PackedCheckpoint[],
    ids: string[],
    supply: Supply,
  ) {
    const { copies, repositories } = this.#options;
    // By its directory, so that the next merge there removes what a killed one has left.
    const key = `merge-${hash("sha256", cwd).slice(0, 32)}`;
    await repositories.drop(key);
    await using undo = new AsyncDisposableStack();
    undo.defer(() => repositories.drop(key));
    if (bases.length > 0) await copies.adopt({ key, bases }, supply.readPack, signal);
    const repository = repositories.of(key);
    const held = await Promise.all(ids.map((id) => repository.has(id)));
    if (held.includes(false)) await repository.unpack(supply.readLog(0), signal);
    return Object.assign(undo.move(), { repository });
  }

  async #locate(asked: string): Promise<string> {
    const { rules } = this.#options;
    const path = await locateWorkdir(asked, rules.roots);
    if (!(await stat(path).catch(() => undefined))?.isDirectory())
      throw new FarhandError("not_found", `There is no directory ${path}. Name one with --into.`);
    const { cwd, holdsKeys } = await resolveWorkdir(path, rules);
    if (!holdsKeys) return cwd;
    const message = `${cwd} holds the user's home or Farhand's data, and so their keys. Name a project's directory.`;
    throw new FarhandError("forbidden", message);
  }
}

function report(
  { cwd, markers }: Pick<Job, "cwd" | "markers">,
  done: Merged["outcome"],
  { added, changed, removed, conflicts, leftOut, save }: Written,
  gaps: string[] = [],
): Merged {
  const isIdle = added.length + changed.length + removed.length + conflicts.length === 0;
  const outcome = done === "merged" && isIdle ? "unchanged" : done;
  return {
    outcome: conflicts.length > 0 && !markers ? "conflict" : outcome,
    cwd,
    added: fileList(added),
    changed: fileList(changed),
    removed: fileList(removed),
    conflicts: fileList(conflicts),
    leftOut: fileList(leftOut),
    save,
    gaps,
  };
}
