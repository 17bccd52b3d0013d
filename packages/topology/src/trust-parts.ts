import type { Json } from "@farhand/core";

export type Schema = Record<string, Json | undefined>;

export function isObject(value: Json | undefined): value is Schema {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A schema within a rule. */
export interface Part {
  /** The way to it from the rule. */
  path: PropertyKey[];
  schema: Schema;
  /** The schemas that hold whenever this one decides anything: those round it, and the `if` of a `then`. */
  within: Schema[];
}

/** What a `$ref` such as `#/$defs/name` points at in its own rule. */
export function targetOf({ $ref }: Schema, rule: Json): { path: string[]; value?: Json } {
  if (typeof $ref !== "string" || !$ref.startsWith("#/")) return { path: [] };
  const path = $ref.split("/").slice(1);
  const step = (value: Json | undefined, key: string) => Reflect.get(Object(value), key) as Json;
  return { path, value: path.reduce(step, rule) };
}

/** The schema at `path` in a rule, and those within it that test the same value, rather than a part of it. */
function partsOf(rule: Json, start: Json | undefined, path: PropertyKey[]): Part[] {
  const followed = new Set<Json | undefined>();
  function visit(schema: Json | undefined, path: PropertyKey[], within: Schema[]): Part[] {
    if (Array.isArray(schema))
      return schema.flatMap((one, at) => visit(one, [...path, at], within));
    if (!isObject(schema)) return [];
    const around = [...within, schema];
    const inner = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"].flatMap((keyword) => {
      const condition = keyword === "then" && isObject(schema.if) ? [schema.if] : [];
      return visit(schema[keyword], [...path, keyword], [...around, ...condition]);
    });
    const target = targetOf(schema, rule);
    const isNew = !followed.has(target.value);
    followed.add(target.value);
    return [
      { path, schema, within },
      ...inner,
      ...(isNew ? visit(target.value, target.path, around) : []),
    ];
  }
  return visit(start, path, []);
}

/** The parts of a rule that test the whole call. */
export const callPartsOf = (rule: Json) => partsOf(rule, rule, []);

/** The parts that test one property of the value that `part` tests. */
export function propertyPartsOf(rule: Json, { schema, path }: Part, name: string): Part[] {
  const { properties } = schema;
  return isObject(properties) ? partsOf(rule, properties[name], [...path, "properties", name]) : [];
}

/** A name or a value that a schema holds, and the way to it. */
export interface Mention<T = Json> {
  name: T;
  path: PropertyKey[];
}

/** The properties that a part names. */
export function propertiesIn({ schema, path }: Part): Mention<string>[] {
  const keys = ["properties", "dependentRequired", "dependentSchemas"].flatMap((keyword) =>
    Object.keys(isObject(schema[keyword]) ? schema[keyword] : {}).map((name) => ({
      name,
      path: [...path, keyword, name],
    })),
  );
  const required = (Array.isArray(schema.required) ? schema.required : []).flatMap((name, at) =>
    typeof name === "string" ? { name, path: [...path, "required", at] } : [],
  );
  return [...keys, ...required];
}

/** The values that a part names exactly, by `const` or `enum`. */
export function valuesIn({ schema, path }: Pick<Part, "schema" | "path">): Mention[] {
  const listed = Array.isArray(schema.enum) ? schema.enum : [];
  return [
    ...(schema.const === undefined ? [] : [{ name: schema.const, path: [...path, "const"] }]),
    ...listed.map((name, at) => ({ name, path: [...path, "enum", at] })),
  ];
}
