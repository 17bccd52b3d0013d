import { z } from "zod";
import type { AgentDefinition } from "./agent-definition.ts";
import { approvalModeSchema, type EventOf, type TurnStatus } from "./chat-event.ts";

/** The HTTP API's requests and answers, shared by its server and its client. */

/** What goes with an agent, or brings a chat's agent up to date. */
export const chatSettingsSchema = z.strictObject({
  /** An `AgentDefinition`. */
  agent: z.unknown().optional(),
  /** Where the agent was read from, so that a key written in it can be read again. */
  origin: z.string().optional(),
  /** Values for the agent's `${NAME}` references. They stay in the source's memory. */
  variables: z.record(z.string(), z.string()).optional(),
  /** Null for the source itself. On an existing chat, another value moves the chat. */
  worker: z.string().nullable().optional(),
  cwd: z.string().max(4096).optional(),
});
export type ChatSettingsRequest = z.infer<typeof chatSettingsSchema>;

export const promptRequestSchema = z.strictObject({
  text: z.string(),
  /** Default `none`. With `ask`, each question waits for an answer, however long that takes. */
  approve: approvalModeSchema.optional(),
});
export type PromptRequest = z.infer<typeof promptRequestSchema>;

export const pairRequestSchema = z.union([
  z.strictObject({ dial: z.string() }),
  z.strictObject({ url: z.string().optional() }),
]);
export type PairRequest = z.infer<typeof pairRequestSchema>;

export interface ChatSummary {
  id: string;
  /** The start of its first prompt. */
  title: string;
  agent: string;
  worker: string | null;
  cwd: string | null;
  /** `running` while a turn is open; otherwise how the last one ended. */
  status: "new" | "running" | TurnStatus;
  /** What a running turn waits for, if this source knows. */
  waiting?: Pick<EventOf<"turn.waiting">, "reason" | "detail">;
  /** The open turn, and the number of its first event. */
  turn: { id: string; seq: number } | null;
  queued: number;
  lastSeq: number;
  createdAt: number;
  updatedAt: number;
}

export interface ChatDetail extends ChatSummary {
  /** As it is stored, with no secret in it. */
  definition: AgentDefinition;
}

export interface WorkerStatus {
  name: string;
  online: boolean;
  /** False until its join code has been used. */
  joined: boolean;
  /** The address that it dials, or `dial`, the address at which the source dials it. */
  url?: string;
  dial?: string;
  latencyMs?: number;
}
