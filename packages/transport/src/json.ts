import { type ErrorCode, FarhandError, parseOrThrow } from "@farhand/core";
import type { z } from "zod";

export function encodeJson(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

/** A syntax error quotes its input, which may hold a key, so it is not passed on. */
export function decodeJson<T>(
  schema: z.ZodType<T>,
  bytes: Uint8Array,
  what: string,
  code: ErrorCode = "protocol",
): T {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw new FarhandError(code, `${what} is not JSON.`);
  }
  return parseOrThrow(schema, value, what, code);
}
