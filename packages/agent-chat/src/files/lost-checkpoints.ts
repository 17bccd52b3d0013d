import { describePlace } from "@farhand/core/chat";
import { listUncovered } from "@farhand/core/workdirs";
import type { EditHistory } from "@farhand/workdirs/changes";
import type { Entry } from "../log/log.ts";
import type { LossCause, Owed } from "../log/checkpoint-log.ts";

export interface Loss {
  /** Oldest first, and at least one. */
  lost: Owed[];
  cause: LossCause;
  worker: string | null;
}

/** Tells the user which checkpoints will never be collected, and which calls' edits none holds. */
export async function lostNotice(history: EditHistory, loss: Loss): Promise<Entry> {
  const upTo = loss.lost.at(-1)?.seq ?? 0;
  const calls = history.wholeChat().after.filter(({ started }) => started < upTo);
  const text = describeLoss(history, loss);
  if (calls.length === 0) return { type: "notice", level: "info", text };
  const lines = listUncovered(await history.name(calls));
  return {
    type: "notice",
    level: "warning",
    text: [`${text} No checkpoint so far has the edits of:`, ...lines].join("\n"),
  };
}

/** For a checkpoint that was taken after a restart, in the place of the last of those lost. */
export function replacedNotice(history: EditHistory, loss: Loss): Entry {
  const text = `${describeLoss(history, loss)} The directory as it is now counts as that turn's end.`;
  return { type: "notice", level: "info", text };
}

function describeLoss(history: EditHistory, { lost, cause, worker }: Loss): string {
  const points = { start: "start", cut: "pause", end: "end" };
  const [first, ...rest] = lost.map(
    ({ turnId, at }) => `the ${points[at]} of turn ${history.numberOf(turnId)}`,
  );
  const what =
    rest.length === 0
      ? `The checkpoint of ${first} was`
      : `The checkpoints from ${first} to ${rest.at(-1)} were`;
  const causes = {
    restarted: `${describePlace(worker)} was restarted`,
    unpaired: `${describePlace(worker)} was unpaired`,
    left: "the chat left that directory",
    overtaken: "turns ended faster than their checkpoints arrived",
  };
  return `${what} lost before reaching the store, because ${causes[cause]}.`;
}
