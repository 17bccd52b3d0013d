import { FarhandError, type Json } from "@farhand/core";
import { type Entity, type EntityData, entitySchema as anyEntitySchema } from "@farhand/core/api";
import { parseOrThrow } from "@farhand/core/support";
import { z } from "zod";
import { toolsetLimits } from "./limits.ts";

export const entityIdSchema = z.guid().toLowerCase();

export const entityNameSchema = z
  .string()
  .max(512)
  .regex(/^[^/]+(\/[^/]+)*$/, "expected a path such as projects/site, with no empty part");

/** The fields that Farhand gives a meaning. All others are the writer's own. */
const knownFieldsSchema = z.object({
  name: entityNameSchema.optional(),
  title: z.string().optional(),
  "entity-types": z.array(z.string().min(1).max(100)).max(20).optional(),
});

export const entitySchema = anyEntitySchema.extend({
  data: z.custom<EntityData>((data) => knownFieldsSchema.safeParse(data).success),
});

/** Code that walks or copies objects can mistake these keys for a way to a prototype. */
export const reservedKeys: ReadonlySet<string> = new Set(["__proto__", "constructor", "prototype"]);

export function bytesOf(value: Json): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** Throws unless `value` is small and shallow enough for an entity, and has no reserved key. */
export function checkBounds(value: Json): void {
  checkNesting(value, toolsetLimits.entityDepth);
  if (bytesOf(value) <= toolsetLimits.entityBytes) return;
  const message = `An entity holds at most ${toolsetLimits.entityBytes / 1024} KiB of JSON.`;
  throw new FarhandError("limit_exceeded", message);
}

export function toEntityData(value: Json): EntityData {
  checkBounds(value);
  parseOrThrow(knownFieldsSchema, value, "The entity's data");
  return value as EntityData;
}

export function titleOf({ entityId, data }: Entity): string {
  return (data.title || data.name || entityId).slice(0, toolsetLimits.titleLength).toWellFormed();
}

export function noSuchEntity(id: string): FarhandError {
  return new FarhandError("not_found", `There is no entity ${id}.`);
}

function checkNesting(value: Json | undefined, levels: number): void {
  if (typeof value !== "object" || value === null) return;
  if (levels === 0) {
    const message = `An entity is nested at most ${toolsetLimits.entityDepth} deep.`;
    throw new FarhandError("limit_exceeded", message);
  }
  for (const [key, item] of Object.entries(value)) {
    if (reservedKeys.has(key)) {
      throw new FarhandError("invalid_input", `The key ${key} is reserved. Choose another.`);
    }
    checkNesting(item, levels - 1);
  }
}
