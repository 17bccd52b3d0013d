import { type Context, createContext, Script } from "node:vm";
import { messageOf, type TrustPolicy } from "@farhand/core";
import { type CallSchema, trustPolicySchema } from "@farhand/core/definition";
import { parseOrThrow, RecentMap } from "@farhand/core/support";
import { passes } from "./trust-rules.ts";
import { compileCallSchema, type TrustedCall } from "./trust-schema.ts";

/** The reason to deny a call, worded for the model, or undefined to allow it. Never throws. */
export type TrustCheck = (call: TrustedCall) => string | undefined;

const checkTimeoutMs = 1000;

/** By the policy's JSON. */
const cache = new RecentMap<string, TrustCheck>(64);
let timer: { script: Script; context: Context } | undefined;

/**
 * The model chooses the text that a profile's patterns run over, and a pattern that backtracks
 * would stall every chat in the process. Only a script's timeout can interrupt a pattern.
 */
export function withinTimeout<T>(work: () => T): T {
  timer ??= { script: new Script("work()"), context: createContext() };
  timer.context.work = work;
  try {
    return timer.script.runInContext(timer.context, { timeout: checkTimeoutMs }) as T;
  } finally {
    timer.context.work = undefined;
  }
}

function build({ allow, deny = [] }: TrustPolicy): TrustCheck {
  const allowing = allow?.flatMap((rule) => ("schema" in rule ? [rule.schema] : [])) ?? [];
  const compile = (schema: CallSchema) => compileCallSchema(schema, "A rule of the trust policy");
  const matchers = new Map([...allowing, ...deny].map((schema) => [schema, compile(schema)]));

  function faultOf(call: TrustedCall): string | undefined {
    const matches = (schema: CallSchema) => matchers.get(schema)?.(call) === true;
    const denial = deny.find(matches);
    if (denial !== undefined) {
      const description = typeof denial === "object" ? denial.description : undefined;
      return `a rule forbids it${typeof description === "string" ? ` (${description})` : ""}`;
    }
    return !allow || passes(allow, matches) ? undefined : "it is not among the allowed calls";
  }

  return ({ toolName, input }) => {
    let fault: string | undefined;
    try {
      // With no `input` at all, every rule about the input would pass unchecked.
      fault = withinTimeout(() => faultOf({ toolName, input: input ?? null }));
    } catch (error) {
      fault = `it could not be checked (${messageOf(error)})`;
    }
    if (fault === undefined) return undefined;
    return `The trust profile denies this call to ${toolName}: ${fault}. It did not run. Do not try to get the same effect another way; if you need it, tell the user.`;
  };
}

/**
 * Compiles a policy's rules about calls. Throws `invalid_input` for a policy that is not valid,
 * which `resolveTrust` never returns. A call that cannot be checked is denied.
 */
export function compileTrust(policy: TrustPolicy | undefined): TrustCheck {
  if (policy === undefined) return () => undefined;
  const key = JSON.stringify(policy);
  // Built from a copy, so that a caller who changes its policy cannot change a shared check.
  const check =
    cache.get(key) ?? build(parseOrThrow(trustPolicySchema, JSON.parse(key), "The trust policy"));
  cache.set(key, check);
  return check;
}
