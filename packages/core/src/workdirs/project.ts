import { z } from "zod";
import { includedFilesSchema, secretsReportSchema, setupScriptSchema } from "./project-setup.ts";
import { checkpointIdSchema, type LogReader, type Restored, sessionKeySchema } from "./workdirs.ts";

const path = z.string().max(4096);

/** An immutable file of git objects, named by the SHA-256 of its bytes. All chats of a project share it. */
export const packSchema = z.object({
  id: z.string().regex(/^[0-9a-f]{64}$/),
  size: z.int().positive(),
});
export type Pack = z.infer<typeof packSchema>;

/** A directory of the user's, of which chats get copies. */
export const projectSchema = z.object({
  /** The same for every capture of one directory on one machine. */
  id: z.string().regex(/^[0-9a-f]{32}$/),
  /** The real path of its repository's root, or of the directory if it is in no repository. */
  path,
  /** The name of its machine. */
  host: z.string().max(256),
  /** Set by the source, if that machine is one of its workers. */
  worker: z.string().max(256).optional(),
  /** Where below `path` the chat starts, with forward slashes. Empty for `path` itself. */
  subdirectory: path,
  /** Absent without git, or with a detached HEAD. */
  branch: z.string().max(1000).optional(),
});
export type Project = z.infer<typeof projectSchema>;

/** A checkpoint that is whole, given its packs. */
export const packedCheckpointSchema = z.object({
  id: checkpointIdSchema,
  packs: z.array(packSchema).max(512),
});
export type PackedCheckpoint = z.infer<typeof packedCheckpointSchema>;

/** A project as it was at one moment. Any number of chats can start from it. */
export const captureSchema = packedCheckpointSchema.extend({
  project: projectSchema,
  /** The text of its `.farhand/setup`. */
  setup: setupScriptSchema.optional(),
  secrets: secretsReportSchema.optional(),
  /** The files that its `.worktreeinclude` names, as the source has sealed and stored them. */
  sealed: packSchema.optional(),
});
export type Capture = z.infer<typeof captureSchema>;

/** A capture as the project's machine takes it. A source seals `included` before it stores anything of it. */
export const takenCaptureSchema = captureSchema
  .omit({ sealed: true })
  .extend({ included: includedFilesSchema.optional() });
export type TakenCapture = z.infer<typeof takenCaptureSchema>;

/** A chat's place among those that try one task from one capture. `number` counts from 1. */
export const attemptSchema = z.object({
  group: z.string().regex(/^[\w-]{1,64}$/),
  number: z.int().min(1),
  of: z.int().min(1),
});
export type Attempt = z.infer<typeof attemptSchema>;

export const captureRequestSchema = z.object({
  /** On a worker, it is found as a chat's `cwd` is: null for the first root. */
  path: path.nullable(),
});
export type CaptureRequest = z.infer<typeof captureRequestSchema>;

/** How many captures one chat can be sent. */
export const maxBases = 256;

export const adoptRequestSchema = z.object({
  key: sessionKeySchema,
  /** What the chat's checkpoints build on, the oldest first. */
  bases: z.array(packedCheckpointSchema).min(1).max(maxBases),
});
export type AdoptRequest = z.infer<typeof adoptRequestSchema>;

export const copyRequestSchema = adoptRequestSchema.extend({
  project: projectSchema,
  /** The checkpoint that the copy is to hold: one of `bases`, or one in the chat's log. */
  id: checkpointIdSchema,
  /** The number that the chat's next session would get. A worker that has seen a later one refuses. */
  placement: z.int().optional(),
  /** A turn starts in the copy at once, so `id` can stand for the snapshot of its start. */
  forTurn: z.boolean().optional(),
  /** The first of `bases` has an agent's edits, so no spare is made from it. */
  noSpare: z.boolean().optional(),
  /** They are written into the copy, and kept out of its checkpoints. */
  included: includedFilesSchema.optional(),
});
export type CopyRequest = z.infer<typeof copyRequestSchema>;

/** What a directory is, for hints and defaults. */
export const directoryInfoSchema = z.object({
  /** Its real path. Null if the first root was asked for, of a worker that has none. */
  path: path.nullable(),
  holds: z.enum(["absent", "empty", "files"]),
  /** The top of the git repository that it is in, unless that lies outside the roots. */
  repository: path.optional(),
  /** The ids of the chats that are running a turn in it, or below it. */
  activeChats: z.array(z.string().max(512)).max(100),
});
export type DirectoryInfo = z.infer<typeof directoryInfoSchema>;

/** The bytes of a pack, from offset `from` to its end. A caller may ask for several, and then reads them in that order. */
export type PackReader = (
  pack: Pack,
  from: number,
  signal: AbortSignal,
) => AsyncIterable<Uint8Array>;

/** What a machine may lack. It reads only that, so a transfer that was cut goes on where it stopped. */
export interface Supply {
  readPack: PackReader;
  readLog: LogReader;
}

/** The projects on one machine, and the copies that its chats work in. Each call is safe to make again. */
export interface Copies {
  /** Changes nothing in the project. Throws `limit_exceeded` before it has packed anything. */
  capture(request: CaptureRequest, signal: AbortSignal): Promise<TakenCapture>;
  /** For the packs of a recent `capture` on this machine, and no others. */
  readPack: PackReader;
  /** Reads no file, and takes one round trip. */
  inspect(request: CaptureRequest, signal: AbortSignal): Promise<DirectoryInfo>;
  /** Whether the chat has a whole copy here. One that has is not evicted in the next minutes. */
  has(key: string, signal: AbortSignal): Promise<boolean>;
  /** Makes the chat's copy, or brings it to checkpoint `id`. The result's `cwd` is in the project's `subdirectory`. */
  make(request: CopyRequest, supply: Supply, signal: AbortSignal): Promise<Restored>;
  /** Says that the store has the chat's checkpoint `id`. A copy that differs from the last such is never evicted. */
  confirm(key: string, id: string, signal: AbortSignal): Promise<void>;
  /** Takes in what a chat's checkpoints build on, so that they can be restored or merged here. */
  adopt(request: AdoptRequest, readPack: PackReader, signal: AbortSignal): Promise<void>;
}
