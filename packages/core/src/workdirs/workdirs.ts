import { z } from "zod";
import { leftBehindSchema } from "./left-behind.ts";

/** Safe as a file name everywhere, and in a URL. */
export const sessionKeySchema = z.string().regex(/^[a-z0-9][\w.-]{0,127}$/i);

export const checkpointIdSchema = z.string().regex(/^[0-9a-f]{40,64}$/);

/** The point in a turn that a checkpoint shows. `cut`: the turn was stopped, to go on elsewhere. */
export const momentSchema = z.object({
  turnId: z.string().max(512),
  at: z.enum(["start", "cut", "end"]),
});
export type Moment = z.infer<typeof momentSchema>;

/** As a chat names it: null for the first root, and perhaps relative to that. */
const cwd = z.string().max(4096).nullable();

export const checkpointRequestSchema = z.object({
  key: sessionKeySchema,
  cwd,
  /** Without it, or if no snapshot was taken then, the checkpoint shows the present. */
  moment: momentSchema.optional(),
  /** The latest checkpoint that the caller has. */
  have: checkpointIdSchema.optional(),
  /**
   * Only after `link_down`: what that try brought, which is not sent again. The request fails with
   * `conflict` if the bytes now begin otherwise.
   */
  received: z.object({ size: z.int().positive(), sha256: z.string().length(64) }).optional(),
});
export type CheckpointRequest = z.infer<typeof checkpointRequestSchema>;

const path = z.string().max(4096);

/** The most files that one answer names. */
const namedFiles = 100;

/** The first of a list of files, and how many `more` it has. */
export const fileListSchema = z.object({
  paths: z.array(path).max(namedFiles),
  more: z.int().nonnegative(),
});
export type FileList = z.infer<typeof fileListSchema>;

export function fileList(paths: readonly string[]): FileList {
  return { paths: paths.slice(0, namedFiles), more: Math.max(0, paths.length - namedFiles) };
}

export const saveIdSchema = z
  .string()
  .regex(/^[0-9a-f]{10}$/, "expected the 10 letters and digits that a move printed");

/** A directory of the user's as it was before Farhand wrote to it. It stays on that machine. */
export const saveSchema = z.object({
  id: saveIdSchema,
  cwd: path,
  at: z.number(),
  bytes: z.int().nonnegative(),
  removed: fileListSchema,
  overwritten: fileListSchema,
});
export type Save = z.infer<typeof saveSchema>;

export const restoreRequestSchema = z.object({
  key: sessionKeySchema,
  /** Without it no files come, and the chat only gets an empty directory. */
  id: checkpointIdSchema.optional(),
  /** The first of these that is absent or empty, or that was made for this chat, is used. */
  into: z.array(cwd).max(8),
  /**
   * The user has named `into` in this very command. So it may also be a directory of theirs that is
   * a clean clone, or is as one of `over`. What it holds is saved first.
   */
  named: z.boolean(),
  /** Earlier checkpoints of the chat, which do not count as other work. */
  over: z.array(checkpointIdSchema).max(16),
  /** If none of `into` will do: make a directory for the chat, or throw. */
  otherwise: z.enum(["own", "throw"]),
  /** The machine has the chat's checkpoint log up to this offset. */
  logFrom: z.int().nonnegative().optional(),
});
export type RestoreRequest = z.infer<typeof restoreRequestSchema>;

export const restoredSchema = z.object({
  /** The real path of the directory. */
  cwd: path,
  /** The first of `into` that was left alone because it has files of the user's. */
  passedOver: path.optional(),
  /** What was replaced in a directory of the user's. */
  saves: z.array(saveSchema).max(8),
  /** Files that stay in the directory, since the checkpoint only ignores them or could not read them. */
  kept: fileListSchema.optional(),
  /** Files that came as git stores them, though their filter is set up there. */
  unfiltered: fileListSchema.optional(),
  /** Set if included files came. It lists those whose place the chat has given to something else. */
  unplaced: fileListSchema.optional(),
  leftBehind: leftBehindSchema.optional(),
});
export type Restored = z.infer<typeof restoredSchema>;

export const surveyRequestSchema = z.object({
  key: sessionKeySchema,
  cwd,
  /** The chat's first checkpoint and its last. What differs between them are the chat's changes. */
  first: checkpointIdSchema,
  last: checkpointIdSchema,
});
export type SurveyRequest = z.infer<typeof surveyRequestSchema>;

/** What has become of a chat's directory since its last checkpoint. */
export const surveySchema = z.object({
  cwd: path,
  /** `nothing`: it is absent or empty. `last`: it is just as the last checkpoint has it. */
  holds: z.enum(["nothing", "last", "other"]),
  /** Whether it is the very directory of which that checkpoint was taken, or one made since. */
  origin: z.enum(["same", "new", "unknown"]),
  /** The files that no longer have the chat's changes. */
  lacking: fileListSchema,
  /** With `other`: all the files that differ from the last checkpoint. */
  changed: fileListSchema.optional(),
});
export type Survey = z.infer<typeof surveySchema>;

export const recoverRequestSchema = z.object({ id: saveIdSchema, into: path.min(1).optional() });
export type RecoverRequest = z.infer<typeof recoverRequestSchema>;

export const recoveredSchema = z.object({
  /** Where the saved files are now. */
  cwd: path,
  /** Where they were saved from. */
  from: path,
  /** What they replaced. */
  save: saveSchema.optional(),
});
export type Recovered = z.infer<typeof recoveredSchema>;

export const readRequestSchema = z.object({ cwd, path: z.string().min(1).max(4096) });
export type ReadRequest = z.infer<typeof readRequestSchema>;

/** The chat's checkpoint log, from offset `from` to its end. */
export type LogReader = (from: number) => AsyncIterable<Uint8Array>;

/** The working directories on the machine that runs a chat. */
export interface Workdirs {
  /** Yields the bytes to append to the chat's checkpoint log, and returns the checkpoint's id. */
  checkpoint(request: CheckpointRequest, signal: AbortSignal): AsyncGenerator<Uint8Array, string>;
  /** The log is read only if the checkpoint is not there yet, and after a cut from where that stopped. */
  restore(request: RestoreRequest, readLog: LogReader, signal: AbortSignal): Promise<Restored>;
  /** Changes nothing in the directory. `log` is read only if a checkpoint is not there yet. */
  survey(
    request: SurveyRequest,
    log: AsyncIterable<Uint8Array>,
    signal: AbortSignal,
  ): Promise<Survey>;
  /** The latest first. */
  saves(signal: AbortSignal): Promise<Save[]>;
  /**
   * Puts a save back in its directory, if nobody has worked there since, and otherwise in a new one.
   * `into` must be absent or empty, or be the save's own directory. What it replaces is saved first.
   */
  recover(request: RecoverRequest, signal: AbortSignal): Promise<Recovered>;
  discard(saveId: string, signal: AbortSignal): Promise<void>;
  /** A file as it is now. */
  read(request: ReadRequest, signal: AbortSignal): AsyncIterable<Uint8Array>;
}
