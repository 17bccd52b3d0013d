import { FarhandError, type TrustPolicy } from "@farhand/core";
import { describePlace } from "@farhand/core/chat";

const source = ".";

/** Whether a list of places, as a profile or a policy writes it, covers `target`. */
export function covers(places: readonly string[] | undefined, target: string): boolean {
  return !places || places.includes("*") || places.includes(target);
}

/** A worker that is named "." does not pass for the source. */
function placesFor(policy: TrustPolicy | undefined, worker: string | null): string[] | undefined {
  return policy?.places?.filter((place) => worker !== source || place !== source);
}

/** Null is the source. */
export function mayRunOn(policy: TrustPolicy | undefined, worker: string | null): boolean {
  return covers(placesFor(policy, worker), worker ?? source);
}

/** Throws `forbidden` unless a chat under `policy` may run on `worker`. */
export function checkPlacement(policy: TrustPolicy | undefined, worker: string | null): void {
  if (mayRunOn(policy, worker)) return;
  const places = placesFor(policy, worker) ?? [];
  const remedy = places.length
    ? `It allows ${places.map((place) => describePlace(place === source ? null : place)).join(", ")}.`
    : "It allows no place at all; check hosting-workspaces-client-instances in it and its bases.";
  throw new FarhandError(
    "forbidden",
    `The chat's trust profile does not let it run on ${describePlace(worker)}. ${remedy}`,
    { reason: "misplaced" },
  );
}

/** A worker's name, null for the source, or undefined if the policy names no default. */
export function defaultTarget(policy: TrustPolicy | undefined): string | null | undefined {
  return policy?.defaultTarget === source ? null : policy?.defaultTarget;
}
