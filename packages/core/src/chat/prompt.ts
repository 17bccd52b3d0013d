import { z } from "zod";
import { schemaDocumentSchema } from "../support/json.ts";
import { limits } from "../support/limits.ts";

/** What becomes of a call that needs approval: a question, a yes, or a no. */
export const approvalModeSchema = z.enum(["ask", "all", "none"]);
export type ApprovalMode = z.infer<typeof approvalModeSchema>;

export const attachmentSchema = z.object({
  id: z.uuid(),
  name: z.string().min(1).max(255),
  mimeType: z.string().max(255),
  size: z.int().nonnegative(),
});
/** A file that came with a prompt. Its bytes are kept beside the log. */
export type Attachment = z.infer<typeof attachmentSchema>;

/** W3C Trace Context, version 0: the trace's id, the parent span's, and the flags. */
export const traceparentPattern = /^00-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})$/;

/** What a turn is asked to do. */
export const promptSchema = z.object({
  text: z.string(),
  approve: approvalModeSchema,
  /** Whether somebody will answer the model's `ask_user` questions. */
  questions: z.boolean().optional(),
  attachments: z.array(attachmentSchema).optional(),
  /** A JSON Schema that the turn's last message must fit. */
  outputSchema: schemaDocumentSchema.optional(),
  /** Replaces the chat's plan before the model runs. */
  plan: z.string().max(limits.promptLength).optional(),
  /** The turn summarises the chat so far, with `text` as a hint, and does nothing else. */
  compact: z.literal(true).optional(),
  /** Names MCP servers that the sender lends to this turn alone; see the source's `lentServers`. */
  loan: z
    .string()
    .regex(/^[\w-]{1,64}$/, "expected up to 64 letters, digits, _ and -")
    .optional(),
  /** No person sent it, but an agent or a program. A back end may have to tell its model's service. */
  automatic: z.literal(true).optional(),
  /** The turn's span on its source, if it is traced. */
  traceparent: z.string().regex(traceparentPattern).optional(),
});
export type Prompt = z.infer<typeof promptSchema>;

/** Something that the user has approved for the rest of the chat: one command, path, URL or tool. */
export const grantSchema = z.object({ kind: z.string(), subject: z.string() });
export type Grant = z.infer<typeof grantSchema>;

export function isGranted(grants: readonly Grant[], { kind, subject }: Grant): boolean {
  return grants.some((grant) => grant.kind === kind && grant.subject === subject);
}
