import type { Collections } from "./format.ts";

/**
 * Removes what deleted chats leave behind, which may be too much for a transaction. Nothing refers
 * to those documents any more, so this can take its time, be cut off, or run in two processes.
 */
export async function sweepTrash({ trash, events, entries, chunks }: Collections): Promise<void> {
  // A deletion that only the primary knows of could yet be undone.
  for (const { _id: chat } of await trash.find({}, { readConcern: "majority" }).toArray()) {
    for (const collection of [entries, chunks, events]) await collection.deleteMany({ chat });
    await trash.deleteOne({ _id: chat });
  }
}
