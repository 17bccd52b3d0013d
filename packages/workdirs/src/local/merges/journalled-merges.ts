import type { CheckpointRepository, MergeOptions } from "@farhand/checkpoints";
import { FarhandError, messageOf } from "@farhand/core";
import { ignoring } from "@farhand/core/support";
import { fileList, listFiles } from "@farhand/core/workdirs";
import type { Saves } from "../saves.ts";
import type { Applies, Brought } from "./applies.ts";
import { nothing, type Written } from "./report.ts";

/** One call's work in a directory of the user's, whose record it holds. */
export interface Job {
  cwd: string;
  saves: Saves;
  applies: Applies;
  markers: boolean | undefined;
  signal: AbortSignal;
}

interface Merge {
  repository: CheckpointRepository;
  from: string;
  to: string;
  options: MergeOptions;
  undo: boolean;
  /** What the chat will have brought to the directory once the merge is finished. */
  next: (result: Written) => Brought | undefined;
}

/** Merges into the directory. The save and the note of it are on the disk before the first write. */
export async function writeMerge(
  { cwd, saves, applies, markers, signal }: Job,
  { repository, from, to, options, undo, next }: Merge,
): Promise<Written> {
  let save: string | undefined;
  const keep: MergeOptions["save"] = async (pending) => {
    const id = await saves.keepMerge(cwd, pending);
    const [conflicts, leftOut] = [pending.conflicts, pending.leftOut];
    await applies.begin({
      save: id,
      undo,
      conflicts,
      leftOut,
      next: next({ ...pending, save: id }),
    });
    save = id;
  };
  const result = await repository
    .merge(from, to, cwd, { ...options, markers, save: keep, signal })
    .catch((cause: unknown) => {
      if (save === undefined) throw cause;
      const message = `The merge in ${cwd} stopped half way. Run it again to finish it. ${messageOf(cause)}`;
      throw new FarhandError("runtime_failed", message, { cause });
    });
  if (markers || result.conflicts.length === 0) await applies.settle(next({ ...result, save }));
  return { ...result, save };
}

/**
 * Takes back the merge that made save `id`, whether or not that was finished. The chat's changes
 * then count from where they did before it.
 */
export async function takeBack(job: Job, id: string, era?: string): Promise<Written> {
  const { saves, applies, signal } = job;
  await using opened = await saves.open(id, signal);
  const { repository, before, after } = opened;
  const { pending } = applies;
  const earlier = applies.without(id, era) ?? (pending?.next && applies.of(pending.next.key));
  return await writeMerge(job, {
    repository,
    from: after,
    to: before,
    options: { partial: true, labels: ["yours", "undone"] },
    undo: true,
    next: () => earlier,
  });
}

/**
 * Finishes the merge that was cut off, and gives all that it did: any `conflicts` have their markers
 * already. Undefined if there is none, or its save has been discarded.
 */
export async function finishPending(job: Job): Promise<Written | undefined> {
  const { cwd, saves, applies, markers, signal } = job;
  const { pending } = applies;
  if (!pending) return undefined;
  await using opened = await saves.open(pending.save, signal).catch(ignoring("not_found"));
  if (!opened) {
    await applies.settle(undefined);
    return undefined;
  }
  const { repository, before, after } = opened;
  const later = await repository.merge(before, after, cwd, {
    partial: true,
    markers,
    labels: ["yours", "chat"],
    save: (merge) => saves.keepMerge(cwd, merge),
    signal,
  });
  if (later.conflicts.length > 0 && !markers) {
    const message = `An earlier merge in ${cwd} was cut off, and cannot be finished, since later edits conflict: ${listFiles(fileList(later.conflicts))}. Add --markers.`;
    throw new FarhandError("conflict", message);
  }
  await applies.settle(pending.next);
  const { save, leftOut } = pending;
  const conflicts = [...new Set([...pending.conflicts, ...later.conflicts])];
  return { ...nothing, ...opened.edits, conflicts, leftOut, save };
}
