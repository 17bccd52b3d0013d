import { z } from "zod";
import { callResultSchema, turnStatusSchema } from "../chat/chat-event.ts";
import { cursorSchema } from "./cursor.ts";

/** How much of a turn that its source has left is reported, when its worker is reached again. */
export const reportLimits = { calls: 200, subjectLength: 500, outputLength: 500 };

/**
 * How far a store has followed a chat. A worker gives up a turn only for a store that knows of it,
 * so an old copy of the store cannot end what the real one began.
 */
export const storeKnowledgeSchema = z.object({
  /** The latest placement that the store has given out. */
  placement: z.int().nonnegative(),
  /** The last batch that it committed, of any session. */
  committed: cursorSchema.nullable(),
  /** The turns whose end it has not heard from their worker, each with its last committed batch. */
  turns: z.array(z.object({ turnId: z.string().max(512), cursor: cursorSchema })).max(64),
});
export type StoreKnowledge = z.infer<typeof storeKnowledgeSchema>;

const reportedCallSchema = z.object({
  name: z.string().max(reportLimits.subjectLength),
  subject: z.string().max(reportLimits.subjectLength),
  /** Absent if the call had not ended when the turn was stopped. */
  result: callResultSchema
    .pick({ status: true, exitCode: true, cause: true })
    .extend({ output: z.string().max(reportLimits.outputLength) })
    .optional(),
});
export type ReportedCall = z.infer<typeof reportedCallSchema>;

/** What a worker did in a turn, after the last batch that the source committed. */
export const turnReportSchema = z.object({
  placement: z.int(),
  calls: z.array(reportedCallSchema).max(reportLimits.calls),
  /** How many earlier calls did not fit. */
  omitted: z.int().nonnegative(),
  /** Set if the turn ended there by itself. */
  status: turnStatusSchema.optional(),
});
export type TurnReport = z.infer<typeof turnReportSchema>;
