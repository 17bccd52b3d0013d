import { FarhandError } from "@farhand/core";
import type { CallSchema, TrustRule } from "@farhand/core/definition";

/** Builds a policy's `allow` list, in which equal rules are written once. */
class RuleList {
  readonly #rules: TrustRule[] = [];
  readonly #positions = new Map<string, number>();

  add(rule: TrustRule): number {
    const key = JSON.stringify(rule);
    const position = this.#positions.get(key) ?? this.#rules.push(rule) - 1;
    this.#positions.set(key, position);
    return position;
  }

  /** Adds another list, and returns the position of its last rule. */
  include(rules: readonly TrustRule[]): number {
    const moved: number[] = [];
    const move = (position: number) => moved[position] ?? brokenRules();
    for (const rule of rules) {
      if ("schema" in rule) moved.push(this.add(rule));
      else if ("anyOf" in rule) moved.push(this.add({ anyOf: rule.anyOf.map(move) }));
      else moved.push(this.add({ allOf: rule.allOf.map(move) }));
    }
    return move(rules.length - 1);
  }

  /** The list that ends in the rule at `position`. No rule depends on a later one. */
  endingAt(position: number): TrustRule[] {
    return this.#rules.slice(0, position + 1);
  }

  partsOf(position: number, join: Join): number[] {
    const rule = this.#rules[position];
    if (rule && join === "anyOf" && "anyOf" in rule) return rule.anyOf;
    if (rule && join === "allOf" && "allOf" in rule) return rule.allOf;
    return [position];
  }
}

export type Join = "anyOf" | "allOf";

function brokenRules(): never {
  const message = "The trust policy refers to a rule that it lacks. Make it with resolveTrust.";
  throw new FarhandError("invalid_input", message);
}

/** Rules that pass a call which matches one of `schemas`. */
export function rulesFor(schemas: readonly CallSchema[]): TrustRule[] {
  const list = new RuleList();
  return list.endingAt(list.add({ anyOf: schemas.map((schema) => list.add({ schema })) }));
}

/** Rules that pass what either list passes, or both. They are no longer than the two, plus one. */
export function joinRules(
  join: Join,
  first: readonly TrustRule[],
  second: readonly TrustRule[],
): TrustRule[] {
  const list = new RuleList();
  const ends = [list.include(first), list.include(second)];
  // Flattened, so that joining the same rules again, as each child chat does, adds nothing.
  const parts = [...new Set(ends.flatMap((end) => list.partsOf(end, join)))];
  if (parts.length === 1) return list.endingAt(parts[0] ?? brokenRules());
  return list.endingAt(list.add(join === "anyOf" ? { anyOf: parts } : { allOf: parts }));
}

/** Whether the last rule passes. Each rule is tested once. */
export function passes(
  rules: readonly TrustRule[],
  matches: (schema: CallSchema) => boolean,
): boolean {
  const results: boolean[] = [];
  const passed = (position: number) => results[position] === true;
  for (const rule of rules) {
    if ("schema" in rule) results.push(matches(rule.schema));
    else results.push("anyOf" in rule ? rule.anyOf.some(passed) : rule.allOf.every(passed));
  }
  return passed(rules.length - 1);
}
