import { trustPolicySchema } from "@farhand/core/definition";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compileTrust } from "./trust-compile.ts";
import { narrowTrust } from "./trust-fold.ts";
import { checkPlacement, defaultTarget } from "./trust-placement.ts";
import { resolveTrust } from "./trust-resolve.ts";

const allowed = "allowed-mcp-tool-call-schemas";
const restricted = "restricted-mcp-tool-call-schemas";
const hosts = "hosting-workspaces-client-instances";
const bases = "base-trust-profiles";
const runs = { seed: 7341, numRuns: 100 };

// Few enough calls and places that each property is checked on all of them.
const calls = ["a", "b", "c"].flatMap((toolName) => [1, 2].map((input) => ({ toolName, input })));
const workers = [null, "x", "y", "never-named"];

const schema = fc
  .tuple(fc.subarray(["a", "b", "c"], { minLength: 1 }), fc.subarray([1, 2], { minLength: 1 }))
  .map(([names, inputs]) => ({
    properties: { toolName: { enum: names }, input: { enum: inputs } },
  }));
const matches = ({ properties }, { toolName, input }) =>
  properties.toolName.enum.includes(toolName) && properties.input.enum.includes(input);

/** Four profiles, named `0` to `3`, each of which may inherit from those before it. */
const families = fc.tuple(
  ...[0, 1, 2, 3].map((earlier) =>
    fc.record(
      {
        [allowed]: fc.array(schema, { maxLength: 2 }),
        [restricted]: fc.array(schema, { maxLength: 1 }),
        [hosts]: fc.subarray([".", "x", "y", "*"]),
        [bases]: fc.array(
          fc.record({
            profile: fc.nat(Math.max(earlier - 1, 0)).map(String),
            "inheritance-mode": fc.constantFrom("restrictive", "permissive", undefined),
          }),
          { maxLength: earlier },
        ),
      },
      { requiredKeys: [bases] },
    ),
  ),
);

/** Resolves, and then takes the way that a policy takes to a worker. */
async function resolve(family, reference) {
  const policy = await resolveTrust(reference, (name) => family[name]);
  return trustPolicySchema.parse(JSON.parse(JSON.stringify(policy)));
}

function mayRunOn(policy, worker) {
  try {
    checkPlacement(policy, worker);
    return true;
  } catch {
    return false;
  }
}

/** Whether the policy allows each call, and then each place. */
const verdicts = (policy) => [
  ...calls.map((call) => compileTrust(policy)(call) === undefined),
  ...workers.map((worker) => mayRunOn(policy, worker)),
];
const inAll = (...policies) =>
  policies.map(verdicts).reduce((all, next) => all.map((yes, at) => yes && next[at]));

const lineOf = (family, name) => [
  family[name],
  ...family[name][bases].flatMap(({ profile }) => lineOf(family, profile)),
];

/** Inheritance for one call or place, straight from its definition. Undefined: nothing is said. */
function stated(family, name, field, fits) {
  let verdict = family[name][field]?.some(fits);
  for (const base of family[name][bases]) {
    const inherited = stated(family, base.profile, field, fits);
    if (verdict === undefined || inherited === undefined) verdict ??= inherited;
    else if (base["inheritance-mode"] === "permissive") verdict ||= inherited;
    else verdict &&= inherited;
  }
  return verdict;
}

test("a restrictive base never widens: just what both it and the heir allow is left", async () => {
  await fc.assert(
    fc.asyncProperty(families, fc.nat(2).map(String), async (family, profile) => {
      const heir = { ...family[3], [bases]: [...family[3][bases], { profile }] };
      expect(verdicts(await resolve(family, heir))).toEqual(
        inAll(await resolve(family, "3"), await resolve(family, profile)),
      );
    }),
    runs,
  );
});

test("a denial anywhere in the line wins, even over a base that allows everything", async () => {
  await fc.assert(
    fc.asyncProperty(families, async (family) => {
      const heir = {
        [bases]: [{ profile: "3" }, { profile: "all", "inheritance-mode": "permissive" }],
      };
      const check = compileTrust(
        await resolve(Object.assign({ all: { [allowed]: [true] } }, family), heir),
      );
      const denials = lineOf(family, "3").flatMap((profile) => profile[restricted] ?? []);
      expect(calls.filter((call) => check(call))).toEqual(
        calls.filter((call) => denials.some((denial) => matches(denial, call))),
      );
    }),
    runs,
  );
});

test("any mix of modes means what folding the bases in order means", async () => {
  await fc.assert(
    fc.asyncProperty(families, async (family) => {
      const denials = lineOf(family, "3").flatMap((profile) => profile[restricted] ?? []);
      expect(verdicts(await resolve(family, "3"))).toEqual([
        ...calls.map(
          (call) =>
            !denials.some((denial) => matches(denial, call)) &&
            (stated(family, "3", allowed, (rule) => matches(rule, call)) ?? true),
        ),
        ...workers.map(
          (worker) =>
            stated(family, "3", hosts, (place) => ["*", worker ?? "."].includes(place)) ?? true,
        ),
      ]);
    }),
    runs,
  );
});

test("narrowTrust allows just what all of its policies allow, and defaults to such a place", async () => {
  const pick = fc.option(fc.tuple(fc.nat(3), fc.constantFrom(".", "x", "y")), { nil: undefined });
  await fc.assert(
    fc.asyncProperty(
      families,
      fc.array(pick, { minLength: 1, maxLength: 4 }),
      async (family, picks) => {
        const policies = await Promise.all(
          picks.map(
            async (one) =>
              one && { ...(await resolve(family, `${one[0]}`)), defaultTarget: one[1] },
          ),
        );
        const narrowed = narrowTrust(...policies);
        const target = defaultTarget(narrowed);
        expect(verdicts(narrowed)).toEqual(inAll(...policies));
        expect(target === undefined || mayRunOn(narrowed, target)).toBe(true);
      },
    ),
    runs,
  );
});
