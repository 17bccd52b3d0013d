import { z } from "zod";

const fileDiffSchema = z.object({
  /** Relative to the working directory, with forward slashes. */
  path: z.string(),
  /** The earlier path of a renamed file. */
  from: z.string().optional(),
  status: z.enum(["added", "changed", "deleted", "renamed"]),
  additions: z.int().nonnegative(),
  deletions: z.int().nonnegative(),
  /** The change cannot be shown as UTF-8 text, and has a `patch` only if binary ones were asked for. */
  binary: z.boolean(),
  /** In git's format, from its `diff --git` line on. */
  patch: z.string().optional(),
});
export type FileDiff = z.infer<typeof fileDiffSchema>;

/** How the files of one checkpoint differ from those of another. */
export const changesSchema = z.object({
  files: z.array(fileDiffSchema),
  /** Patches or files were left out for their size or number. */
  truncated: z.boolean(),
  /** With `truncated`: the files concerned. */
  omitted: z.array(z.string()).optional(),
  /** Files that the later checkpoint lacks, though nothing says that they were deleted. They are not in `files`. */
  hidden: z
    .array(z.object({ path: z.string(), why: z.enum(["ignored", "unreadable"]) }))
    .optional(),
  /** Set if tools have run since the last checkpoint, whose edits are therefore not among these. */
  behind: z.literal(true).optional(),
});
export type Changes = z.infer<typeof changesSchema>;
