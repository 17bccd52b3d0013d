import type { MergeResult } from "@farhand/checkpoints";
import { fileList, type Merged } from "@farhand/core/workdirs";

/** A merge's result, with the save of what it replaced. */
export type Written = MergeResult & { save?: string };

export const nothing: MergeResult = {
  added: [],
  changed: [],
  removed: [],
  conflicts: [],
  leftOut: [],
};

/** `done` is the outcome, unless a conflict stopped the merge or it had nothing to bring. */
export function report(
  { cwd, markers }: { cwd: string; markers: boolean | undefined },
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
