import { z } from "zod";

const labelsSchema = z
  .record(
    z.string().regex(/^\w[\w./-]{0,62}$/, "expected letters, digits and . / _ -"),
    z.string().max(256),
  )
  .refine((labels) => Object.keys(labels).length <= 64, "expected at most 64 labels");

/** The workers that joined with the code of pool `name`, or for `*` all, and that have `labels`. */
export const poolSchema = z.strictObject({
  name: z.string().min(1).max(64),
  labels: z.optional(labelsSchema),
});
export type Pool = z.infer<typeof poolSchema>;

export function describePool({ name, labels = {} }: Pool): string {
  const wanted = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return `pool ${name}${wanted.length > 0 ? ` with ${wanted.join(", ")}` : ""}`;
}

/** What a linked worker says of itself. */
export const workerLoadSchema = z.object({
  labels: labelsSchema,
  /** With this many turns running, it is given no pool chat's. */
  capacity: z.int().positive(),
  running: z.int().nonnegative(),
  /** It is about to stop. */
  draining: z.boolean(),
  /** It has no root, so chats can work there only in copies. */
  rootless: z.boolean().optional(),
});
export type WorkerLoad = z.infer<typeof workerLoadSchema>;
/** As one source is told it. `own`: how many of the running turns are that source's. */
export type LoadReport = WorkerLoad & { own: number };

/** Room for one turn on a worker, until it is disposed of. */
export interface Seat extends Disposable {
  worker: string;
  /** Aborts when the link on which it was given ends. */
  cut: AbortSignal;
}

export interface SeatRequest {
  pool: Pool;
  /** Where the chat is. It stays there unless that worker is lost, draining or no match. */
  current: string | null;
  allows: (worker: string) => boolean;
  /** Told what the request waits for, whenever that changes. */
  onWait: (detail: string) => void;
}

/** A source's view of its workers, for the chats that may run on any of several. */
export interface Pools {
  /** How long a worker may start tools after asking. It is lost only after a longer silence. */
  readonly leaseMs: number;
  /** Throws `not_found` if no worker has joined the pool, or ever could. */
  check(pool: Pool): Promise<void>;
  includes(pool: Pool, worker: string): Promise<boolean>;
  isLinked(worker: string): boolean;
  /** First come, first served. */
  claim(request: SeatRequest, signal: AbortSignal): Promise<Seat>;
  /**
   * Calls back once the worker has been silent, from now or later, for longer than any lease,
   * counting only the time in which another was heard. Returns the function that cancels that.
   */
  onLost(worker: string, callback: () => void): () => void;
}
