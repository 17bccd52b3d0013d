import { FarhandError, type TrustPolicy } from "@farhand/core";

const source = ".";

/** Whether a list of places, as a profile or a policy writes it, covers `target`. */
export function covers(places: readonly string[] | undefined, target: string): boolean {
  return !places || places.includes("*") || places.includes(target);
}

function describe(target: string): string {
  return target === source ? "the source" : `worker ${target}`;
}

/** Throws `forbidden` unless a chat under `policy` may run on `worker`. Null is the source. */
export function checkPlacement(policy: TrustPolicy | undefined, worker: string | null): void {
  // A worker that is named "." does not pass for the source.
  const places = policy?.places?.filter((place) => worker !== source || place !== source);
  if (!places || covers(places, worker ?? source)) return;
  const remedy = places.length
    ? `It allows ${places.map(describe).join(", ")}.`
    : "It allows no place at all; check hosting-workspaces-client-instances in it and its bases.";
  const where = worker === null ? "the source" : `worker ${worker}`;
  throw new FarhandError(
    "forbidden",
    `The chat's trust profile does not let it run on ${where}. ${remedy}`,
  );
}

/** A worker's name, null for the source, or undefined if the policy names no default. */
export function defaultTarget(policy: TrustPolicy | undefined): string | null | undefined {
  return policy?.defaultTarget === source ? null : policy?.defaultTarget;
}
