import type { AgentDefinition } from "./agent-definition.ts";
import type { Fault } from "../support/error.ts";
import type { Json } from "../support/json.ts";
import { misspellingOf, nearMiss, slipOf } from "../support/near-miss.ts";
import { refuseFaults } from "./faults.ts";
import { bringsTool, listedTools, toolNameFault } from "./tool-names.ts";
import { trustProfileSchema } from "./trust-profile.ts";

const profileKey = "trust-profile";
const profileFields = Object.keys(trustProfileSchema.shape).filter((field) => field.includes("-"));
const toolLists = ["available-tools", "excluded-tools"];

/** Throws for what looks like a limit and would limit nothing, such as a profile under `metadata.trust`. */
export function refuseIneffectiveLimits(definition: AgentDefinition, what: string): void {
  refuseFaults(what, [
    ...limitsInMetadata(definition),
    ...faultyToolNames(definition),
    ...ignoredApprovalLists(definition),
  ]);
}

/** Token limits that are allowed but need a warning: GitHub's own programs take them only with a connection. */
export function ignoredTokenLimits({ model }: AgentDefinition): Fault[] {
  if (model.connection || !["github-copilot", "acp"].includes(model.provider)) return [];
  const message =
    "this limits nothing, since without a connection Copilot chooses the limit. Remove it, or use `provider: copilot-api`, which applies it.";
  return (["maxPromptTokens", "maxOutputTokens"] as const)
    .filter((name) => model.options?.[name] !== undefined)
    .map((name) => ({ path: ["model", "options", name], inKey: true, message }));
}

/** Limits that were put under the wrong key of `metadata`. Its schema takes any key, so passes them. */
function limitsInMetadata({ metadata = {} }: AgentDefinition): Fault[] {
  const { [profileKey]: _, ...others } = metadata;
  return Object.entries(others).flatMap(([key, value]) => {
    const path = ["metadata", key];
    if (!namesProfile(key) && !keysOf(value).some(isProfileField))
      return strayLimits(key, value, path);
    return { path, inKey: true, message: `this sets no profile. Did you mean "${profileKey}"?` };
  });
}

/** Such as `trust`, `trustPolicy` and `trust-profil`, but not `trusted-by`. */
function namesProfile(key: string): boolean {
  const [first = "", ...rest] = key.replace(/^x-/i, "").split(/[\s_.-]+|(?<=[a-z])(?=[A-Z])/);
  const isTrust = first === "trust" || misspellingOf(first, ["trust"]) !== undefined;
  if (isTrust && /^(prof.*|polic.*|rules?|config|)$/i.test(rest.join(""))) return true;
  // `nearMiss` also takes a part of a name, and a bare `profile` may be another program's.
  return key.length > "profile".length + 2 && nearMiss(key, [profileKey]) !== undefined;
}

const isOrSlipOf = (key: string, known: string[]) =>
  known.includes(key) || slipOf(key, known) !== undefined;
const isProfileField = (key: string) =>
  key.endsWith("-mcp-tool-call-schemas") || isOrSlipOf(key, profileFields);
const keysOf = (value: Json | undefined) =>
  typeof value === "object" ? Object.keys(value ?? {}) : [];

/** The keys, at any depth, that would set a limit if they were somewhere else. */
function strayLimits(key: string, value: Json | undefined, path: PropertyKey[]): Fault[] {
  const home =
    isProfileField(key) || isOrSlipOf(key, [profileKey])
      ? `metadata.${profileKey}`
      : isOrSlipOf(key, toolLists) && "the entry of tools whose kind is github-cli-builtin-tools";
  if (home)
    return [{ path, inKey: true, message: `this sets no limit here. It belongs in ${home}.` }];
  if (typeof value !== "object" || value === null) return [];
  return Array.isArray(value)
    ? value.flatMap((item, at) => strayLimits("", item, [...path, at]))
    : Object.entries(value).flatMap(([inner, item]) => strayLimits(inner, item, [...path, inner]));
}

function faultyToolNames(definition: AgentDefinition): Fault[] {
  return listedTools(definition).flatMap(({ name, path }) => {
    const message = bringsTool(definition, name)
      ? path.includes("excluded-tools") && whyNotExcludable(name, definition)
      : toolNameFault(name);
    return message ? { path, message } : [];
  });
}

/** Whoever lists the tools that need no approval expects the others to ask. */
function ignoredApprovalLists({ tools }: AgentDefinition): Fault[] {
  return tools.flatMap((entry, at) =>
    entry.kind === "mcp" &&
    entry.approvalMode === "never" &&
    entry.neverRequireApprovalTools?.length
      ? {
          path: ["tools", at, "approvalMode"],
          message:
            "with never, no tool asks, listed or not. Write specify, or remove neverRequireApprovalTools.",
        }
      : [],
  );
}

/** Why excluding `name` does nothing. An ACP agent applies the list itself, to all of its tools. */
function whyNotExcludable(name: string, { tools, model }: AgentDefinition): string | false {
  return (
    model.provider !== "acp" &&
    tools.some(
      (entry) =>
        entry.kind === "mcp" &&
        entry.runsOn === "worker" &&
        name.startsWith(`${entry.serverName}-`),
    ) &&
    "this list does not reach an MCP server on the worker. Use its entry's allowedTools."
  );
}
