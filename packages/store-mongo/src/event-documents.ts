import type { EventPage, PreparedCommit } from "@farhand/core/store";
import type { Collection, ObjectId } from "mongodb";
import type { Transaction, Write } from "./connection.ts";
import type { EventDocument } from "./format.ts";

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

/** The `events` collection. `chat` is a chat's key. */
export class EventDocuments {
  readonly #events: Collection<EventDocument>;

  constructor(events: Collection<EventDocument>) {
    this.#events = events;
  }

  toWrites(chat: ObjectId, events: PreparedCommit["events"]): Write[] {
    return events.flatMap((event) =>
      split(event.json).map((json, part, { length: parts }) => ({
        namespace: this.#events.namespace,
        name: "insertOne",
        document: { chat, seq: event.seq, part, parts, json } satisfies EventDocument,
      })),
    );
  }

  async fill({ session, deadline }: Transaction, chat: ObjectId, page: EventPage): Promise<void> {
    const documents = this.#events.find(
      { chat, seq: { $gt: page.after, $lte: page.after + page.limit } },
      { session, sort: { seq: 1, part: 1 }, batchSize: Math.min(page.limit, 10_000) + 1 },
    );
    let text = "";
    for await (const { part, parts, json } of documents) {
      text += json;
      if (part === 0 && parts > 1) deadline.allow(parts * partLength * 3);
      if (part < parts - 1) continue;
      page.add(text);
      if (page.isFull) break;
      text = "";
    }
  }
}
