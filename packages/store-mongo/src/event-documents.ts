import type { EventPage, PreparedCommit } from "@farhand/core/store";
import type { ObjectId } from "mongodb";
import type { Transaction, Write } from "./connection.ts";
import type { EventDocument } from "./format.ts";

// The `events` collection. `chat` is a chat's key.

/** In UTF-16 code units, so at most 3 MiB of UTF-8. */
const partLength = 1024 * 1024;

/** Never between the halves of a surrogate pair, which UTF-8 cannot hold apart. */
function split(json: string): string[] {
  const parts: string[] = [];
  for (let start = 0; start < json.length;) {
    const isInsidePair = (json.codePointAt(start + partLength - 1) ?? 0) > 0xffff;
    const end = start + partLength - (isInsidePair ? 1 : 0);
    parts.push(json.slice(start, end));
    start = end;
  }
  return parts;
}

export function eventWrites(
  { events }: Transaction,
  chat: ObjectId,
  commit: PreparedCommit,
): Write[] {
  return commit.events.flatMap((event) =>
    split(event.json).map((json, part, { length: parts }) => ({
      namespace: events.namespace,
      name: "insertOne",
      document: { chat, seq: event.seq, part, parts, json } satisfies EventDocument,
    })),
  );
}

export async function fillPage(tx: Transaction, chat: ObjectId, page: EventPage): Promise<void> {
  const documents = tx.events.find(
    { chat, seq: { $gt: page.after, $lte: page.after + page.limit } },
    { session: tx.session, sort: { seq: 1, part: 1 }, batchSize: Math.min(page.limit, 10_000) + 1 },
  );
  let text = "";
  for await (const { part, parts, json } of documents) {
    text += json;
    if (part === 0 && parts > 1) tx.deadline.allow(parts * partLength * 3);
    if (part < parts - 1) continue;
    page.add(text);
    if (page.isFull) break;
    text = "";
  }
}
