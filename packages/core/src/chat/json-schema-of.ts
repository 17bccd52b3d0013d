import { z } from "zod";
import { FarhandError, messageOf } from "../support/error.ts";

type JsonSchema = z.core.JSONSchema.BaseSchema;

/**
 * The JSON Schema of what a user's zod schema accepts. `adjust` may change each part of it. Throws
 * `invalid_input` about `what` for anything but a zod 4 schema that JSON Schema can express.
 */
export function jsonSchemaOf(
  schema: unknown,
  what: string,
  adjust?: (part: JsonSchema) => void,
): JsonSchema {
  if (!(schema instanceof z.core.$ZodType))
    throw new FarhandError("invalid_input", `${what} ${explainWrongKind(Object(schema))}`);
  try {
    const { $schema: _, ...converted } = z.toJSONSchema(schema, {
      io: "input",
      override({ zodSchema, jsonSchema }) {
        // An early zod 4 keeps its descriptions where this copy of zod does not look.
        const description: unknown = Reflect.get(zodSchema, "description");
        if (typeof description === "string") jsonSchema.description ??= description;
        adjust?.(jsonSchema);
      },
    });
    return converted;
  } catch (cause) {
    const message = `${what} cannot be shown to a model: ${messageOf(cause)}. Use only zod 4 schemas of what JSON can hold, such as z.iso.datetime() for a date.`;
    throw new FarhandError("invalid_input", message, { cause });
  }
}

function explainWrongKind(given: object): string {
  if ("_def" in given)
    return 'is a schema of zod 3, and Farhand needs zod 4. Upgrade zod, or from zod 3.25 import { z } from "zod/v4".';
  if (Object.values(given).some((value) => typeof Object(value).safeParse === "function"))
    return "is a plain object of schemas. Put it in z.object().";
  if ("type" in given && !("~standard" in given))
    return "is a JSON Schema, and Farhand needs a zod schema. Put it in z.fromJSONSchema().";
  return "is not a zod schema. Make it with z.object(), from zod 4.";
}
