import type { Fault, Json } from "@farhand/core";
import { callPartsOf, isObject, type Part, propertyPartsOf, valuesIn } from "./trust-parts.ts";

/** Keywords that are valid JSON Schema, and yet cannot test what their writer meant. */

/** Each passes any value that is not of its type. */
const keywordsByType = {
  string: ["pattern", "minLength", "maxLength"],
  object: ["properties", "required", "additionalProperties", "patternProperties"],
  array: ["items", "prefixItems", "contains", "minItems", "maxItems"],
};
const nouns = { string: "text", object: "a set of fields" };

/** The keywords of `part` that pass every value of `type`, or none. `what` names the value, and `advice` is a sentence. */
export function misplacedKeywords(
  part: Part,
  type: keyof typeof nouns,
  what: string,
  advice: string,
): Fault[] {
  const { schema, path } = part;
  const fact = `${what} is ${nouns[type]}`;
  const ineffective = Object.entries(keywordsByType)
    .flatMap(([other, keywords]) => (other === type ? [] : keywords))
    .filter((keyword) => schema[keyword] !== undefined)
    .map((keyword) => ({
      path: [...path, keyword],
      inKey: true,
      message: `this tests nothing, since ${fact}. ${advice}`,
    }));
  const fits = (value: Json) => (type === "object" ? isObject(value) : typeof value === type);
  const values = valuesIn(part);
  const [misfit] = values.some(({ name }) => fits(name)) ? [] : values;
  if (!misfit) return ineffective;
  return [
    ...ineffective,
    { path: misfit.path, message: `this never matches, since ${fact}. ${advice}` },
  ];
}

const annotations = ["readOnly", "writeOnly"];

function patternFault(pattern: Json | undefined): string | undefined {
  if (typeof pattern !== "string") return undefined;
  if (pattern.includes("\b"))
    return "within double quotes, \\b is a backspace and not the edge of a word. Write \\\\b, or in YAML use single quotes.";
  if (/^\/\^|(?<!\\)\$\/[a-z]*$/.test(pattern))
    return "this never matches. Leave out the slashes round the pattern, and any flags.";
  return undefined;
}

/** The keywords that limit nothing wherever they are: in a call, its properties, or its input's fields. */
export function ineffectiveKeywords(rule: Json): Fault[] {
  const below = (part: Part) =>
    Object.keys(Object(part.schema.properties)).flatMap((name) =>
      propertyPartsOf(rule, part, name),
    );
  const calls = callPartsOf(rule);
  const properties = calls.flatMap(below);
  return [...calls, ...properties, ...properties.flatMap(below)].flatMap(({ schema, path }) => {
    const notes = annotations
      .filter((keyword) => schema[keyword] !== undefined)
      .map((keyword) => ({
        path: [...path, keyword],
        inKey: true,
        message:
          "in JSON Schema this is only a note, and limits nothing. Name the tools in toolName.",
      }));
    const message = patternFault(schema.pattern);
    return message ? [...notes, { path: [...path, "pattern"], message }] : notes;
  });
}
