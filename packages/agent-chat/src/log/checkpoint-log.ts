import type { ChatEvent } from "@farhand/core";
import { checkpointIdSchema, type Moment, momentSchema } from "@farhand/core/workdirs";
import { z } from "zod";

const lossCauseSchema = z.enum(["restarted", "unpaired", "left", "overtaken"]);
export type LossCause = z.infer<typeof lossCauseSchema>;

/** With `lost`, it can no longer be collected, and the user has yet to be told. */
const owedSchema = momentSchema.extend({ seq: z.int(), lost: lossCauseSchema.optional() });
export type Owed = z.infer<typeof owedSchema>;

/** The part of a chat's state that follows its checkpoints. */
export const checkpointStateSchema = z.object({
  /** `seq`: the last event whose effects `last` is sure to show. */
  saved: z
    .object({ first: checkpointIdSchema, last: checkpointIdSchema, size: z.int(), seq: z.int() })
    .nullable(),
  /** The capture and the event of the latest sync. `origin`: the latest capture that has none of the chat's work. */
  synced: z.object({ id: checkpointIdSchema, seq: z.int(), origin: checkpointIdSchema }).optional(),
  /** Whether the chat has left the files of `saved` behind, so that its changes count afresh. */
  parted: z.boolean(),
  /** Snapshots that the worker has taken, and the source has yet to collect. */
  owed: z.array(owedSchema),
  /** How the chat left each of its latest directories. */
  visited: z.array(
    z.object({ worker: z.string().nullable(), cwd: z.string().nullable(), id: checkpointIdSchema }),
  ),
});
type CheckpointState = z.infer<typeof checkpointStateSchema>;

const kept = { owed: 12, visited: 12 };

/** The last checkpoint, unless it is of files that the chat has left behind. */
export function currentCheckpoint({ saved, parted }: CheckpointState): string | undefined {
  return parted ? undefined : saved?.last;
}

/** The latest directories that the chat has had on `worker`, the oldest first. */
export function directoriesOn({ visited }: CheckpointState, worker: string | null) {
  return visited.flatMap((place) => (place.worker === worker ? [place.cwd] : [])).slice(-6);
}

export function advanceCheckpoints(
  state: CheckpointState & { checkpoints: boolean; worker: string | null; cwd: string | null },
  event: ChatEvent,
): Partial<CheckpointState> {
  const { saved, parted, owed, visited, worker, cwd } = state;
  const owe = (at: Moment["at"]) =>
    state.checkpoints
      ? { owed: withinKept([...owed, { turnId: event.turnId ?? "", at, seq: event.seq }]) }
      : {};
  switch (event.type) {
    case "turn.started":
      return owe("start");
    case "turn.suspended":
      return owe("cut");
    case "turn.continued":
      // No files came along, so its changes count from here.
      return parted && owed.every(({ lost }) => lost) ? owe("start") : {};
    case "turn.ended":
      return event.unstarted ? {} : owe("end");
    case "chat.placed":
      // If the files came along, the notice of the move names the edits that did not.
      return { owed: event.carried ? [] : markLost(owed, "left"), parted: !event.carried };
    case "project.sent": {
      const { id, seq, base } = event;
      const origin = state.synced?.origin ?? saved?.first;
      return base && origin ? { synced: { id, seq, origin: base === origin ? id : origin } } : {};
    }
    case "checkpoint.saved": {
      const { id, size, moment, asOf = event.seq } = event;
      const index = owed.findIndex(
        ({ turnId, at }) => turnId === moment?.turnId && at === moment.at,
      );
      const elsewhere = visited.filter((place) => place.worker !== worker || place.cwd !== cwd);
      return {
        parted: false,
        ...(parted && { synced: undefined }),
        saved: {
          first: saved && !parted ? saved.first : id,
          last: id,
          size,
          seq: owed[index]?.seq ?? asOf,
        },
        owed: owed.slice(index + 1),
        visited: [...elsewhere, { worker, cwd, id }].slice(-kept.visited),
      };
    }
    default:
      return {};
  }
}

/** Marks those up to event `seq`, unless they are lost already. */
export function markLost(owed: Owed[], cause: LossCause, seq = Infinity): Owed[] {
  return owed.map((each) => (each.lost || each.seq > seq ? each : { ...each, lost: cause }));
}

/**
 * A worker keeps only its latest snapshots. Of the older ones, the first may be arriving just now,
 * and the second and the last are enough to name the rest.
 */
function withinKept(owed: Owed[]): Owed[] {
  const older = markLost(owed.slice(0, -kept.owed), "overtaken");
  return [...older.slice(0, 2), ...older.slice(2).slice(-1), ...owed.slice(-kept.owed)];
}
