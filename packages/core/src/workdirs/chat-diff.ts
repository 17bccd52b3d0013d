import { z } from "zod";
import { changesSchema } from "./changes.ts";
import { fileListSchema } from "./workdirs.ts";

const uncoveredSchema = z.object({
  /** Why their edits are not known, as a sentence. */
  reason: z.string(),
  /** The latest of `count`, oldest first. `seq` is that of `tool.started`; `turn` counts from 1. */
  calls: z.array(
    z.object({
      seq: z.int(),
      turn: z.int(),
      name: z.string(),
      subject: z.string(),
      /** It had not ended, by the chat's log. */
      running: z.literal(true).optional(),
    }),
  ),
  count: z.int(),
});
/** Calls that may have changed files, in ways that a diff does not show. */
export type Uncovered = z.infer<typeof uncoveredSchema>;

/** What a chat has changed, as far as that is known. */
export const chatDiffSchema = changesSchema.extend({
  /** Set with `behind`. */
  uncovered: uncoveredSchema.optional(),
  /** It ends at the directory as it is now, not at a checkpoint, so asking again may give more. */
  live: z.literal(true).optional(),
  /** Files that changed after its end. A program that the chat left running may have done that. */
  changedLater: fileListSchema.optional(),
  /** Why `changedLater` is not known, as a sentence. */
  laterUnknown: z.string().optional(),
});
export type ChatDiff = z.infer<typeof chatDiffSchema>;

/** How many files and lines it has. With `partial`, the chat may have changed more. */
export function countsOf({ files, truncated, behind }: ChatDiff) {
  return {
    files: files.length,
    additions: files.reduce((sum, file) => sum + file.additions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
    ...((truncated || behind) && { partial: true as const }),
  };
}
