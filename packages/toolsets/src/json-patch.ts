import { isDeepStrictEqual } from "node:util";
import { FarhandError, type Json, messageOf } from "@farhand/core";
import { jsonSchema, parseOrThrow } from "@farhand/core/support";
import { applyPatch, type Operation, Pointer } from "rfc6902";
import { z } from "zod";
import { checkBounds, reservedKeys } from "./entity.ts";
import { toolsetLimits } from "./limits.ts";

const pointer = z
  .string()
  .max(2048)
  .regex(/^(\/([^~/]|~[01])*)*$/, "expected a JSON Pointer, such as /items/0");

const operationSchema = z.discriminatedUnion("op", [
  z.object({ op: z.enum(["add", "replace", "test"]), path: pointer, value: jsonSchema }),
  z.object({ op: z.enum(["move", "copy"]), path: pointer, from: pointer }),
  z.object({ op: z.literal("remove"), path: pointer }),
]);
const patchSchema = z.array(operationSchema).max(toolsetLimits.patchOperations);

/** The library cannot replace the whole of a document, so the document is a field of this. */
type Holder = { root?: Json };

/** Applies an RFC 6902 patch to a copy of `document`. Throws at the first operation that fails. */
export function patched(document: Json, patch: unknown): Json {
  const holder: Holder = { root: structuredClone(document) };
  for (const [index, operation] of parseOrThrow(patchSchema, patch, "The patch").entries()) {
    try {
      if ("value" in operation) checkBounds(operation.value);
      apply(holder, operation);
      // A few copies can double a document many times over, so this cannot wait for the end.
      if ("from" in operation) checkBounds(valueAt(holder, ""));
    } catch (cause) {
      const code = cause instanceof FarhandError ? cause.code : "invalid_input";
      const message = `Patch operation ${index} (${operation.op} ${operation.path}) failed. ${messageOf(cause)}`;
      throw new FarhandError(code, message, { cause });
    }
  }
  return valueAt(holder, "");
}

/**
 * The library follows inherited properties, by which `/toString/x` would write to a built-in. So
 * each pointer is first resolved here, through own properties alone.
 */
function apply(holder: Holder, operation: z.infer<typeof operationSchema>): void {
  const { path } = operation;
  const run = (step: Operation) => {
    const [error] = applyPatch(holder, [{ ...step, path: `/root${step.path}` }]);
    if (error) throw new Error("That position is not in the array.");
  };
  const add = (value: Json) => {
    keysOf(path);
    const parent = path === "" ? holder : valueAt(holder, path.slice(0, path.lastIndexOf("/")));
    if (typeof parent !== "object" || parent === null) {
      throw new Error("Its parent is neither an object nor an array.");
    }
    run({ op: "add", path, value });
  };
  switch (operation.op) {
    case "add":
      return add(operation.value);
    case "copy":
      return add(valueAt(holder, operation.from));
    case "move": {
      const value = valueAt(holder, operation.from);
      if (path.startsWith(`${operation.from}/`)) throw new Error("It cannot move into itself.");
      run({ op: "remove", path: operation.from });
      return add(value);
    }
    case "remove":
      valueAt(holder, path);
      return run({ op: "remove", path });
    case "replace":
      valueAt(holder, path);
      return run({ op: "replace", path, value: operation.value });
    case "test":
      if (isDeepStrictEqual(valueAt(holder, path), operation.value)) return;
      throw new FarhandError("conflict", "The value there is another.");
  }
}

function keysOf(path: string): string[] {
  const keys = Pointer.fromJSON(path).tokens.slice(1);
  const reserved = keys.find((key) => reservedKeys.has(key));
  if (reserved) throw new Error(`The key ${reserved} is reserved.`);
  return keys;
}

function valueAt(holder: Holder, path: string): Json {
  let value = holder.root;
  for (const key of keysOf(path)) {
    if (typeof value !== "object" || value === null) value = undefined;
    else if (!Object.prototype.propertyIsEnumerable.call(value, key)) value = undefined;
    else value = Array.isArray(value) ? value[Number(key)] : value[key];
  }
  if (value === undefined) throw new Error(`There is nothing at "${path}".`);
  return value;
}
