import {
  FarhandError,
  type Json,
  jsonSchema,
  messageOf,
  parseOrThrow,
  type Prompt,
} from "@farhand/core";
import { z } from "zod";

type OutputSchema = NonNullable<Prompt["outputSchema"]>;

export function toOutputSchema(schema: z.ZodType): OutputSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io: "input",
    // Endpoints that enforce a schema want each of its objects closed.
    override({ jsonSchema: part }) {
      if (part.type === "object") part.additionalProperties ??= false;
    },
  });
  return converted as OutputSchema;
}

/** Throws `invalid_input` for a schema that an answer could not be checked against. */
export function compileOutputSchema(schema: OutputSchema): z.ZodType {
  try {
    return z.fromJSONSchema(schema as z.core.JSONSchema.JSONSchema);
  } catch (cause) {
    throw new FarhandError(
      "invalid_input",
      `The output schema cannot be used: ${messageOf(cause)}`,
      { cause },
    );
  }
}

/** Not every endpoint enforces the schema that it is given. Throws `invalid_output`. */
export function checkOutput(schema: OutputSchema, text: string): Json {
  const what = "The model's answer";
  let value: unknown;
  try {
    value = JSON.parse(text.trim().replace(/^```(?:json)?\n(.*)\n```$/s, "$1"));
  } catch (cause) {
    throw new FarhandError("invalid_output", `${what} is not JSON.`, { cause });
  }
  const json = parseOrThrow(jsonSchema, value, what, "invalid_output");
  parseOrThrow(compileOutputSchema(schema), json, what, "invalid_output");
  return json;
}
