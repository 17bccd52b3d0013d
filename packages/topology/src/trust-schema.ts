import { createRequire } from "node:module";
import { type CallSchema, FarhandError, type Json, messageOf } from "@farhand/core";
import type { Ajv2020, Options } from "ajv/dist/2020.js";

/** What a trust profile's schemas are matched against. */
export interface TrustedCall {
  toolName: string;
  input: Json;
}

export type CallMatcher = (call: TrustedCall) => boolean;

/** Loads ajv on first use, so that a process with no policy does not pay for it. */
function createAjv(options: Options): Ajv2020 {
  const ajv = createRequire(import.meta.url)("ajv/dist/2020.js") as { Ajv2020: typeof Ajv2020 };
  return new ajv.Ajv2020({ logger: false, ...options });
}

/** Kept, because compiling the meta-schema takes far longer than compiling a rule. */
let metaValidator: Ajv2020 | undefined;

function isObject(value: Json | undefined): value is Record<string, Json | undefined> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The properties that a schema expects of the call itself, rather than of its input. */
function callPropertiesOf(schema: Json | undefined): Json[] {
  if (Array.isArray(schema)) return schema.flatMap(callPropertiesOf);
  if (!isObject(schema)) return [];
  return [
    ...(isObject(schema.properties) ? Object.keys(schema.properties) : []),
    ...(Array.isArray(schema.required) ? schema.required : []),
    ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else"].flatMap((keyword) =>
      callPropertiesOf(schema[keyword]),
    ),
  ];
}

function compile(schema: CallSchema): CallMatcher {
  metaValidator ??= createAjv({});
  if (metaValidator.validateSchema(schema) !== true) {
    throw new Error(metaValidator.errorsText(metaValidator.errors, { dataVar: "schema" }));
  }
  // `properties` passes whatever lacks the property, so a misspelt one would match every call.
  const stray = callPropertiesOf(schema).find((name) => name !== "toolName" && name !== "input");
  if (stray !== undefined) {
    throw new Error(`a call has only toolName and input, not ${JSON.stringify(stray)}`);
  }
  // An instance for each schema: it knows no other schema to refer to, has no way to fetch one,
  // and is collected along with the matcher.
  const validate = createAjv({
    meta: false,
    validateSchema: false,
    strictSchema: true,
    strictTypes: false,
    strictTuples: false,
    allowMatchingProperties: true,
    ownProperties: true,
  }).compile(schema);
  if ("$async" in validate) throw new Error("$async is not supported");
  return (call) => validate(call);
}

/** Compiles a JSON Schema of draft 2020-12, or throws `invalid_input` about `what`. */
export function compileCallSchema(schema: CallSchema, what: string): CallMatcher {
  try {
    return compile(schema);
  } catch (cause) {
    const fault = messageOf(cause).replace(/^strict mode: /, "");
    const message = `${what} is not a usable JSON Schema (draft 2020-12): ${fault}.`;
    throw new FarhandError("invalid_input", message, { cause });
  }
}
