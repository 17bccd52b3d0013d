import type { AgentDefinition, TrustPolicy } from "@farhand/core";
import type { ToolSpec } from "@farhand/core/chat";
import { builtinCalled, listedTools, refuseFaults } from "@farhand/core/definition";
import { checkPolicy } from "@farhand/topology";

/** Throws for a limit that would limit nothing, given the tools that the user has added on the source. */
export function checkLimits(
  definition: AgentDefinition,
  trust: TrustPolicy | undefined,
  onSource: readonly ToolSpec[],
): void {
  const tools = [...definition.tools.filter((entry) => entry.kind === "function"), ...onSource];
  checkPolicy(trust, tools);
  const faults = listedTools(definition).flatMap(({ name, path }) => {
    const isIdle = path.includes("excluded-tools") && !tools.some((tool) => tool.name === name);
    const hint = isIdle && builtinCalled(name);
    return hint ? { path, message: `no tool here has this name.${hint}` } : [];
  });
  refuseFaults("The chat's agent", faults);
}
