import { pathToFileURL } from "node:url";
import { FarhandError, type Tool, type ToolContext } from "@farhand/core";
import { failWith } from "./failure.ts";

/** Runs the module that `--tools` names, and returns its tools. */
export async function importTools(path: string | undefined): Promise<Tool<ToolContext>[]> {
  if (path === undefined) return [];
  const { default: tools } = (await import(pathToFileURL(path).href).catch(
    failWith("invalid_input", `${path} cannot be loaded`),
  )) as { default?: Partial<Tool<ToolContext> | undefined>[] };
  if (!Array.isArray(tools) || !tools.every((tool) => typeof tool?.call === "function")) {
    throw new FarhandError(
      "invalid_input",
      `The default export of ${path} must be an array of defineTool() results.`,
    );
  }
  return tools as Tool<ToolContext>[];
}
