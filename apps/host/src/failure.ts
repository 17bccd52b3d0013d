import { type ErrorCode, FarhandError, messageOf } from "@farhand/core";

/** For `catch`: throws an error that says `what` failed, followed by the cause's own words. */
export const failWith =
  (code: ErrorCode, what: string) =>
  (cause: unknown): never => {
    throw new FarhandError(code, `${what}: ${messageOf(cause)}`, { cause });
  };
