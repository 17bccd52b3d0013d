import { FarhandError, type ToolResult } from "@farhand/core";
import type { SessionRequest } from "@farhand/core/backend";
import { toolResultSchema } from "@farhand/core/chat";
import { jsonSchema } from "@farhand/core/support";
import { parseJson } from "@farhand/github-auth";
import { type SessionFiles, writeChanges } from "@farhand/session-fs";
import { z } from "zod";

const path = "history.jsonl";
const format = "farhand-copilot-api";

const headerSchema = z.object({ format: z.literal(format), version: z.int(), id: z.string() });

/** What a model needs back with a part, such as the signature of its reasoning. */
const kept = { providerOptions: z.record(z.string(), z.record(z.string(), jsonSchema)).optional() };

const callSchema = z.object({
  type: z.literal("tool-call"),
  toolCallId: z.string(),
  toolName: z.string(),
  input: jsonSchema,
  ...kept,
});
export type Call = z.infer<typeof callSchema>;

const recordSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("user"),
    text: z.string(),
    images: toolResultSchema.shape.images,
    /** Names of attachments, which are among the session's files. */
    files: z.array(z.string()).optional(),
  }),
  z.object({
    type: z.literal("assistant"),
    model: z.string(),
    content: z.array(
      z.union([
        z.object({ type: z.literal("text"), text: z.string(), ...kept }),
        z.object({ type: z.literal("reasoning"), text: z.string(), ...kept }),
        callSchema,
      ]),
    ),
    /** The size of the chat up to and with this answer, by the model's count. */
    tokens: z.number().optional(),
  }),
  z.object({ type: z.literal("result"), callId: z.string(), result: toolResultSchema }),
  /** The model's context starts again: with `text`, and then the last `keep` user messages. */
  z.object({ type: z.literal("restart"), text: z.string(), keep: z.int().nonnegative() }),
]);
export type HistoryRecord = z.infer<typeof recordSchema>;
export type UserEntry = Extract<HistoryRecord, { type: "user" }>;
export type AssistantEntry = Extract<HistoryRecord, { type: "assistant" }>;
export type Entry = UserEntry | AssistantEntry;

/** A chat's history: a file of JSON lines that only grows, and the context that it adds up to. */
export class History {
  readonly #files: SessionFiles;
  #size = 0;
  id: string = crypto.randomUUID();
  resumed = false;
  /** Whether the file ended in half a record, which the next one replaces. */
  torn = false;
  entries: Entry[] = [];
  /** By call id. A call that has none was cut off. */
  readonly results = new Map<string, ToolResult>();
  readonly callIds = new Set<string>();

  static async open(files: SessionFiles, stored: SessionRequest["stored"]): Promise<History> {
    const history = new History(files);
    const size = files.entries.get(path)?.size;
    if (size) history.#load(await files.read(path, 0, size));
    else if (stored.hasHistory || stored.sessionId !== null) throw lost("is missing");
    else await history.#write({ format, version: 1, id: history.id });
    return history;
  }

  private constructor(files: SessionFiles) {
    this.#files = files;
  }

  /** The record is in the session's output when this returns. The promise waits for room there. */
  append(record: HistoryRecord): Promise<void> {
    this.#fold(record);
    return this.#write(record);
  }

  #write(value: object): Promise<void> {
    const line = Buffer.from(`${JSON.stringify(value)}\n`);
    const offset = this.#size;
    this.#size += line.length;
    return this.#files.apply(writeChanges(path, offset, line));
  }

  #load(data: Uint8Array): void {
    const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
    for (let line = 1, end; (end = bytes.indexOf("\n", this.#size)) !== -1; line++) {
      const json = parseJson(bytes.toString("utf8", this.#size, end));
      const record = (line === 1 ? headerSchema : recordSchema).safeParse(json).data;
      if (!record) throw lost(`is damaged at line ${line}`);
      if ("type" in record) this.#fold(record);
      else if (record.version === 1) this.id = record.id;
      else throw lost("is from a later release of Farhand. Upgrade the machine that runs the chat");
      this.#size = end + 1;
    }
    if (this.#size === 0) throw lost("is damaged at line 1");
    this.resumed = true;
    this.torn = this.#size < bytes.length;
  }

  #fold(record: HistoryRecord): void {
    if (record.type === "result") {
      this.results.set(record.callId, record.result);
    } else if (record.type === "restart") {
      const users = this.entries.filter((entry) => entry.type === "user");
      const recent = users.slice(Math.max(0, users.length - record.keep));
      this.entries = [{ type: "user", text: record.text }, ...recent];
      this.results.clear();
    } else {
      this.entries.push(record);
      for (const { toolCallId } of callsOf(record)) this.callIds.add(toolCallId);
    }
  }
}

export function callsOf(entry: Entry): Call[] {
  return entry.type === "user" ? [] : entry.content.filter((part) => part.type === "tool-call");
}

function lost(how: string): FarhandError {
  return new FarhandError("resume_failed", `The chat's stored history ${how}.`);
}
