import type { Json } from "@farhand/core";
import type { Tool as ListedTool } from "@modelcontextprotocol/client";

export const notAnObject = "Invalid input: expected an object.";

/**
 * What no server would accept: input that is no object, or lacks a required field. The rest is left
 * to the server, since many take more than their schemas say, such as "5" for a number.
 */
export function inputFault({ inputSchema }: ListedTool, input: Json): string | undefined {
  if (typeof input !== "object" || Array.isArray(input)) return notAnObject;
  const { required = [], properties = {} } = inputSchema;
  // Some libraries list a field that has a default as required.
  const missing = required.filter(
    (field) => input?.[field] === undefined && !("default" in Object(properties[field])),
  );
  return missing.length > 0 ? `Invalid input: it lacks ${missing.join(" and ")}.` : undefined;
}
