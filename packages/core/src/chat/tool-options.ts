import { z } from "zod";
import { FarhandError } from "../support/error.ts";
import { didYouMean } from "../support/near-miss.ts";

/** `defineTool` is also called from JavaScript, and with options that were written for another library. */

const optionsSchema = z.object({
  name: z.string(),
  description: z.string(),
  input: z.unknown().optional(),
  needsApproval: z.boolean().optional(),
  terminal: z.boolean().optional(),
  handler: z.custom((value) => typeof value === "function", "expected a function"),
});
const known = Object.keys(optionsSchema.shape);

/** What the Copilot SDK, MCP and other libraries call each option. */
const otherNames: [RegExp, string][] = [
  [/^(parameters|params|args|arguments|(input_?)?schema)$/i, "Name it `input`."],
  [/^(execute|run|func|call|callback)$/, "Name it `handler`."],
  [/^isTerminal$/, "Name it `terminal`."],
  [/^skipPermission$/, "A tool runs unasked unless it has `needsApproval: true`."],
  [/approv|confirm|permission/i, "To have each call approved, write `needsApproval: true`."],
];

/** Throws for an option that would otherwise be ignored, such as a misspelt `needsApproval`. */
export function checkToolOptions(options: unknown): void {
  if (typeof options !== "object" || options === null) {
    throw new FarhandError(
      "invalid_input",
      "defineTool takes one object, with the name in it: defineTool({ name, description, input, handler }).",
    );
  }
  const unknown = Object.keys(options)
    .filter((key) => !known.includes(key))
    .map((key) => `${key}: unknown option.${adviceFor(key)}`);
  // An unknown option is often a missing one under another name, which is one fault and not two.
  const faults =
    unknown.length > 0
      ? unknown
      : optionsSchema
          .safeParse(options)
          .error?.issues.map(({ path, message }) => `${path.join()}: ${message}.`);
  if (!faults) return;
  const name: unknown = Reflect.get(options, "name");
  const tool = typeof name === "string" ? `The tool ${name}` : "The tool";
  throw new FarhandError("invalid_input", `${tool} is not valid. ${faults.join(" ")}`);
}

function adviceFor(key: string): string {
  const [, advice] = otherNames.find(([names]) => names.test(key)) ?? [];
  return advice ? ` ${advice}` : didYouMean(key, known) || ` The options are ${known.join(", ")}.`;
}
