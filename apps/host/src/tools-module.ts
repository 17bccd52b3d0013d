import { pathToFileURL } from "node:url";
import { FarhandError, messageOf, type Tool, type ToolContext } from "@farhand/core";

/** Runs the module that `--tools` names, and returns its tools. */
export async function importTools(path: string | undefined): Promise<Tool<ToolContext>[]> {
  if (path === undefined) return [];
  const { default: tools } = (await import(pathToFileURL(path).href).catch((cause: unknown) => {
    throw new FarhandError("invalid_input", `${path} cannot be loaded: ${messageOf(cause)}`, {
      cause,
    });
  })) as { default?: Partial<Tool<ToolContext> | undefined>[] };
  if (!Array.isArray(tools) || !tools.every((tool) => typeof tool?.call === "function")) {
    throw new FarhandError(
      "invalid_input",
      `The default export of ${path} must be an array of defineTool() results.`,
    );
  }
  return tools as Tool<ToolContext>[];
}
