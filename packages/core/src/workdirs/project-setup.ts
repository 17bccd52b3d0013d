import { z } from "zod";
import { listFiles } from "./save-words.ts";
import { checkpointIdSchema, fileListSchema } from "./workdirs.ts";

// What a copy needs beyond the project's files: its set-up, and the ignored files that are to come along.

export const setupPath = ".farhand/setup";
export const includePath = ".worktreeinclude";

export const setupLimits = {
  scriptBytes: 16 * 1024,
  seconds: 3600,
  includeListBytes: 64 * 1024,
  includedFiles: 2000,
  includedBytes: 16 * 1024 * 1024,
} as const;

export const setupScriptSchema = z.string().min(1).max(setupLimits.scriptBytes);

/** What a turn is told of its project's set-up. */
export const setupOrderSchema = z.object({
  script: setupScriptSchema,
  /** Whether an earlier yes of the user's holds. */
  approved: z.boolean(),
  /** It also holds if the copy has just the files of this checkpoint. */
  approvedFor: checkpointIdSchema.optional(),
});
export type SetupOrder = z.infer<typeof setupOrderSchema>;

/** What became of the set-up in one copy. */
export const setupRecordSchema = z.object({
  script: z.string(),
  /** Why it has not run. It is tried again once that no longer holds. */
  obstacle: z.string().optional(),
  /** What the model has yet to be told. */
  untold: z.string().optional(),
});
type SetupRecord = z.infer<typeof setupRecordSchema>;

/** One copy's side of its set-up. A new copy has no record. */
export interface CopySetup {
  /** The top of the copy. */
  readonly directory: string;
  read(): SetupRecord | undefined;
  write(record: SetupRecord): void;
  /** Whether its files are those of checkpoint `id`. False if that cannot be told. */
  hasFilesOf(id: string, signal: AbortSignal): Promise<boolean>;
  /**
   * Call it before the script runs, and its result afterwards. That keeps the new untracked files out
   * of checkpoints until they are edited, and gives the other paths that have changed.
   */
  watch(signal: AbortSignal): Promise<() => Promise<string[]>>;
  /** A function that takes what the included files now hold out of a text. */
  masker(): Promise<(text: string) => string>;
}

/** The ignored files that `.worktreeinclude` names. They are secrets: keep them out of logs and events. */
export const includedFilesSchema = z
  .array(
    z.object({
      /** From the project's top, with forward slashes. */
      path: z.string().min(1).max(4096),
      mode: z.int().min(0).max(0o777),
      data: z.base64(),
    }),
  )
  .max(setupLimits.includedFiles)
  .refine(
    (files) =>
      files.reduce((sum, { data }) => sum + data.length * 0.75 - 2, 0) <= setupLimits.includedBytes,
    `expected at most ${setupLimits.includedBytes / 2 ** 20} MiB of files`,
  );
export type IncludedFiles = z.infer<typeof includedFilesSchema>;

/** What a capture did with the files that may be secret, by name. */
export const secretsReportSchema = z.object({
  included: fileListSchema.optional(),
  /** Named by `.worktreeinclude`, but not a regular file that can be read. */
  skipped: fileListSchema.optional(),
  /** Named there, but not sent to a child chat. */
  withheld: fileListSchema.optional(),
  /** Ignored, and not named there. */
  behind: fileListSchema.optional(),
  /** Neither ignored nor committed as they are, so that they travel as any other file does. */
  unignored: fileListSchema.optional(),
});
export type SecretsReport = z.infer<typeof secretsReportSchema>;

/** For the user, before any of the capture is stored. */
export function unignoredWarning({ unignored }: SecretsReport = {}): string | undefined {
  return (
    unignored &&
    `These look like secrets, and git does not ignore them, so they are about to be stored unencrypted with the chat: ${listFiles(unignored)}. To prevent that, add them to .gitignore; name them in ${includePath} too, and they come along sealed.`
  );
}
