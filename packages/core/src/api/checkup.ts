import { z } from "zod";
import { chatSettingsSchema } from "./api.ts";
import { errorInfoSchema, toErrorInfo } from "../support/error.ts";

/** What a chat depends on: the machine, and then each step of a prompt's way. */
const hops = [
  "node",
  "git",
  "data",
  "agent",
  "store",
  "source",
  "link",
  "hub",
  "worker",
  "runtime",
  "sign-in",
  "model",
] as const;
export type Hop = (typeof hops)[number];

/** What a check saw of one hop. It holds no secret. */
export const findingSchema = z.object({
  hop: z.enum(hops),
  /** `note` does not stop a chat. `todo` does, on a machine that has not been set up. */
  state: z.enum(["ok", "note", "todo", "broken", "unreached"]),
  /** Which one, if there can be several: a worker's name or a hub's address. */
  subject: z.string().optional(),
  seen: z.string(),
  ms: z.number().optional(),
  /** Of the error, if there was one. */
  code: errorInfoSchema.shape.code.optional(),
  reason: errorInfoSchema.shape.reason,
  /** The address that was dialled. */
  url: z.string().optional(),
});
export type Finding = z.infer<typeof findingSchema>;
export const findingsSchema = z.object({ findings: z.array(findingSchema) });

export const chatCheckSchema = chatSettingsSchema
  .pick({ agent: true, variables: true, worker: true })
  .extend({
    /** Whether to send a prompt also to a model that a sign-in pays for. */
    askModel: z.boolean().optional(),
  });
export type ChatCheck = z.infer<typeof chatCheckSchema>;

export function brokenBy(hop: Hop, error: unknown): Finding {
  const { message, ...kind } = toErrorInfo(error);
  return { hop, state: "broken", seen: message, ...kind };
}

/** Times `check`, which says what it saw or throws. */
export async function examine(
  hop: Hop,
  check: () => Promise<string>,
  about?: Pick<Finding, "subject" | "url">,
): Promise<Finding> {
  const start = performance.now();
  return check().then(
    (seen) => ({ hop, state: "ok", ...about, seen, ms: Math.round(performance.now() - start) }),
    (error: unknown) => ({ ...brokenBy(hop, error), ...about }),
  );
}

export function isFault({ state }: Pick<Finding, "state">): boolean {
  return state === "broken" || state === "todo";
}
