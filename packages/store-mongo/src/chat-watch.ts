import { systemClock } from "@farhand/core";
import type { ChatChange } from "@farhand/core/store";
import { backoffMs, onAbort, sleep } from "@farhand/core/support";
import type { Document, Timestamp } from "mongodb";
import type { Connection } from "./connection.ts";

interface Change {
  documentKey?: { _id: string };
  operationType: string;
  /** The names of the fields that an update set. */
  fields: string[];
}

/** Leaves out renewals, and every value: a reader fetches what it needs. */
const pipeline: Document[] = [
  {
    $project: {
      documentKey: 1,
      operationType: 1,
      fields: {
        $map: {
          input: { $objectToArray: { $ifNull: ["$updateDescription.updatedFields", {}] } },
          in: "$$this.k",
        },
      },
    },
  },
  { $match: { $expr: { $ne: ["$fields", ["lease.expiresAt"]] } } },
];

function toChatChange({ documentKey, operationType, fields }: Change): ChatChange {
  if (!documentKey) return { kind: "unknown" };
  const id = documentKey._id;
  if (operationType === "delete") return { kind: "deleted", id };
  return { kind: fields.some((name) => name.startsWith("lease")) ? "lease" : "written", id };
}

/**
 * One change stream on `chats`. The driver resumes it across a change of primary. Where it cannot,
 * a new stream starts from the present, and the listener is told that it may have missed something.
 */
export async function watchChats(
  mongo: Connection,
  listener: (change: ChatChange) => void,
): Promise<Disposable> {
  const stopped = new AbortController();
  const signal = AbortSignal.any([stopped.signal, mongo.closed]);

  async function read(startAtOperationTime: Timestamp): Promise<void> {
    signal.throwIfAborted();
    const stream = mongo.collections.chats.watch<Document, Change>(pipeline, {
      startAtOperationTime,
      readConcern: { level: "majority" },
    });
    const close = () => void stream.close().catch(() => {});
    const unwatch = onAbort(signal, close);
    try {
      for await (const change of stream) if (!signal.aborted) listener(toChatChange(change));
    } finally {
      unwatch();
      close();
    }
  }

  async function keepReading(start: Timestamp): Promise<void> {
    await read(start).catch(() => {});
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        await sleep(systemClock, backoffMs(failures, 50, 1000), signal);
        const present = await mongo.operationTime();
        signal.throwIfAborted();
        listener({ kind: "unknown" });
        await read(present);
      } catch {
        // Whoever uses the store is told of an outage by their own calls.
      }
    }
  }

  void keepReading(await mongo.operationTime());
  return { [Symbol.dispose]: () => stopped.abort() };
}
