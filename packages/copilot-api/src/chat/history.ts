import { type Chat, type History as StoredHistory, openHistory } from "@farhand/backend";
import type { ToolResult } from "@farhand/core";
import { toolResultSchema } from "@farhand/core/chat";
import { jsonSchema } from "@farhand/core/support";
import { z } from "zod";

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
type HistoryRecord = z.infer<typeof recordSchema>;
export type UserEntry = Extract<HistoryRecord, { type: "user" }>;
export type AssistantEntry = Extract<HistoryRecord, { type: "assistant" }>;
export type Entry = UserEntry | AssistantEntry;

/** A chat's stored records, and the context that they add up to. */
export interface History extends StoredHistory<HistoryRecord> {
  readonly entries: Entry[];
  /** By call id. A call that has none was cut off. */
  readonly results: Map<string, ToolResult>;
  readonly callIds: Set<string>;
}

export async function readHistory(chat: Chat, signal: AbortSignal): Promise<History> {
  const entries: Entry[] = [];
  const results = new Map<string, ToolResult>();
  const callIds = new Set<string>();
  const onRecord = (record: HistoryRecord) => {
    if (record.type === "result") {
      results.set(record.callId, record.result);
    } else if (record.type === "restart") {
      const users = entries.filter((entry) => entry.type === "user");
      const recent = users.slice(Math.max(0, users.length - record.keep));
      entries.splice(0, Infinity, { type: "user", text: record.text }, ...recent);
      results.clear();
    } else {
      entries.push(record);
      for (const { toolCallId } of callsOf(record)) callIds.add(toolCallId);
    }
  };
  const options = { format: "farhand-copilot-api", schema: recordSchema, onRecord };
  return { ...(await openHistory(chat, options, signal)), entries, results, callIds };
}

export function callsOf(entry: Entry): Call[] {
  return entry.type === "user" ? [] : entry.content.filter((part) => part.type === "tool-call");
}
