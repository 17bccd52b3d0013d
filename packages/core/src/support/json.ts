import { z } from "zod";
import { type ErrorCode, FarhandError } from "./error.ts";
import { limits } from "./limits.ts";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json | undefined };

function isWithinLimits(whole: unknown, depth: number): boolean {
  let room = limits.jsonValues;
  const fits = (value: unknown, levels: number): boolean => {
    if (--room < 0) return false;
    if (typeof value !== "object" || value === null) return true;
    return levels > 0 && Object.values(value).every((item) => fits(item, levels - 1));
  };
  return fits(whole, depth);
}

/** For values that came out of a JSON parser, so that only their depth and size are left to check. */
export const jsonSchema = z.custom<Json>(
  (value) => value !== undefined && isWithinLimits(value, limits.jsonDepth),
  `expected JSON nested at most ${limits.jsonDepth} deep, with at most ${limits.jsonValues} values`,
);

/** A JSON Schema that a model is given. */
export const schemaDocumentSchema = z
  .record(z.string(), jsonSchema)
  .refine(
    (schema) => isWithinLimits(schema, limits.schemaDepth),
    `expected a schema nested at most ${limits.schemaDepth} deep, with at most ${limits.jsonValues} values`,
  );

/** Undefined if it is not JSON. The parser's own error would quote the text, which may be secret. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Parses JSON from elsewhere. Its length is no bound on its cost: each `{},` becomes some sixty
 * bytes of heap. So this throws `limit_exceeded` before parsing what is too deep or has too many
 * values. What is not JSON throws `code`, with no cause, since a syntax error quotes its input.
 */
export function parseBoundedJson(
  text: string,
  what: string,
  code: ErrorCode = "invalid_input",
): unknown {
  checkJsonSize(text, what);
  const value = parseJson(text);
  if (value === undefined) throw new FarhandError(code, `${what} is not JSON.`);
  return value;
}

/** The check of `parseBoundedJson`, for text that something else is to parse. */
export function checkJsonSize(
  text: string,
  what: string,
  maxValues: number = limits.documentValues,
): void {
  const excess = excessIn(text, maxValues);
  if (excess) throw new FarhandError("limit_exceeded", `${what} ${excess}.`);
}

/** An empty object or array counts as two values. */
function excessIn(text: string, maxValues: number): string | undefined {
  let depth = 0;
  let values = 1;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "]" || character === "}") depth--;
    else if (character === "," || character === "[" || character === "{") {
      if (character !== "," && ++depth > limits.documentDepth)
        return `is nested more than ${limits.documentDepth} deep`;
      if (++values > maxValues) return `has more than ${maxValues} values`;
    }
  }
  return undefined;
}

function endOfString(text: string, start: number): number {
  for (let end = start; (end = text.indexOf('"', end + 1)) !== -1;) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}
