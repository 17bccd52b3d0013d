import { createRequire } from "node:module";
import { FarhandError, type Json, limits, messageOf } from "@farhand/core";
import { jsonSchemaOf, type Prompt } from "@farhand/core/chat";
import { jsonSchema, parseOrThrow } from "@farhand/core/support";
import type { Ajv, ValidateFunction } from "ajv";
import { z } from "zod";

type OutputSchema = NonNullable<Prompt["outputSchema"]>;

export function toOutputSchema(schema: z.ZodType): OutputSchema {
  // Endpoints that enforce a schema want each of its objects closed.
  return jsonSchemaOf(schema, "The schema of the answer", (part) => {
    if (part.type === "object") part.additionalProperties ??= false;
  }) as OutputSchema;
}

/** Throws for a schema that an answer could not be checked against. */
export function compileOutputSchema({ $schema, ...schema }: OutputSchema): ValidateFunction {
  if (JSON.stringify(schema).length > limits.outputSchemaLength)
    throw new FarhandError("limit_exceeded", "The output schema is over 1 MiB.");
  const older = typeof $schema === "string" && $schema.includes("draft-0");
  // Loaded only when it is needed, which is seldom.
  const Validator = createRequire(import.meta.url)(
    older ? "ajv" : "ajv/dist/2020.js",
  ) as typeof Ajv;
  try {
    if (schema.$async) throw new Error("$async is not JSON Schema");
    return new Validator({
      strict: false,
      allErrors: true,
      validateFormats: false,
      logger: false,
    }).compile(schema);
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
  const fits = compileOutputSchema(schema);
  if (fits(value)) return json;
  const faults = fits.errors
    ?.slice(0, 5)
    .map(({ instancePath, message }) => `${instancePath || "it"} ${message}`);
  throw new FarhandError(
    "invalid_output",
    `${what} does not fit its schema: ${faults?.join("; ")}`,
  );
}
