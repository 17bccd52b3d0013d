import { z } from "zod";
import type { Fault } from "../support/error.ts";
import { maxFaults, notValid } from "./faults.ts";
import { didYouMean, nearMiss } from "../support/near-miss.ts";
import { outline, type OutlinedObject, sharedSteps } from "./schema-outline.ts";

const missing = "this field is missing.";
const unknown = "unknown field.";

/** As `parseOrThrow`, for what a person wrote: it explains each fault, and suggests the near miss. */
export function parseWritten<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = schema.safeParse(value, { error: reword });
  if (result.success) return result.data;
  const objects = outline(schema);
  const found = flatten(result.error.issues, []).flatMap((issue) => explain(issue, value, objects));
  // A misspelt field is one fault, not an unknown field and a missing one.
  const meant = new Set(found.map((fault) => fault.meant?.join()));
  const faults = found.filter(
    (fault) => fault.message !== missing || !meant.has(fault.path.join()),
  );
  throw notValid(
    what,
    faults.map(({ path, message, inKey }) => ({ path, message, inKey })),
  );
}

const typeNames: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a set of fields",
  record: "a set of fields",
};

/** zod's messages, in the terms of a file. A schema's own message comes before these. */
function reword(issue: z.core.$ZodRawIssue): string | undefined {
  const { input } = issue;
  if (issue.code === "unrecognized_keys") return unknown;
  if (issue.code === "invalid_value") return `expected ${oneOf(issue.values)}`;
  if (issue.code === "invalid_union" && Array.isArray(issue.options))
    return `expected ${oneOf(issue.options)}`;
  if (issue.code === "too_small" && input === "") return "must not be empty";
  if (issue.code !== "invalid_type") return undefined;
  if (input === undefined) return missing;
  const expected = `expected ${typeNames[issue.expected] ?? issue.expected}`;
  if (input === null) return `${expected}, but found nothing. Fill it in, or remove it`;
  const type = Array.isArray(input) ? "array" : typeof input;
  const quote = issue.expected === "string" && type !== "array" ? ". Put it in quotes" : "";
  return `${expected}, but found ${typeNames[type] ?? type}${quote}`;
}

function oneOf(values: unknown[]): string {
  return values.length > 1 ? `one of ${values.join(", ")}` : String(values[0]);
}

/** Of a union, it keeps the issues of the one choice that has the value's type. */
function flatten(issues: z.core.$ZodIssue[], base: PropertyKey[]): z.core.$ZodIssue[] {
  return issues.slice(0, 2 * maxFaults).flatMap((issue) => {
    const path = [...base, ...issue.path];
    if (issue.code === "invalid_key") return flatten(issue.issues, path);
    const [only, other] = (issue.code === "invalid_union" ? issue.errors : []).filter(
      (choice) => !choice.some((inner) => inner.code === "invalid_type" && inner.path.length === 0),
    );
    return only && !other ? flatten(only, path) : [{ ...issue, path }];
  });
}

function valueAt(root: unknown, path: PropertyKey[]): unknown {
  return path.reduce((value, key) => Reflect.get(Object(value), key) as unknown, root);
}

type Explained = Fault & { meant?: PropertyKey[] };

function explain(issue: z.core.$ZodIssue, root: unknown, objects: OutlinedObject[]): Explained[] {
  const { path } = issue;
  const message = issue.message.replace(/\.?$/, ".");
  if (issue.code === "unrecognized_keys") {
    if (message !== unknown) {
      const key = issue.keys.find((name) => message.includes(name));
      return [{ path: key === undefined ? path : [...path, key], message, inKey: true }];
    }
    const kind = valueAt(root, [...path, "kind"]);
    return issue.keys.slice(0, maxFaults).map((key) => explainKey(key, path, kind, objects));
  }
  const choices: unknown =
    issue.code === "invalid_value" ? issue.values : Reflect.get(issue, "options");
  const hint = Array.isArray(choices) ? didYouMean(valueAt(root, path), choices.map(String)) : "";
  return [{ path, message: message + hint }];
}

function explainKey(
  key: string,
  parent: PropertyKey[],
  kind: unknown,
  objects: OutlinedObject[],
): Explained {
  const here = objects.filter(
    (object) =>
      object.path.length === parent.length && sharedSteps(object, parent) === parent.length,
  );
  const own =
    here.find(({ shape }) => shape.kind && z.safeParse(shape.kind, kind).success) ?? here[0];
  const fields = Object.keys(own?.shape ?? {}).filter((field) => field !== "$schema");
  const fault = { path: [...parent, key], inKey: true };
  const near = nearMiss(key, fields);
  if (near !== undefined)
    return { ...fault, message: `${unknown} Did you mean "${near}"?`, meant: [...parent, near] };

  const [home] = objects
    .filter((object) => !here.includes(object) && Object.hasOwn(object.shape, key))
    .sort((a, b) => sharedSteps(b, parent) - sharedSteps(a, parent));
  if (!home) return { ...fault, message: `${unknown} The fields here are ${fields.join(", ")}.` };
  const place = home.path.join(".").replace(/^(.*)\.\*$/, "an entry of $1") || "the top level";
  const message = `unknown field here. It belongs ${home.path.length ? "in" : "at"} ${place}.`;
  return { ...fault, message, meant: [...home.path, key] };
}
