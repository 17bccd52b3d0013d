import { checkJsonSize, parseJson } from "@farhand/core/support";
import type { z } from "zod";
import { damaged } from "../errors.ts";
import type { Objects } from "../git/objects.ts";
import { checkpointLimits } from "../limits.ts";
import { type Manifest, manifestSchema } from "./manifest.ts";
import { type Permissions, permissionsSchema } from "./permissions.ts";

export function readManifest(objects: Objects, id: string): Promise<Manifest> {
  return readBlob(objects, id, manifestSchema, "manifest", { bytes: checkpointLimits.recordBytes });
}

export function readPermissions(objects: Objects, id: string): Promise<Permissions> {
  // Each path takes three values, and so does each repository's `.git`.
  const most = { bytes: checkpointLimits.pathBytes, values: 4 * checkpointLimits.entries };
  return readBlob(objects, id, permissionsSchema, "list of permissions", most);
}

/** The blob may be another machine's, so what it would take in memory is checked before it is parsed. */
async function readBlob<T>(
  objects: Objects,
  id: string,
  schema: z.ZodType<T>,
  what: string,
  most: { bytes: number; values?: number },
): Promise<T> {
  if (objects.sizeOf(id, "blob") > most.bytes) throw damaged(`its ${what} is too large`);
  const text = String(await objects.body(id, "blob"));
  checkJsonSize(text, `A checkpoint's ${what}`, most.values);
  const result = schema.safeParse(parseJson(text));
  if (result.success) return result.data;
  const { path = [], message } = result.error.issues[0] ?? {};
  const why = `${path.join(".") || "all of it"}: ${message}`.replace(/[\s\p{Cc}]+/gu, " ");
  throw damaged(`its ${what} is not valid (${why.slice(0, 200)})`);
}
