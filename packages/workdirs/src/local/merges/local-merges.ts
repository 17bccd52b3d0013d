import { hash } from "node:crypto";
import { stat } from "node:fs/promises";
import type { MergeOptions } from "@farhand/checkpoints";
import { FarhandError } from "@farhand/core";
import { parseOrThrow } from "@farhand/core/support";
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
import { copyOf, locateWorkdir, resolveWorkdir, type WorkdirRules } from "../../workdir.ts";
import { isSecretCommit, placeIncludedFiles } from "../copies/included-files.ts";
import type { ChatRepositories } from "../copies/chat-copies.ts";
import type { Saves } from "../saves.ts";
import { Applies, baseOf, eraOf, lackingAfter } from "./applies.ts";
import { finishPending, type Job, takeBack, writeMerge } from "./journalled-merges.ts";
import { nothing, report, type Written } from "./report.ts";
import { isIncludeList, watchIgnored } from "./sent-files.ts";

interface LocalMergesOptions {
  rules: WorkdirRules;
  saves: Saves;
  copies: Pick<Copies, "adopt">;
  repositories: Pick<ChatRepositories, "of" | "drop">;
}

const withheldCommits =
  "The agent committed one of the project's secrets, so that commit and those on top of it were not kept. Their other changes count as uncommitted.";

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
    return this.#inDirectory(request.cwd, { markers, signal }, async (job) => {
      if (branch !== undefined) return this.#branch(job, request, branch, supply);
      const merged = await this.#changeFiles(job, request, supply);
      const { id, lacking } = baseOf(job.applies.of(history.key), history, job.cwd);
      return { ...merged, upTo: { id, lacking: fileList(lacking) } };
    });
  }

  base(history: MergeHistory, asked: string, signal: AbortSignal): Promise<string> {
    return this.#inDirectory(asked, { markers: false, signal }, async ({ cwd, applies }) => {
      if (applies.pending) {
        const message = `A merge in ${cwd} was cut off half way. Run that \`farhand apply\` again first.`;
        throw new FarhandError("conflict", message);
      }
      const brought = applies.of(history.key);
      const base = baseOf(brought, history, cwd);
      // A sync is about to end this era, and a base with none would outlast it.
      if (brought.base && brought.base.era === undefined)
        await applies.note({ ...brought, base: { ...base, era: eraOf(history, cwd) } });
      return base.id;
    });
  }

  async sync(request: SyncRequest, supply: Supply, signal: AbortSignal): Promise<Merged> {
    const { bases, from, to, markers, included = [] } = request;
    const cwd = copyOf(request.cwd, this.#options.rules);
    if (cwd === undefined)
      throw new FarhandError("forbidden", `${request.cwd} is not a chat's copy.`);
    await using borrowed = await this.#borrow({ cwd, signal }, bases, [from, to], supply);
    const options: MergeOptions = { markers, labels: ["chat", "user"], own: true, signal };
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
    const undo = async (job: Job) => {
      if (job.applies.pending?.save !== id) await finishPending(job);
      return { ...(await takeBack(job, id)), cwd: job.cwd };
    };
    const { cwd, conflicts, save } = await this.#inDirectory(
      from,
      { markers: false, signal },
      undo,
    );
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
      return report(job, "undone", await takeBack(job, pending.save));

    const finished = await finishPending(job);
    const gaps = finished ? [cutOffNotice(job.cwd, finished)] : [];
    const whatWasFinished = { ...job, markers: true };
    if (finished && isOwn && undo) return report(whatWasFinished, "undone", finished, gaps);
    if (undo) return report(job, "undone", await this.#undo(job, history), gaps);
    const merged = await this.#bring(job, request, supply, gaps);
    const isOnlyFinished = finished && isOwn && !merged.save && merged.conflicts.length === 0;
    return isOnlyFinished
      ? report(whatWasFinished, "merged", finished, gaps)
      : report(job, "merged", merged, gaps);
  }

  /** It adds to `gaps` what else the user must know. */
  async #bring(
    job: Job,
    { result }: ApplyRequest,
    supply: Supply,
    gaps: string[],
  ): Promise<Written> {
    const { cwd, applies, signal } = job;
    const { history, bases, last } = result;
    const { key, first } = history;
    const brought = applies.of(key);
    const from = baseOf(brought, history, cwd);
    if (from.id === last) return nothing;
    await using borrowed = await this.#borrow(job, bases, [first, from.id, last], supply);
    const { repository } = borrowed;
    const incoming = await repository.changedPaths(from.id, last, signal);
    const warningsAfter = await watchIgnored(repository, cwd, incoming, signal);
    const written = await writeMerge(job, {
      repository,
      from: from.id,
      to: last,
      options: { first, labels: ["yours", "chat"], leaves: isIncludeList },
      undo: false,
      next: ({ save, ...merged }) => ({
        ...brought,
        base: { id: last, lacking: lackingAfter(from.lacking, merged), era: eraOf(history, cwd) },
        undoable: [...brought.undoable, ...(save ? [{ save, from }] : [])],
      }),
    });
    gaps.push(...(await warningsAfter(written.added)));
    return written;
  }

  #undo(job: Job, history: MergeHistory): Promise<Written> {
    const latest = job.applies.of(history.key).undoable.at(-1);
    if (latest) return takeBack(job, latest.save, eraOf(history, job.cwd));
    const message = `There is no apply of this chat to take back in ${job.cwd}.`;
    throw new FarhandError("not_found", message);
  }

  async #branch(job: Job, { result }: ApplyRequest, name: string, supply: Supply): Promise<Merged> {
    const { cwd, applies, signal } = job;
    const { history, bases, last, message } = result;
    const { key, origin } = history;
    await using borrowed = await this.#borrow(job, bases, [origin, last], supply);
    const brought = applies.of(key);
    const branches = new Map(brought.branches);
    const options = { name, message, replacing: branches.get(name), signal };
    const { commit, moved, leftOut } = await borrowed.repository.branch(origin, last, cwd, options);
    if (moved) await applies.note({ ...brought, branches: [...branches.set(name, commit)] });
    const { items } = await borrowed.repository.leftBehind(last);
    const gaps = items.some(isSecretCommit) ? [withheldCommits] : [];
    const merged = report(job, "branched", { ...nothing, leftOut }, gaps);
    const outcome = moved ? "branched" : "unchanged";
    const upTo = { id: last, lacking: merged.leftOut };
    return { ...merged, outcome, branch: { name, commit }, upTo };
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

  /** Runs `work` while no other merge is under way in the user's directory `asked`. */
  async #inDirectory<T>(
    asked: string,
    { markers, signal }: Pick<Job, "markers" | "signal">,
    work: (job: Job) => Promise<T>,
  ): Promise<T> {
    const { saves } = this.#options;
    const cwd = await this.#locate(asked);
    return Applies.use({ directory: saves.directory, cwd, signal }, (applies) =>
      work({ cwd, saves, applies, markers, signal }),
    );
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

function cutOffNotice(cwd: string, { conflicts }: Written): string {
  const marked =
    conflicts.length > 0 ? ` It had conflicts: ${listFiles(fileList(conflicts))}.` : "";
  return `An earlier merge in ${cwd} was cut off, and has now been finished.${marked}`;
}
