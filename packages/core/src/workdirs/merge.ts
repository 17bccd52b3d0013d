import { z } from "zod";
import {
  captureSchema,
  maxBases,
  packedCheckpointSchema,
  projectSchema,
  type Supply,
} from "./project.ts";
import { includedFilesSchema } from "./project-setup.ts";
import { checkpointIdSchema, fileListSchema, saveIdSchema, sessionKeySchema } from "./workdirs.ts";

const path = z.string().min(1).max(4096);

export const applyOptionsSchema = z
  .strictObject({
    /** A directory on the source's machine. Default: the chat's project, wherever that is. */
    into: path.optional(),
    /** Makes this branch, and changes no file. */
    branch: z.string().min(1).max(250).optional(),
    /** Writes the result even if it has conflicts, with git's markers. */
    markers: z.boolean().optional(),
    /** Takes back the latest apply of this chat to that directory. */
    undo: z.boolean().optional(),
  })
  .refine(({ branch, markers, undo }) => branch === undefined || !(markers || undo), {
    message: "branch changes no file, so it goes with neither markers nor undo",
  });
export type ApplyOptions = z.infer<typeof applyOptionsSchema>;

export const syncOptionsSchema = z.strictObject({
  /** A directory on the source's machine, which becomes the chat's project. Default: its project. */
  from: path.optional(),
  /** Writes the result even if it has conflicts, with git's markers, for the model to resolve. */
  markers: z.boolean().optional(),
  /** If given, even empty, any other warning stores nothing, and is thrown as `conflict` with the reason `secrets`. */
  acceptedWarning: z.string().optional(),
  /** A capture that the caller has had stored. For a project on the caller's machine, also what `Merges.base` gives there. */
  given: z.object({ capture: captureSchema, base: checkpointIdSchema.optional() }).optional(),
});
export type SyncOptions = z.infer<typeof syncOptionsSchema>;

/** A chat's work up to checkpoint `id`, but for its changes to the paths in `lacking`. */
const workSchema = z.object({ id: checkpointIdSchema, lacking: fileListSchema });

/** The work of a chat that a directory or a branch has. `place` is any name that tells it from others. */
export const appliedSchema = z.strictObject({
  ...workSchema.shape,
  place: z.string().max(5000),
  /** Set if it had more, which was taken back. */
  undone: z.boolean().optional(),
});
export type Applied = z.infer<typeof appliedSchema>;

/** What a merge did: of a chat's changes into a directory, or of a project's into a chat's copy. */
export const mergedSchema = z.object({
  /** With `conflict`, nothing was changed. */
  outcome: z.enum(["merged", "unchanged", "conflict", "undone", "branched"]),
  cwd: path,
  added: fileListSchema,
  changed: fileListSchema,
  removed: fileListSchema,
  conflicts: fileListSchema,
  /** Changes that did not come: to ignored paths and submodules, and in a branch to filtered files. */
  leftOut: fileListSchema,
  /** The save of what was replaced. */
  save: saveIdSchema.optional(),
  branch: z.object({ name: z.string().max(250), commit: checkpointIdSchema }).optional(),
  /** After an apply: the work that the directory, or the branch, now has. */
  upTo: workSchema.optional(),
  /** What else the user must know, such as that a turn is still running. */
  gaps: z.array(z.string().max(20_000)).max(16),
});
export type Merged = z.infer<typeof mergedSchema>;

/** What a source is to remember of an apply on `machine`, so that it knows when the chat may be removed. */
export function appliedBy(
  machine: string | null,
  { cwd, upTo }: Merged,
  { branch, undo }: ApplyOptions,
): Applied | undefined {
  return upTo && { ...upTo, place: JSON.stringify([machine, cwd, branch]), undone: undo };
}

/** The points from which a chat's changes may count, as its log has them. */
export const mergeHistorySchema = z.object({
  key: sessionKeySchema,
  /** The chat's first checkpoint. */
  first: checkpointIdSchema,
  /** The latest capture that the chat was given, and that has none of its own work. */
  origin: checkpointIdSchema,
  /** The latest capture that it was given, the event that says so, and the project's path. */
  synced: z.object({ id: checkpointIdSchema, seq: z.int(), path }).optional(),
});
export type MergeHistory = z.infer<typeof mergeHistorySchema>;

const bases = z.array(packedCheckpointSchema).max(maxBases);

/** All that a machine needs to apply a chat's changes, besides its packs and its checkpoint log. */
export const chatResultSchema = z.object({
  history: mergeHistorySchema,
  bases,
  /** The chat's last checkpoint, and the size of the log with it. */
  last: checkpointIdSchema,
  size: z.int().nonnegative(),
  /** For the commit of what the chat left uncommitted. */
  message: z.string().max(1000),
  project: projectSchema.optional(),
  /** What the last checkpoint may lack. */
  gaps: mergedSchema.shape.gaps,
});
export type ChatResult = z.infer<typeof chatResultSchema>;

export const applyRequestSchema = z.object({
  result: chatResultSchema.omit({ gaps: true, project: true }),
  options: applyOptionsSchema,
  cwd: path,
});
export type ApplyRequest = z.infer<typeof applyRequestSchema>;

export const syncRequestSchema = z.object({
  bases,
  /** In the chat's copy. */
  cwd: path,
  /** The changes between these two come. `to` is among `bases`. */
  from: checkpointIdSchema,
  to: checkpointIdSchema,
  markers: z.boolean().optional(),
  /** Those of `to`. They are written unless the merge has a conflict. */
  included: includedFilesSchema.optional(),
});
export type SyncRequest = z.infer<typeof syncRequestSchema>;

/** The merges on one machine, which remembers what was applied to each of its directories. */
export interface Merges {
  /** Saves what it replaces first, and finishes a merge there that was cut off. */
  apply(request: ApplyRequest, supply: Supply, signal: AbortSignal): Promise<Merged>;
  /** The checkpoint whose changes both the chat and directory `cwd` have. */
  base(history: MergeHistory, cwd: string, signal: AbortSignal): Promise<string>;
  /** Merges into a chat's copy. Nothing is saved, since the copy's checkpoints have it. */
  sync(request: SyncRequest, supply: Supply, signal: AbortSignal): Promise<Merged>;
}
