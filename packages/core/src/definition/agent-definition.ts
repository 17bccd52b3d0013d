import { z } from "zod";
import { endpointSchema, schemaPointerSchema, toolNameSchema, word } from "./definition-fields.ts";
import { mcpEntrySchema } from "./mcp-entry.ts";
import { builtinProviders, presetFor, providerNameSchema } from "./providers.ts";
import { type Json, jsonSchema } from "../support/json.ts";
import { trustReferenceSchema } from "./trust-profile.ts";

const connectionSchema = z.strictObject({
  kind: word("key", "anonymous")
    .optional()
    .describe("`anonymous` sends no key, not even a preset's."),
  endpoint: endpointSchema.describe(
    "The base URL. The worker calls it, so 127.0.0.1 is the worker's own machine.",
  ),
  credentials: word("worker", "source")
    .optional()
    .describe(
      "Who makes the requests. With `source`, the key never reaches the worker. Default `worker`.",
    ),
  apiKey: z
    .string()
    .optional()
    .describe("The key. Write ${NAME} to take it from a variable on the source."),
  providerType: word("openai", "azure", "anthropic")
    .optional()
    .describe("The API that the endpoint speaks. Default `openai`."),
  wireApi: word("completions", "responses")
    .optional()
    .describe("Which of OpenAI's two APIs to call."),
  wireModel: z
    .string()
    .optional()
    .describe("The name that the endpoint knows the model by, such as an Azure deployment."),
  apiVersion: z.string().optional().describe("Azure's API version."),
  headers: z
    .record(z.string(), z.string())
    .optional()
    .describe("Sent with each request. A value may hold ${NAME}."),
});

export const acpAgentNameSchema = z
  .string()
  .regex(/^\w[\w.-]{0,63}$/, "expected an ACP agent's name, not a command");

const optionsSchema = z.strictObject({
  reasoningEffort: word("low", "medium", "high", "xhigh")
    .optional()
    .describe("How long a reasoning model thinks."),
  maxPromptTokens: z
    .int()
    .positive()
    .optional()
    .describe("With a connection or `copilot-api`: the most tokens that a request may hold."),
  maxOutputTokens: z
    .int()
    .positive()
    .optional()
    .describe("With a connection or `copilot-api`: the most tokens that an answer may hold."),
});

type Options = z.output<typeof optionsSchema> & Record<string, Json | undefined>;
type OptionsInput = z.input<typeof optionsSchema> & Record<string, Json | undefined>;

const modelSchemaWith = (
  provider: z.ZodType<string, string>,
  options: z.ZodType<Options, OptionsInput>,
) =>
  z
    .strictObject({
      id: z.string().trim().min(1).describe("The model's name. `farhand models` lists them."),
      provider: provider
        .default("github-copilot")
        .describe(
          "The back end (`github-copilot`, `acp`, `copilot-api`), or a preset that fills in the connection.",
        ),
      agent: acpAgentNameSchema
        .optional()
        .describe(
          "For `acp`: one of the agents that the owner of the chat's machine has named. Default `copilot`.",
        ),
      connection: connectionSchema
        .partial()
        .optional()
        .describe("Your own endpoint. Left out, the worker's Copilot sign-in is used."),
      options: options.optional().describe("Settings of the model."),
    })
    .refine(({ agent, provider }) => agent === undefined || provider === "acp", {
      path: ["agent"],
      message: "an agent is named only with `provider: acp`",
    })
    .refine(({ connection, provider }) => connection === undefined || provider !== "copilot-api", {
      path: ["connection"],
      message: "`provider: copilot-api` takes no connection: its sign-in decides the endpoint",
    })
    .transform(
      (
        { connection: given, ...model },
        context,
      ): typeof model & { connection?: ModelConnection } => {
        const preset = presetFor(model.provider, given?.endpoint);
        if (!preset && !given) return model;
        const { endpoint, apiKey, ...rest } = { ...preset, ...given };
        if (endpoint !== undefined) {
          const keyed = apiKey !== undefined && rest.kind !== "anonymous";
          return { ...model, connection: { endpoint, ...(keyed && { apiKey }), ...rest } };
        }
        context.addIssue({
          code: "custom",
          path: ["connection", "endpoint"],
          message: "expected the endpoint's URL",
        });
        return z.NEVER;
      },
    )
    .describe("The model, and how it is reached.");

/** The kinds of tool entry that stand for a set of tools on the source. */
export const toolsetKinds = [
  "current-session",
  "agent-session",
  "workspace-entity",
  "workspace-gui",
] as const;
export type ToolsetKind = (typeof toolsetKinds)[number];

const toolEntrySchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.enum(toolsetKinds).describe("A set of tools that run on the source.") }),
  mcpEntrySchema,
  z.strictObject({
    kind: z.literal("function").describe("A tool that the worker's owner has registered."),
    name: toolNameSchema.describe("The name that it is registered under."),
  }),
  z.strictObject({
    kind: z
      .literal("github-cli-builtin-tools")
      .describe("Limits the built-in tools, which are otherwise all on."),
    "available-tools": z
      .array(toolNameSchema)
      .optional()
      .describe("Keeps only these built-in tools."),
    "excluded-tools": z
      .array(toolNameSchema)
      .optional()
      .describe("Removes these tools: built-in ones, and the source's."),
  }),
]);

/** Any agent, also one for a back end that is not Farhand's own, whose options it cannot know. */
export const agentDefinitionSchema = z.strictObject({
  $schema: schemaPointerSchema,
  kind: word("prompt").describe("Always `prompt`."),
  name: z.string().trim().min(1).max(200).describe("The agent's name, as lists of chats show it."),
  displayName: z.string().optional().describe("A name for people to read."),
  description: z.string().optional().describe("What the agent is for."),
  instructions: z.string().optional().describe("Added to the back end's own system prompt."),
  additionalInstructions: z.string().optional().describe("Added after `instructions`."),
  model: modelSchemaWith(providerNameSchema, optionsSchema.catchall(jsonSchema)),
  tools: z
    .array(toolEntrySchema)
    .superRefine((tools, context) => {
      const [, second] = tools.flatMap(({ kind }, at) =>
        kind === "github-cli-builtin-tools" ? at : [],
      );
      if (second === undefined) return;
      const message = "write github-cli-builtin-tools once, with both of its lists";
      context.addIssue({ code: "custom", path: [second, "kind"], message });
    })
    .default([])
    .describe("Tools beside the built-in ones, and limits on those."),
  metadata: z
    .object({
      "trust-profile": trustReferenceSchema
        .optional()
        .describe(
          "Where the chat may run and which calls it may make: a profile, or the name of one.",
        ),
    })
    .catchall(jsonSchema)
    .optional()
    .describe("`trust-profile`, and any data for other programs."),
});

/** An agent for one of Farhand's own back ends. */
export const builtinAgentSchema = agentDefinitionSchema.extend({
  model: modelSchemaWith(word(...builtinProviders), optionsSchema),
});

export type AgentDefinition = z.output<typeof agentDefinitionSchema>;
/** A definition as it is written, before defaults are filled in. */
export type AgentDefinitionInput = z.input<typeof agentDefinitionSchema>;
export type ModelConnection = z.output<typeof connectionSchema>;

/** The entry that limits the back end's own tools, if there is one. */
export function builtinToolsOf({ tools }: AgentDefinition) {
  return tools.find((entry) => entry.kind === "github-cli-builtin-tools");
}
