import { createRequire } from "node:module";
import { type Fault, type Json, messageOf } from "@farhand/core";
import { type CallSchema, notValid } from "@farhand/core/definition";
import { didYouMean } from "@farhand/core/support";
import type { Ajv2020, ErrorObject, Options } from "ajv/dist/2020.js";
import { callPartsOf, propertiesIn } from "./trust-parts.ts";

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

const callProperties = ["toolName", "input"];

/** `properties` passes whatever lacks the property, so a misspelt one would match every call. */
function strayProperties(rule: CallSchema): Fault[] {
  return callPartsOf(rule)
    .flatMap(propertiesIn)
    .filter(({ name }) => !callProperties.includes(name))
    .map(({ name, path }) => ({
      path,
      inKey: true,
      message: `a call has only toolName and input.${didYouMean(name, callProperties) || " A tool's fields belong under input."}`,
    }));
}

/** ajv names an unknown keyword, but not its place. */
function pathToKey(value: Json | undefined, key: string): PropertyKey[] | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (Object.hasOwn(value, key)) return [key];
  for (const [step, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const rest = pathToKey(inner, key);
    if (rest) return [step, ...rest];
  }
  return undefined;
}

/** Why a rule cannot be used. The paths start at the rule. */
export function faultsOfRule(rule: CallSchema): Fault[] {
  const compiled = tryCompile(rule);
  return Array.isArray(compiled) ? compiled : [];
}

function tryCompile(rule: CallSchema): CallMatcher | Fault[] {
  metaValidator ??= createAjv({ verbose: true });
  try {
    if (metaValidator.validateSchema(rule) !== true)
      return (metaValidator.errors ?? []).slice(0, 1).map(metaFault);
    const strays = strayProperties(rule);
    return strays.length > 0 ? strays : compile(rule);
  } catch (error) {
    const message = messageOf(error).replace(/^strict mode: /, "");
    const [, keyword] = /^unknown keyword: "(.*)"$/.exec(message) ?? [];
    if (keyword === undefined) return [{ path: [], message: `${unusable}: ${message}.` }];
    const hint =
      didYouMean(keyword, Object.keys(metaValidator.RULES.keywords)) ||
      " If it is the name of a field, put it under properties.";
    return [
      { path: pathToKey(rule, keyword) ?? [], inKey: true, message: `unknown keyword.${hint}` },
    ];
  }
}

const unusable = "not a usable JSON Schema (draft 2020-12)";

function metaFault({ instancePath, message, params, data }: ErrorObject): Fault {
  const path = instancePath
    .split("/")
    .slice(1)
    .map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  const { allowedValues = [] } = params as { allowedValues?: string[] };
  return { path, message: `${unusable}: it ${message}.${didYouMean(data, allowedValues)}` };
}

function compile(schema: CallSchema): CallMatcher {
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
  const compiled = tryCompile(schema);
  if (Array.isArray(compiled)) throw notValid(what, compiled);
  return compiled;
}
