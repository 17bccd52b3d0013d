import { FarhandError, type Fault, type TrustPolicy, type TrustProfile } from "@farhand/core";
import {
  builtinCalled,
  type CallSchema,
  describeFault,
  toolNameFault,
} from "@farhand/core/definition";
import { shorten } from "@farhand/core/support";
import { type AddedTool, builtinInputs, inputsWith, type ToolInputs } from "./tool-inputs.ts";
import { compileTrust, type TrustCheck } from "./trust-compile.ts";
import { inputDoubts, inputFaults, inputTestsOf, searchPathFaults } from "./trust-inputs.ts";
import { ineffectiveKeywords, misplacedKeywords } from "./trust-keywords.ts";
import { callPartsOf, type Mention, propertyPartsOf, valuesIn } from "./trust-parts.ts";
import { faultsOfRule } from "./trust-schema.ts";

export const allowed = "allowed-mcp-tool-call-schemas";
export const restricted = "restricted-mcp-tool-call-schemas";

interface Rule {
  schema: CallSchema;
  path: PropertyKey[];
  denies: boolean;
}

/** `base` is the way to the profile, if it is part of something else. */
function rulesOf(profile: TrustProfile, base: PropertyKey[]): Rule[] {
  return ([allowed, restricted] as const).flatMap((list) =>
    (profile[list] ?? []).map((schema, at) => ({
      schema,
      path: [...base, list, at],
      denies: list === restricted,
    })),
  );
}

/** Puts the rule's own path in front of each path within the rule. */
function placed<T extends { path: PropertyKey[] }>(rule: Rule, found: T[]): T[] {
  return found.map((each) => ({ ...each, path: [...rule.path, ...each.path] }));
}

const namePartsOf = (schema: CallSchema) =>
  callPartsOf(schema).flatMap((call) => propertyPartsOf(schema, call, "toolName"));

/** The tools that a profile's own rules name exactly, by `const` or `enum`. */
export function toolNamesIn(profile: TrustProfile, base: PropertyKey[] = []): Mention[] {
  return rulesOf(profile, base).flatMap((rule) =>
    placed(rule, namePartsOf(rule.schema).flatMap(valuesIn)),
  );
}

function nameFaults({ schema }: Rule): Fault[] {
  return namePartsOf(schema).flatMap((part) => {
    const misnamed = valuesIn(part).flatMap(({ name, path }) => {
      const fault = toolNameFault(name);
      return fault
        ? { path, message: `${fault} If the name is right, match it with pattern.` }
        : [];
    });
    if (misnamed.length > 0) return misnamed;
    return misplacedKeywords(part, "string", "toolName", "Use const, enum or pattern.");
  });
}

/** Where rules that compile would not test what they seem to. */
function mistakesIn(rules: Rule[], inputs: ToolInputs): Fault[] {
  const tested = rules.map((rule) => ({ rule, tests: inputTestsOf(rule.schema, inputs) }));
  const testsOf = (denies: boolean) =>
    tested.flatMap(({ rule, tests }) => (rule.denies === denies ? tests : []));
  const [denying, allowing] = [testsOf(true), testsOf(false)];
  const advice = "Test toolName or input, under properties.";
  return tested.flatMap(({ rule, tests }) => {
    const { schema, denies } = rule;
    return placed(rule, [
      ...callPartsOf(schema).flatMap((part) => misplacedKeywords(part, "object", "a call", advice)),
      ...nameFaults(rule),
      ...tests.flatMap(inputFaults),
      ...tests.flatMap((test) => searchPathFaults(test, denies ? denying : allowing, denies)),
      ...ineffectiveKeywords(schema),
    ]);
  });
}

/** What is wrong with a profile's own rules: one that cannot be compiled, or would not test what it seems to. */
export function ruleFaultsOf(profile: TrustProfile, base: PropertyKey[] = []): Fault[] {
  const rules = rulesOf(profile, base).map((rule) => ({
    ...rule,
    faults: placed(rule, faultsOfRule(rule.schema)),
  }));
  const usable = rules.filter(({ faults }) => faults.length === 0);
  return [...rules.flatMap(({ faults }) => faults), ...mistakesIn(usable, builtinInputs)];
}

/** For a profile with no fault: the fields in its rules that only a user's own tool can have. */
export function ruleDoubtsOf(profile: TrustProfile, base: PropertyKey[] = []): Fault[] {
  return rulesOf(profile, base).flatMap((rule) =>
    placed(rule, inputTestsOf(rule.schema, builtinInputs).flatMap(inputDoubts)),
  );
}

/** The denials of a name such as `shell`, which none of `inputs` has. */
function deniedOtherNames(rules: Rule[], inputs: ToolInputs): Fault[] {
  const faultsOf = ({ name, path }: Mention) => {
    const hint = typeof name === "string" && !inputs.has(name) && builtinCalled(name);
    const advice = "If the name is right, match it with pattern.";
    return hint ? { path, message: `no tool here has this name.${hint} ${advice}` } : [];
  };
  return rules
    .filter(({ denies }) => denies)
    .flatMap((rule) => placed(rule, namePartsOf(rule.schema).flatMap(valuesIn).flatMap(faultsOf)));
}

/** Throws `invalid_input` for the first fault that `find` sees in the policy's rules. */
function refuseRules(policy: TrustPolicy | undefined, find: (rules: Rule[]) => Fault[]): void {
  const profile = {
    [allowed]: policy?.allow?.flatMap((rule) => ("schema" in rule ? [rule.schema] : [])),
    [restricted]: policy?.deny,
  };
  const [fault] = find(rulesOf(profile, []));
  if (!fault) return;
  // A policy has merged its profiles' lists, so a rule's position in it would mislead.
  const [list, at, ...path] = fault.path;
  const rule = JSON.stringify(profile[list as keyof typeof profile]?.[Number(at)]);
  throw new FarhandError(
    "invalid_input",
    `A rule of the trust profile is not valid. ${describeFault({ ...fault, path })} The rule is ${shorten(rule, 300)}`,
  );
}

/**
 * Throws `invalid_input` for a mistake that shows only beside the `tools` that a user has added, such
 * as one of their fields, misspelt. It also finds those in a policy that a child chat inherited from a
 * release which did not look for them.
 */
export function checkPolicy(policy: TrustPolicy | undefined, tools: readonly AddedTool[]): void {
  const inputs = inputsWith(tools);
  refuseRules(policy, (rules) => [
    ...mistakesIn(rules, inputs),
    ...deniedOtherNames(rules, inputs),
  ]);
}

/**
 * `compileTrust`, for a chat whose `tools` have all given their schemas. Throws `invalid_input` for a
 * rule about a field that its tool does not have, since such a rule would let calls through.
 */
export function compileTrustFor(
  policy: TrustPolicy | undefined,
  tools: readonly AddedTool[],
): TrustCheck {
  const check = compileTrust(policy);
  refuseRules(policy, (rules) => mistakesIn(rules, inputsWith(tools)));
  return check;
}
