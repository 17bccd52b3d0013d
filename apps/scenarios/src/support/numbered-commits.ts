import assert from "node:assert/strict";
import type { Store } from "@farhand/core";
import type { Commit } from "@farhand/core/store";

const lineBytes = 5000;
const line = (n: number) => Buffer.alloc(lineBytes, `${n} `);

/** Commit `n` of a stream. Its event, append and meta each show whether it was stored once. */
export function numberedCommit(chatId: string, n: number): Commit {
  const size = n * lineBytes;
  return {
    id: `commit ${n}`,
    epoch: 0,
    events: [{ type: "notice", level: "info", text: `${n}`, chatId, seq: n, at: n }],
    files: [{ op: "write", path: "state/log", offset: size - lineBytes, data: line(n), size }],
    meta: n,
  };
}

/** Checks that the chat holds the stream's first commits, each whole and once. Returns how many. */
export async function countWholeCommits(store: Store, chatId: string): Promise<number> {
  const chat = await store.getChat(chatId);
  assert(chat, `chat ${chatId} is gone`);
  const numbers = Array.from({ length: chat.lastSeq }, (_, index) => index + 1);
  assert.equal(chat.meta, chat.lastSeq);
  assert.deepEqual(
    await store.readEvents(chatId, { limit: Number.MAX_SAFE_INTEGER }),
    numbers.flatMap((n) => numberedCommit(chatId, n).events),
  );
  const log = await store.readFile(chatId, "state/log", 0, Number.MAX_SAFE_INTEGER);
  assert(Buffer.concat(numbers.map(line)).equals(log), "the file does not match the events");
  return chat.lastSeq;
}
