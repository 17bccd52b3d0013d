import type { Fault, Json } from "@farhand/core";
import { didYouMean, misspellingOf } from "@farhand/core/support";
import type { ToolInput, ToolInputs } from "./tool-inputs.ts";
import { misplacedKeywords } from "./trust-keywords.ts";
import { callPartsOf, type Part, propertiesIn, propertyPartsOf } from "./trust-parts.ts";
import { toolScopeOf } from "./trust-scope.ts";

/** Compares what a rule says of a call's input with what its tools take. */

/** A schema over the input, and the tools that it is for. */
export interface InputTest {
  part: Part;
  tools: string[];
  /** The inputs of those of them that are known. */
  inputs: ToolInput[];
}

export function inputTestsOf(rule: Json, known: ToolInputs): InputTest[] {
  const toolsOf = toolScopeOf(rule, [...known.keys()]);
  return callPartsOf(rule).flatMap((call) =>
    propertyPartsOf(rule, call, "input").flatMap((part) => {
      const tools = toolsOf(call);
      const inputs = tools.flatMap((name) => known.get(name) ?? []);
      return withNestedTests(rule, { part, tools, inputs });
    }),
  );
}

function withNestedTests(rule: Json, test: InputTest): InputTest[] {
  const nested = fieldsOf(test).flatMap((field) => {
    const inputs = test.inputs.flatMap((input) => input.nested?.get(field) ?? []);
    const parts = inputs.length > 0 ? propertyPartsOf(rule, test.part, field) : [];
    return parts.flatMap((part) => withNestedTests(rule, { ...test, part, inputs }));
  });
  return [test, ...nested];
}

const fieldsOf = ({ inputs }: InputTest) => [...new Set(inputs.flatMap(({ fields }) => fields))];
const allKnown = ({ tools, inputs }: InputTest) =>
  inputs.length > 0 && inputs.length === tools.length;

/** The fields that a test names and that none of its known tools has. */
function unknownFields(test: InputTest) {
  const fields = fieldsOf(test);
  if (test.inputs.length === 0) return [];
  return propertiesIn(test.part).filter(({ name }) => !fields.includes(name));
}

/** A rule about a field that no call has either never matches, or always does. */
export function inputFaults(test: InputTest): Fault[] {
  const { part, tools, inputs } = test;
  const what = `the input of ${tools.join(" or ")}`;
  const fields = fieldsOf(test);
  const everyIs = (type: string) => allKnown(test) && inputs.every((input) => input.type === type);
  if (everyIs("string")) return misplacedKeywords(part, "string", what, "Test it with pattern.");

  const certain = allKnown(test) && inputs.every(({ complete }) => complete);
  const misnamed = unknownFields(test).flatMap(({ name, path }): Fault | [] => {
    const at = { path, inKey: true };
    if (name === "toolName") return { ...at, message: "this belongs beside input, not in it." };
    if (certain) {
      const hint = didYouMean(name, fields) || ` Its fields are ${fields.join(", ")}.`;
      return { ...at, message: `${what} has no such field.${hint}` };
    }
    const meant = misspellingOf(name, fields);
    if (meant === undefined) return [];
    if (allKnown(test))
      return { ...at, message: `${what} has no such field. Did you mean "${meant}"?` };
    const message = `no built-in tool that this rule is for has this field. Did you mean "${meant}"? If it is a field of your own tool, give that tool a rule of its own.`;
    return { ...at, message };
  });
  const cure = "Test one of its fields, under properties.";
  return [...misnamed, ...(everyIs("object") ? misplacedKeywords(part, "object", what, cure) : [])];
}

/** The fields that may belong to a tool which is not known here. */
export function inputDoubts(test: InputTest): Fault[] {
  return unknownFields(test).map(({ name, path }) => ({
    path,
    inKey: true,
    message: `no built-in tool that this rule is for is known to have this field.${didYouMean(name, fieldsOf(test))}`,
  }));
}

const searches = ["grep", "rg", "glob"];
const names = ({ part }: InputTest, field: string) =>
  propertiesIn(part).filter(({ name }) => name === field);

/**
 * The search tools take `path`, so it is no unknown field. But models write `paths`, which a test of
 * `path` alone lets through. `list` has the tests of every rule in the same list as `test`.
 */
export function searchPathFaults(test: InputTest, list: InputTest[], denies: boolean): Fault[] {
  const { required, additionalProperties } = test.part.schema;
  const isSafe = !denies && (additionalProperties === false || [required].flat().includes("path"));
  if (isSafe || !allKnown(test)) return [];
  const open = test.tools.find(
    (tool) =>
      searches.includes(tool) &&
      !list.some((other) => other.tools.includes(tool) && names(other, "paths").length > 0),
  );
  const [mention] = names(test, "path");
  if (!open || !mention) return [];
  const message = `models call ${open} with paths, which no rule here tests. Test paths too; it is text or a list.`;
  return [{ path: mention.path, inKey: true, message }];
}
