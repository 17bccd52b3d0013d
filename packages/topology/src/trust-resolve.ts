import { FarhandError, limits, type TrustPolicy, type TrustProfile } from "@farhand/core";
import {
  parseWritten,
  refuseFaults,
  trustProfileSchema,
  type TrustReference,
  trustReferenceSchema,
} from "@farhand/core/definition";
import { allowed, restricted, ruleFaultsOf } from "./trust-faults.ts";
import { foldPolicies } from "./trust-fold.ts";
import { covers } from "./trust-placement.ts";
import { type Join, rulesFor } from "./trust-rules.ts";

export type TrustLookup = (
  name: string,
) => TrustProfile | undefined | Promise<TrustProfile | undefined>;

const maxProfiles = 200;

/** What a profile says by itself, without its bases. */
function ownPolicyOf(profile: TrustProfile, what: string): TrustPolicy {
  refuseFaults(what, ruleFaultsOf(profile));
  return {
    places: profile["hosting-workspaces-client-instances"],
    defaultTarget: profile["default-execution-target"],
    allow: profile[allowed] && rulesFor(profile[allowed]),
    deny: profile[restricted],
  };
}

/**
 * Turns a profile, or its name, into a policy: the profile's own lists first, then each base in
 * order. Every fault in a profile is thrown here, so that none waits for the first tool call.
 * `lookup` is asked for each name once.
 */
export async function resolveTrust(
  reference: TrustReference,
  lookup: TrustLookup,
): Promise<TrustPolicy> {
  const resolved = new Map<string, TrustPolicy>();

  async function resolveName(name: string, chain: string[]): Promise<TrustPolicy> {
    const known = resolved.get(name);
    if (known) return known;
    if (chain.includes(name)) {
      const cycle = [...chain.slice(chain.indexOf(name)), name].join(" -> ");
      const message = `Trust profiles inherit in a cycle: ${cycle}. Remove one of these bases.`;
      throw new FarhandError("invalid_input", message);
    }
    if (resolved.size + chain.length >= maxProfiles) {
      const message = `A trust profile draws on more than ${maxProfiles} profiles. Merge some.`;
      throw new FarhandError("limit_exceeded", message);
    }
    const found = await lookup(name);
    if (found === undefined) {
      const role = chain.length > 0 ? `, which ${chain.at(-1)} has as a base` : "";
      const message = `There is no trust profile named ${name}${role}. Add it, or correct the name.`;
      throw new FarhandError("not_found", message);
    }
    const what = `Trust profile ${name}`;
    const profile = parseWritten(trustProfileSchema, found, what);
    const policy = await resolveProfile(profile, what, [...chain, name]);
    resolved.set(name, policy);
    return policy;
  }

  async function resolveProfile(profile: TrustProfile, what: string, chain: string[]) {
    const own = ownPolicyOf(profile, what);
    const steps: [Join, TrustPolicy][] = [["allOf", own]];
    for (const base of profile["base-trust-profiles"] ?? []) {
      const join = base["inheritance-mode"] === "permissive" ? "anyOf" : "allOf";
      steps.push([join, await resolveName(base.profile, chain)]);
    }
    const policy = foldPolicies(steps);
    if (own.defaultTarget !== undefined && !covers(policy.places, own.defaultTarget)) {
      const message = `${what} has ${own.defaultTarget} as its default-execution-target, but does not let a chat run there. Check hosting-workspaces-client-instances in it and its bases.`;
      throw new FarhandError("invalid_input", message);
    }
    if (JSON.stringify(policy).length > limits.definitionLength) {
      const message = `${what} is over 1 MiB with its bases. Shorten its schemas.`;
      throw new FarhandError("limit_exceeded", message);
    }
    return policy;
  }

  const what = "The trust profile";
  const parsed = parseWritten(trustReferenceSchema, reference, what);
  return typeof parsed === "string" ? resolveName(parsed, []) : resolveProfile(parsed, what, []);
}
