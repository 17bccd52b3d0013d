import { FarhandError } from "@farhand/core";
import { checkpointLimits, sizeText } from "./limits.ts";

export function overLimit(message: string): FarhandError {
  return new FarhandError("limit_exceeded", message);
}

export function tooManyEntries(): FarhandError {
  return overLimit(
    `A checkpoint holds at most ${checkpointLimits.entries} files and directories, with ${sizeText(checkpointLimits.pathBytes)} of paths. Add some to .gitignore.`,
  );
}

export function damaged(why: string, cause?: unknown): FarhandError {
  return new FarhandError(
    "protocol",
    `The checkpoint data cannot be used: ${why}. Unpack every pack in the order made, or take a new checkpoint.`,
    { cause },
  );
}

/** For a restore that has changed nothing in `root`. */
export function refused(
  root: string,
  why: string,
  advice = "Put that work somewhere else, or use an empty directory.",
  cause?: unknown,
): FarhandError {
  const message = `Nothing was restored in ${root}: ${why}. ${advice}`;
  return new FarhandError("conflict", message, { cause });
}

/** Rethrows `error`, as a `FarhandError` if it comes from the operating system. */
function explain(error: unknown): never {
  if (!(error instanceof Error && "errno" in error)) throw error;
  throw new FarhandError(
    "runtime_failed",
    `A checkpoint could not be read or written (${error.message}). Check the free space and the permissions there.`,
    { cause: error },
  );
}

export async function explained<T>(task: () => T | Promise<T>): Promise<T> {
  return Promise.try(task).catch(explain);
}

export async function* explainedStream<T>(stream: () => AsyncIterable<T>): AsyncIterable<T> {
  try {
    yield* stream();
  } catch (error) {
    explain(error);
  }
}
