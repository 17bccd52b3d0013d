import {
  type ChatEvent,
  checkpointIdSchema,
  type EventOf,
  FarhandError,
  type Moment,
  momentSchema,
  sourceDirectory,
} from "@farhand/core";
import { z } from "zod";

/** A chat's checkpoints are one file that only grows, beside its attachments. */
export const checkpointLogPath = `${sourceDirectory}/checkpoints`;
export const pieceBytes = 1024 * 1024;

/** The part of a chat's state that follows its checkpoints. */
export const checkpointStateSchema = z.object({
  /** `seq`: the last event whose effects `last` is sure to show. */
  saved: z
    .object({ first: checkpointIdSchema, last: checkpointIdSchema, size: z.int(), seq: z.int() })
    .nullable(),
  /** Whether the chat has left the files of `saved` behind, so that its changes count afresh. */
  parted: z.boolean(),
  /** Snapshots that the worker has taken, and the source has yet to collect. */
  owed: z.array(momentSchema.extend({ seq: z.int() })),
  /** How the chat left each of its latest directories. */
  visited: z.array(
    z.object({ worker: z.string().nullable(), cwd: z.string().nullable(), id: checkpointIdSchema }),
  ),
});
type CheckpointState = z.infer<typeof checkpointStateSchema>;

const kept = { owed: 12, visited: 6 };

/** The back end's tools that change nothing. */
const readOnlyTools = new Set(["view", "grep", "glob", "rg", "web_fetch", "report_intent"]);

/** Whether it starts a call that may change the working directory. */
export function mayEdit(event: ChatEvent): event is EventOf<"tool.started"> {
  return event.type === "tool.started" && event.kind !== "source" && !readOnlyTools.has(event.name);
}

export function advanceCheckpoints(
  state: CheckpointState & { checkpoints: boolean; worker: string | null; cwd: string | null },
  event: ChatEvent,
): Partial<CheckpointState> {
  const { saved, parted, owed, visited, worker, cwd } = state;
  const owe = (at: Moment["at"]) =>
    state.checkpoints
      ? { owed: [...owed, { turnId: event.turnId ?? "", at, seq: event.seq }].slice(-kept.owed) }
      : {};
  switch (event.type) {
    case "turn.started":
      return owe("start");
    case "turn.suspended":
      return owe("cut");
    case "turn.continued":
      // No files came along, so its changes count from here.
      return parted && owed.length === 0 ? owe("start") : {};
    case "turn.ended":
      return event.unstarted ? {} : owe("end");
    case "chat.placed":
      return { owed: [], parted: !event.carried };
    case "checkpoint.saved": {
      const { id, size, moment, asOf = event.seq } = event;
      const index = owed.findIndex(
        ({ turnId, at }) => turnId === moment?.turnId && at === moment.at,
      );
      const elsewhere = visited.filter((place) => place.worker !== worker);
      return {
        parted: false,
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

export async function* readCheckpointLog(
  read: (path: string, offset: number, length: number) => Promise<Uint8Array>,
  from: number,
  to: number,
): AsyncGenerator<Uint8Array> {
  for (let offset = from; offset < to; offset += pieceBytes) {
    const length = Math.min(pieceBytes, to - offset);
    const piece = await read(checkpointLogPath, offset, length);
    if (piece.length < length)
      throw new FarhandError("internal", "The chat is damaged: its checkpoints are cut short.");
    yield piece;
  }
}
