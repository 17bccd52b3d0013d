import { z } from "zod";
import { limits } from "./limits.ts";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json | undefined };

function isWithinDepth(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((item) => isWithinDepth(item, levels - 1));
}

/** For values that came out of a JSON parser, so that only their depth is left to check. */
export const jsonSchema = z.custom<Json>(
  (value) => value !== undefined && isWithinDepth(value, limits.jsonDepth),
  `expected JSON nested at most ${limits.jsonDepth} deep`,
);
