import { z } from "zod";
import { FarhandError, parseOrThrow } from "./error.ts";
import { jsonSchema } from "./json.ts";
import { limits } from "./limits.ts";

/** One of a few words, in any letter case. */
const word = <const T extends readonly [string, ...string[]]>(...words: T) =>
  z.string().trim().toLowerCase().pipe(z.enum(words));

export const toolNameSchema = z
  .string()
  .regex(/^[\w-]{1,64}$/, "expected 1 to 64 letters, digits, '_' or '-'");

const connectionSchema = z.strictObject({
  endpoint: z
    .string()
    .trim()
    .refine(
      (text) => text.startsWith("${") || /^https?:\/\/./i.test(text),
      "expected a URL that starts with http:// or https://",
    )
    .refine(
      (text) => !/^https?:\/\/[^/?#]*@|[?&][\w-]*(key|token|secret|sig|code)=(?!\$\{)/i.test(text),
      "a secret in the URL would be stored with the chat; use apiKey, headers or ${NAME}",
    ),
  apiKey: z.string().optional(),
  /** The API that the endpoint speaks. Default `openai`. */
  providerType: word("openai", "azure", "anthropic").optional(),
  wireApi: word("completions", "responses").optional(),
  /** The name that the endpoint knows the model by, such as an Azure deployment. */
  wireModel: z.string().optional(),
  /** For Azure. */
  apiVersion: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
});

const modelSchema = z.strictObject({
  id: z.string().trim().min(1),
  provider: word("github-copilot").default("github-copilot"),
  /** Left out, the worker's own Copilot sign-in is used. */
  connection: connectionSchema.optional(),
  options: z
    .strictObject({
      reasoningEffort: word("low", "medium", "high", "xhigh").optional(),
      maxPromptTokens: z.int().positive().optional(),
      maxOutputTokens: z.int().positive().optional(),
    })
    .optional(),
});

const toolEntrySchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("current-session") }),
  z.strictObject({ kind: z.literal("function"), name: toolNameSchema }),
  z.strictObject({
    kind: z.literal("github-cli-builtin-tools"),
    "available-tools": z.array(toolNameSchema).optional(),
    "excluded-tools": z.array(toolNameSchema).optional(),
  }),
]);

export const agentDefinitionSchema = z.strictObject({
  kind: word("prompt"),
  name: z.string().trim().min(1).max(200),
  displayName: z.string().optional(),
  description: z.string().optional(),
  /** Added to the back end's own system prompt. */
  instructions: z.string().optional(),
  additionalInstructions: z.string().optional(),
  model: modelSchema,
  tools: z
    .array(toolEntrySchema)
    .refine(
      (tools) => tools.filter(({ kind }) => kind === "github-cli-builtin-tools").length < 2,
      "write github-cli-builtin-tools once, with both of its lists",
    )
    .default([]),
  metadata: z
    .record(z.string(), jsonSchema)
    .refine((metadata) => !("trust-profile" in metadata), {
      path: ["trust-profile"],
      error: "this release cannot enforce a trust profile; use approvals and excluded-tools",
    })
    .optional(),
});

export type AgentDefinition = z.output<typeof agentDefinitionSchema>;
/** A definition as it is written, before defaults are filled in. */
export type AgentDefinitionInput = z.input<typeof agentDefinitionSchema>;
export type ToolEntry = AgentDefinition["tools"][number];
export type ModelConnection = z.output<typeof connectionSchema>;

export function parseAgentDefinition(value: unknown, what = "The agent"): AgentDefinition {
  const definition = parseOrThrow(agentDefinitionSchema, value, what);
  if (JSON.stringify(definition).length > limits.definitionLength) {
    throw new FarhandError("limit_exceeded", `${what} is over 1 MiB. Shorten its instructions.`);
  }
  return definition;
}
