import { z } from "zod";
import { schemaPointerSchema } from "./definition-fields.ts";
import { jsonSchema } from "../support/json.ts";

/** A name may become a file's name, so it cannot hold a path. */
const profileNameSchema = z
  .string()
  .regex(/^\w[\w.-]{0,63}$/, "expected a name of 1 to 64 letters, digits, '_', '.' or '-'");

/** A worker's name, or `.` for the source. */
const targetSchema = z.string().min(1).max(200);

/** A JSON Schema over `{toolName, input}`. Its keywords are checked when the profile is resolved. */
const callSchemaSchema = z.union([z.boolean(), z.record(z.string(), jsonSchema)], {
  error: "expected a JSON Schema",
});
export type CallSchema = z.infer<typeof callSchemaSchema>;

const profileFields = {
  $schema: schemaPointerSchema,
  description: z.string().optional().describe("What the profile is for."),
  "hosting-workspaces-client-instances": z
    .array(targetSchema)
    .optional()
    .describe(
      "Where a chat may run: workers' names, `.` for the source, `*` for anywhere. Left out: anywhere.",
    ),
  "default-execution-target": targetSchema
    .regex(/^(?!\*$)/, "expected one worker's name, or '.' for the source")
    .optional()
    .describe("Where a chat runs when its creator does not say."),
  "allowed-mcp-tool-call-schemas": z
    .array(callSchemaSchema)
    .optional()
    .describe(
      "JSON Schemas over {toolName, input}. A call to any kind of tool must match one. Left out: every call is allowed.",
    ),
  "restricted-mcp-tool-call-schemas": z
    .array(callSchemaSchema)
    .optional()
    .describe(
      "JSON Schemas over {toolName, input}. A call that matches one is denied, whatever allows it.",
    ),
  "base-trust-profiles": z
    .array(
      z.strictObject({
        profile: profileNameSchema.describe("The name of another profile."),
        "inheritance-mode": z
          .enum(["restrictive", "permissive"])
          .optional()
          .describe(
            "`restrictive`, the default, intersects what is allowed. `permissive` unites it.",
          ),
      }),
    )
    .optional()
    .describe("Profiles that are folded into this one's own lists, in order."),
};

function refuseConfinement(fields: string[]): string | undefined {
  const confining = fields.filter((field) => /mount|network|proxy|sandbox|container/i.test(field));
  if (confining.length === 0) return undefined;
  return `Farhand cannot enforce ${confining.join(" or ")}, so it refuses the profile. Remove that, and confine the worker with its own user, container or machine`;
}

/**
 * A trust profile as it is written. A list that is left out says nothing: it sets no limit, and
 * takes no part in inheritance. An empty list of places or of allowed calls allows none.
 */
export const trustProfileSchema = z.strictObject(profileFields, {
  error: (issue) =>
    issue.code === "unrecognized_keys" ? refuseConfinement(issue.keys) : undefined,
});
export type TrustProfile = z.infer<typeof trustProfileSchema>;

/** What `metadata["trust-profile"]` holds: a profile's name, or a profile. */
export const trustReferenceSchema = z.union([profileNameSchema, trustProfileSchema], {
  error: "expected a trust profile, or the name of one",
});
export type TrustReference = z.infer<typeof trustReferenceSchema>;

const ruleNumbersSchema = z.array(z.int().nonnegative());

/** A test of a call: against a schema, or against rules that stand earlier in the same list. */
const trustRuleSchema = z.union([
  z.strictObject({ schema: callSchemaSchema }),
  z.strictObject({ anyOf: ruleNumbersSchema }),
  z.strictObject({ allOf: ruleNumbersSchema }),
]);
export type TrustRule = z.infer<typeof trustRuleSchema>;

/**
 * A profile with its bases folded in: plain JSON that names no other profile. It is strict, so a
 * release refuses a policy with a limit that it does not know, rather than ignore the limit.
 */
export const trustPolicySchema = z.strictObject({
  /** Workers' names, `.` for the source, `*` for anywhere. Left out: anywhere. */
  places: z.array(targetSchema).optional(),
  defaultTarget: targetSchema.optional(),
  /**
   * A call must pass the last rule. Left out: every call does. Rules refer to each other by
   * position, so that a base which is inherited along many paths is written and tested once.
   */
  allow: z
    .array(trustRuleSchema)
    .min(1)
    .refine(
      (rules) =>
        rules.every(
          (rule, at) =>
            "schema" in rule || ("anyOf" in rule ? rule.anyOf : rule.allOf).every((n) => n < at),
        ),
      "expected each rule to refer only to earlier ones",
    )
    .optional(),
  deny: z.array(callSchemaSchema).optional(),
});
export type TrustPolicy = z.infer<typeof trustPolicySchema>;
