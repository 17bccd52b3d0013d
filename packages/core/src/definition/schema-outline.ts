import { z } from "zod";

/** An object that a schema has somewhere. In `path`, `*` stands for any index or name. */
export interface OutlinedObject {
  path: string[];
  shape: z.ZodRawShape;
}

/** Every object in a schema, the outer ones first. The schema must not be recursive. */
export function outline(schema: z.core.$ZodType, path: string[] = []): OutlinedObject[] {
  if (schema instanceof z.ZodObject) {
    const shape: z.ZodRawShape = schema.shape;
    const inner = Object.entries(shape).flatMap(([key, field]) => outline(field, [...path, key]));
    return [{ path, shape }, ...inner];
  }
  if (schema instanceof z.ZodArray) return outline(schema.element, [...path, "*"]);
  if (schema instanceof z.ZodRecord) return outline(schema.valueType, [...path, "*"]);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((one) => outline(one, path));
  if (schema instanceof z.ZodPipe)
    return [schema.in, schema.out].flatMap((one) => outline(one, path));
  const wraps =
    schema instanceof z.ZodOptional ||
    schema instanceof z.ZodDefault ||
    schema instanceof z.ZodNullable;
  return wraps ? outline(schema.unwrap(), path) : [];
}

/** How many steps two paths share from their start. */
export function sharedSteps({ path }: OutlinedObject, other: PropertyKey[]): number {
  const firstDifference = path.findIndex(
    (key, at) => at >= other.length || (key !== "*" && key !== other[at]),
  );
  return firstDifference === -1 ? path.length : firstDifference;
}
