import type { ChatEvent } from "@farhand/core";
import { fileOf, filesIn } from "./ledger.ts";

/**
 * In a pool or a copy, each command makes a file and lists its directory. Yields what is wrong if one
 * lacks a file that was made since the chat last moved, or that its checkpoint then had.
 */
export function* missingFiles(log: ChatEvent[]): Generator<string> {
  let made: { file: string; seq: number }[] = [];
  let saved = made;
  /** When the chat was last between turns or suspended, and so had no command running. */
  let stillAt = 0;
  const moments = new Map<string, number>();
  const expected = new Map<string, typeof made>();
  for (const event of log) {
    const { seq, turnId } = event;
    if (event.type === "turn.started") moments.set(`${turnId} start`, (stillAt = seq));
    else if (event.type === "turn.ended") moments.set(`${turnId} end`, (stillAt = seq));
    else if (event.type === "turn.suspended") moments.set(`${turnId} cut`, (stillAt = seq));
    else if (event.type === "chat.placed") made = saved;
    else if (event.type === "tool.started") expected.set(event.callId, made);
    else if (event.type === "checkpoint.saved") {
      const { moment } = event;
      const takenAt = moment ? (moments.get(`${moment.turnId} ${moment.at}`) ?? 0) : stillAt;
      saved = made.filter((file) => file.seq < takenAt);
    } else if (event.type === "tool.ended") {
      const listed = filesIn(event.output);
      if (event.status !== "succeeded" || !listed.includes(fileOf(event.callId))) continue;
      for (const { file } of expected.get(event.callId) ?? []) {
        if (!listed.includes(file)) yield `${file} is gone from the working directory`;
      }
      made = [...made, { file: fileOf(event.callId), seq }];
    }
  }
}
