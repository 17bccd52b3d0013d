import { type ErrorCode, toErrorInfo } from "./error.ts";

type Log = (message: string, fields?: Record<string, unknown>) => void;

/** Libraries log through this and never print. No secret is passed to it, and it must not throw. */
export interface Logger {
  debug: Log;
  info: Log;
  warn: Log;
  error: Log;
}

/** A cause, under the names that every line gives it. */
export function errorFields(cause: unknown): { code: ErrorCode; error: string } {
  const { code, message } = toErrorInfo(cause);
  return { code, error: message };
}

const ignore: Log = () => {};

export const silentLogger: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
