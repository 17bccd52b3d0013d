import { FarhandError } from "@farhand/core";
import { parseJson } from "@farhand/core/support";
import { type SessionFiles, writeChanges } from "@farhand/session-fs";
import { z } from "zod";
import type { Chat } from "./chat.ts";
import { openChatReplica } from "./chat-replica.ts";

const path = "history.jsonl";

export interface HistoryOptions<T> {
  /** Names the kind of records, so that no other back end's are taken for them. */
  format: string;
  /** Checks each stored record. Any worker that has had the chat may have written it. */
  schema: z.ZodType<T>;
  /** Gets every record in order: first those that were stored, and then each that is appended. */
  onRecord: (record: T) => void;
}

/** A file of JSON lines that only grows. It is stored with the chat, and follows it to any machine. */
export interface History<T> {
  /** The record is committed no later than any event that follows. The promise waits for room in the output. */
  append: (record: T) => Promise<void>;
  /** All of the chat's stored files. */
  files: SessionFiles;
}

/** Emits `session.opened`. Throws `resume_failed` if the chat has had a history that is missing or damaged. */
export async function openHistory<T extends object>(
  chat: Chat,
  { format, schema, onRecord }: HistoryOptions<T>,
  signal: AbortSignal,
): Promise<History<T>> {
  const { replica, version } = await openChatReplica(chat, { onFailure: chat.unload }, signal);
  // A cache that is closed with no version is fetched again by the next load.
  await using undo = new AsyncDisposableStack();
  undo.use(replica);
  const length = replica.size(path);
  const data = length ? await replica.read(path, 0, length) : new Uint8Array();
  const stored = Buffer.from(data.buffer, data.byteOffset, data.length);
  let size = stored.lastIndexOf("\n") + 1;
  const write = (value: object) => {
    const line = Buffer.from(`${JSON.stringify(value)}\n`);
    const offset = size;
    size += line.length;
    return replica.apply(writeChanges(path, offset, line));
  };

  const resumed = stored.length > 0;
  let sessionId: string = crypto.randomUUID();
  if (resumed) {
    const lines = linesOf(stored);
    const headerSchema = z.object({ format: z.literal(format), version: z.int(), id: z.string() });
    const header = parseLine(headerSchema, lines.next().value ?? "", 1);
    if (header.version !== 1)
      throw lost("is from a later release of Farhand. Upgrade the machine that runs the chat");
    sessionId = header.id;
    lines.forEach((line, index) => onRecord(parseLine(schema, line, index + 2)));
  } else if (chat.request.stored.hasHistory || chat.request.stored.sessionId !== null) {
    throw lost("is missing");
  } else {
    await write({ format, version: 1, id: sessionId });
  }

  undo.move();
  chat.resources.defer(() => replica.close(version()));
  chat.emit({ type: "session.opened", sessionId, resumed, cwd: chat.paths.cwd });
  if (size < stored.length) {
    const text = "The history's last record was cut off, so the model will not see it.";
    chat.emit({ type: "notice", level: "warning", text });
  }
  return {
    files: replica,
    append(record) {
      onRecord(record);
      return write(record);
    },
  };
}

/** The whole lines. The file may be too long for one string. */
function* linesOf(bytes: Buffer): Generator<string, undefined> {
  for (let start = 0, end; (end = bytes.indexOf("\n", start)) !== -1; start = end + 1)
    yield bytes.toString("utf8", start, end);
}

function parseLine<T>(schema: z.ZodType<T>, line: string, number: number): T {
  const { data } = schema.safeParse(parseJson(line));
  if (data === undefined) throw lost(`is damaged at line ${number}`);
  return data;
}

function lost(how: string): FarhandError {
  return new FarhandError("resume_failed", `The chat's stored history ${how}.`);
}
