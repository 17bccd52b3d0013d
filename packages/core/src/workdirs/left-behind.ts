import { z } from "zod";

export const leftBehindLimits = { ofEachKind: 20, nameLength: 200 } as const;

const kinds = [
  "git-state",
  "operation",
  "stash",
  "branch",
  "tag",
  "secret-commits",
  "unreadable",
] as const;

const label = z
  .string()
  .max(leftBehindLimits.nameLength)
  .regex(/^[^\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]*$/u);

/** What a directory had that its checkpoint does not carry. It is the sender's word. */
export const leftBehindSchema = z.object({
  items: z
    .array(
      z.object({
        kind: z.enum(kinds),
        /**
         * - `git-state`: why no commits or index travel: "sha256", "partial", "subdirectory" or "secrets".
         * - `operation`: "rebase", "am", "cherry-pick", "revert" or "bisect", in progress.
         * - `stash`: as `git stash list` shows the entry.
         * - `branch`: the short name of one whose commit no remote branch has.
         * - `tag`: the short name of one that is not carried.
         * - `secret-commits`: the short name of a ref that is carried as it was before a secret was committed.
         * - `unreadable`: a path in the working directory. A directory's ends with a slash.
         */
        name: label,
        /** The path of the nested repository that it belongs to, or "". */
        repository: label,
      }),
    )
    .max(kinds.length * leftBehindLimits.ofEachKind),
  /** How many others did not fit. */
  more: z.int().nonnegative(),
});
export type LeftBehind = z.infer<typeof leftBehindSchema>;
