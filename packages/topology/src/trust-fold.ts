import type { TrustPolicy } from "@farhand/core";
import { covers } from "./trust-placement.ts";
import { type Join, joinRules } from "./trust-rules.ts";

function joinPlaces(join: Join, first: string[], second: string[]): string[] {
  const named = [...new Set([...first, ...second])];
  if (join === "anyOf") return named;
  return named.filter((place) => covers(first, place) && covers(second, place));
}

/** A list that is left out says nothing, so the other one stands. */
function joinStated<T>(first: T | undefined, second: T | undefined, join: (a: T, b: T) => T) {
  return first && second ? join(first, second) : (first ?? second);
}

/**
 * Joins policies in order: `allOf` intersects what they allow and `anyOf` unites it. Denials add
 * up either way. The default target is the first one named that the result still allows.
 */
export function foldPolicies(steps: readonly (readonly [Join, TrustPolicy])[]): TrustPolicy {
  let places: TrustPolicy["places"];
  let allow: TrustPolicy["allow"];
  for (const [join, policy] of steps) {
    places = joinStated(places, policy.places, (a, b) => joinPlaces(join, a, b));
    allow = joinStated(allow, policy.allow, (a, b) => joinRules(join, a, b));
  }
  const denials = steps.flatMap(([, { deny = [] }]) => deny);
  const deny = [...new Map(denials.map((schema) => [JSON.stringify(schema), schema])).values()];
  const defaultTarget = steps
    .map(([, policy]) => policy.defaultTarget)
    .find((target) => target !== undefined && covers(places, target));
  return {
    ...(places && { places }),
    ...(defaultTarget !== undefined && { defaultTarget }),
    ...(allow && { allow }),
    ...(deny.length > 0 && { deny }),
  };
}

/**
 * The policy that allows a call or a place only if each of `policies` does. Undefined stands for
 * no limits. The default target is the first one named that all of them allow.
 */
export function narrowTrust(...policies: (TrustPolicy | undefined)[]): TrustPolicy | undefined {
  const steps = policies.flatMap((policy) => (policy ? [["allOf", policy] as const] : []));
  return steps.length > 0 ? foldPolicies(steps) : undefined;
}
