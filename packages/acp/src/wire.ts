import type { Json } from "@farhand/core";
import { jsonSchema } from "@farhand/core/support";
import { z } from "zod";

/**
 * What Farhand reads of an agent's messages. The SDK's own schemas drop `models`, `usage` and
 * kinds of update that are newer than it is. As there, a field that is malformed counts as absent.
 */

const maybe = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);
const text = maybe(z.string());
const flag = maybe(z.boolean());
const count = maybe(z.int().nonnegative());

export const initializedSchema = z.object({
  protocolVersion: z.number(),
  agentCapabilities: maybe(
    z.object({
      loadSession: flag,
      promptCapabilities: maybe(z.object({ image: flag })),
      mcpCapabilities: maybe(z.object({ http: flag })),
      sessionCapabilities: maybe(z.object({ close: maybe(z.object({})) })),
    }),
  ),
});
export type AgentAbilities = NonNullable<z.infer<typeof initializedSchema>["agentCapabilities"]>;

const meta = maybe(z.object({ copilotEnablement: text }));
const choiceSchema = z.object({ value: z.string(), name: text, _meta: meta });

export const sessionSchema = z.object({
  sessionId: maybe(z.string().min(1)),
  models: maybe(
    z.object({
      availableModels: z.array(z.object({ modelId: z.string(), name: text, _meta: meta })),
    }),
  ),
  configOptions: maybe(
    z.array(
      z.object({
        id: z.string(),
        category: text,
        currentValue: z.unknown().optional(),
        options: maybe(
          z.array(z.union([choiceSchema, z.object({ options: z.array(choiceSchema) })])),
        ),
      }),
    ),
  ),
});
export type SessionState = z.infer<typeof sessionSchema>;

export const stopSchema = z.object({
  stopReason: z.string(),
  usage: maybe(
    z.object({
      inputTokens: count,
      outputTokens: count,
      cachedReadTokens: count,
      cachedWriteTokens: count,
      thoughtTokens: count,
    }),
  ),
});

export const updateSchema = z.object({
  sessionId: z.string(),
  update: z.looseObject({ sessionUpdate: z.string() }),
});
export type Update = z.infer<typeof updateSchema>["update"];

const textBlockSchema = z.object({ type: z.literal("text"), text: z.string() });
export const chunkSchema = z.object({ content: textBlockSchema, messageId: text });

export const toolCallSchema = z.object({
  toolCallId: z.string(),
  name: text,
  title: text,
  kind: text,
  status: text,
  rawInput: maybe<Json>(jsonSchema),
  rawOutput: maybe<Json>(jsonSchema),
  _meta: maybe(
    z.object({
      terminal_exit: maybe<Json>(jsonSchema),
      "github.com/copilot": maybe(z.object({ agentId: text })),
    }),
  ),
  locations: maybe(z.array(z.object({ path: z.string() }))),
  content: maybe(
    z.array(
      z.object({ content: maybe(textBlockSchema), path: text, oldText: text, newText: text }),
    ),
  ),
});
export type ToolCallFields = z.infer<typeof toolCallSchema>;

/** ACP has no word for an answer that was cut, so Copilot is asked for its own events that tell. */
export const copilotEvents = {
  capabilities: {
    _meta: { "github.com/copilot": { events: ["assistant.usage", "model.response"] } },
  },
  method: "github.com/copilot/sessionEvent",
  schema: z.object({
    sessionId: z.string(),
    type: z.enum(["assistant.usage", "model.response"]),
    agentId: text,
    data: z.object({
      finishReason: text,
      interactionType: text,
      response: maybe(z.object({ refusal: text })),
    }),
  }),
};

export const permissionSchema = z.object({
  sessionId: z.string(),
  toolCall: toolCallSchema,
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
});

export const planSchema = z.object({
  entries: z.array(z.object({ content: z.string(), status: z.string() })),
});

export const noticeSchema = z.object({
  severity: z.enum(["info", "warning", "error"]).catch("info"),
  title: z.string(),
  description: text,
});

/** What Copilot posts to a hook. With no `toolName`, a prompt is about to be sent. */
export const hookSchema = z.object({
  sessionId: z.string(),
  agentId: text,
  parentAgentId: text,
  toolName: text,
  toolArgs: jsonSchema.optional(),
});
export type HookCall = z.infer<typeof hookSchema>;
