import type { Json } from "@farhand/core";
import { withinTimeout } from "./trust-compile.ts";
import { isObject, type Part, type Schema, targetOf, valuesIn } from "./trust-parts.ts";

/** Stands for the tools whose names are not known here. No tool can have this name. */
const otherTools = "*";

/** Undefined where a schema sets no bound. */
type Names = string[] | undefined;

function common(bounds: Names[]): Names {
  const [first, ...rest] = bounds.filter((names) => names !== undefined);
  return first?.filter((name) => rest.every((names) => names.includes(name)));
}

/** Makes a function that combines what each part of a schema says by itself, as the schema combines its parts. */
function combining(rule: Json, own: (schema: Schema) => Names) {
  const found = new Map<Schema, Names>();
  const each = (list: Json | undefined) => (Array.isArray(list) ? list.map(namesOf) : []);
  const either = (bounds: Names[]) =>
    bounds.length > 0 && bounds.every((names) => names !== undefined) ? bounds.flat() : undefined;

  function namesOf(schema: Json | undefined): Names {
    if (!isObject(schema)) return undefined;
    if (found.has(schema)) return found.get(schema);
    found.set(schema, undefined); // Ends a cycle of references.
    const { allOf, anyOf, oneOf } = schema;
    const referred = namesOf(targetOf(schema, rule).value);
    const names = common([
      own(schema),
      referred,
      ...each(allOf),
      either(each(anyOf)),
      either(each(oneOf)),
    ]);
    found.set(schema, names && [...new Set(names)]);
    return found.get(schema);
  }
  return namesOf;
}

function matching(pattern: string, known: string[]): string[] {
  try {
    const expression = new RegExp(pattern, "u");
    return withinTimeout(() => known.filter((name) => expression.test(name)));
  } catch {
    return []; // A pattern that is too slow denies the call when it is used.
  }
}

/** Makes a function that gives the tools whose calls a part of `rule` may be about. */
export function toolScopeOf(rule: Json, known: string[]): (part: Part) => string[] {
  const ofName = combining(rule, (schema) => {
    const exact = valuesIn({ schema, path: [] }).flatMap(({ name }) =>
      typeof name === "string" ? name : [],
    );
    if (exact.length > 0) return exact;
    const { pattern } = schema;
    return typeof pattern === "string" ? [...matching(pattern, known), otherTools] : undefined;
  });
  const ofCall = combining(rule, ({ properties }) =>
    isObject(properties) ? ofName(properties.toolName) : undefined,
  );
  return ({ schema, within }) => common([schema, ...within].map(ofCall)) ?? [...known, otherTools];
}
