import type { ErrorCode } from "@farhand/core";
import { parseBoundedJson, parseOrThrow } from "@farhand/core/support";
import type { z } from "zod";

export function encodeJson(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

export function decodeJson<T>(
  schema: z.ZodType<T>,
  bytes: Uint8Array,
  what: string,
  code: ErrorCode = "protocol",
): T {
  const value = parseBoundedJson(new TextDecoder().decode(bytes), what, code);
  return parseOrThrow(schema, value, what, code);
}
