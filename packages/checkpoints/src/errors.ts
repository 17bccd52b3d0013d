import { FarhandError } from "@farhand/core";

export function overLimit(message: string): FarhandError {
  return new FarhandError("limit_exceeded", message);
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
