import { z } from "zod";
import type { AgentDefinition } from "../definition/agent-definition.ts";
import { toolNameSchema } from "../definition/definition-fields.ts";
import type { ToolResult } from "./chat-event.ts";
import type { ApprovalMode } from "./prompt.ts";
import { FarhandError, messageOf, parseOrThrow } from "../support/error.ts";
import { type Json, schemaDocumentSchema } from "../support/json.ts";
import { jsonSchemaOf } from "./json-schema-of.ts";
import { limits } from "../support/limits.ts";
import { checkToolOptions } from "./tool-options.ts";

/** What the model is told of a tool. */
export const toolSpecSchema = z.object({
  name: toolNameSchema,
  description: z.string(),
  /** A JSON Schema for the tool's input. */
  inputSchema: schemaDocumentSchema,
  /** A call that succeeds ends the turn. */
  terminal: z.boolean().optional(),
});
export type ToolSpec = z.infer<typeof toolSpecSchema>;

export interface ToolContext {
  chatId: string;
  turnId: string;
  callId: string;
  /** Aborts when the turn ends or the chat closes before the tool has returned. */
  signal: AbortSignal;
}

/** What a tool that runs on the source knows of its chat. */
export interface SourceToolContext extends ToolContext {
  /** As it is stored, with no secret in it. */
  definition: AgentDefinition;
  /** Null when the whole chat runs on the source. */
  worker: string | null;
  cwd: string | null;
  sessionId: string | null;
  /** What becomes of calls that need approval in this turn. */
  approve: ApprovalMode;
}

export interface Tool<Context extends ToolContext = SourceToolContext> extends ToolSpec {
  needsApproval: boolean;
  /**
   * Why `call` would refuse this input, so that nobody is asked to approve a call
   * that cannot run. Undefined if the input is fine, or if only `call` can tell. Never throws.
   */
  faultIn?: (input: Json) => string | undefined;
  /** Never throws: bad input and a handler's error come back as a `failed` result. */
  call: (input: Json, context: Context) => Promise<ToolResult>;
}

/** A tool that runs beside the back end. */
export type FunctionTool = Tool<ToolContext>;

export interface ToolOptions<Input, Context> {
  name: string;
  description: string;
  /** Leave it out for a tool that takes nothing. */
  input?: z.ZodType<Input>;
  /** Whether each call goes through the turn's approvals. Default false. */
  needsApproval?: boolean;
  /** Whether a call that succeeds ends the turn. Default false. */
  terminal?: boolean;
  /** A string reaches the model as it is, any other value as JSON, and an error as its message. */
  handler: (input: Input, context: Context) => unknown;
}

/** Return one from a handler to choose the call's status, or to show the model images. */
export class ToolOutcome {
  readonly result: ToolResult;

  constructor(result: ToolResult) {
    this.result = result;
  }
}

/** Bounds what goes back to the model. */
export function limitResult(name: string, result: ToolResult): ToolResult {
  const length = (result.images ?? []).reduce(
    (sum, { data }) => sum + data.length,
    result.output.length,
  );
  if (length <= limits.toolResultLength) return result;
  return { status: "failed", output: `${name} ran, but its result is over 8 MiB and was dropped.` };
}

/** Makes a tool. It runs where it is registered: with a source or a chat, or with a worker. */
export function defineTool<Input = unknown, Context extends ToolContext = SourceToolContext>(
  options: ToolOptions<Input, Context>,
): Tool<Context> {
  checkToolOptions(options);
  const { name, description, handler, terminal, needsApproval = false } = options;
  const schema: z.ZodType = options.input ?? z.object({});
  const inputSchema = jsonSchemaOf(schema, `The input of tool ${name}`);
  if (inputSchema.type !== "object") {
    throw new FarhandError("invalid_input", `The input of tool ${name} must be a z.object().`);
  }
  return {
    ...parseOrThrow(
      toolSpecSchema,
      { name, description, inputSchema, terminal },
      `The tool ${name}`,
    ),
    needsApproval,
    faultIn: (input) => faultIn(schema, input ?? {}),
    async call(input, context) {
      try {
        const parsed = await schema.safeParseAsync(input ?? {});
        if (!parsed.success) throw new Error(invalidInput(parsed.error));
        const value = await handler(parsed.data as Input, context);
        if (value instanceof ToolOutcome) return limitResult(name, value.result);
        const output = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
        return limitResult(name, { status: "succeeded", output });
      } catch (error) {
        return { status: "failed", output: messageOf(error).slice(0, limits.toolResultLength) };
      }
    },
  };
}

const invalidInput = (error: z.ZodError) => `Invalid input:\n${z.prettifyError(error)}`;

function faultIn(schema: z.ZodType, input: Json): string | undefined {
  try {
    // `safeParse` drops the promise of an asynchronous check, whose rejection would end the process.
    const outcome = schema._zod.run({ value: input, issues: [] }, { async: true });
    if (outcome instanceof Promise) return void outcome.catch(() => {});
    const error = outcome.issues.length > 0 ? schema.safeParse(input).error : undefined;
    return error && invalidInput(error);
  } catch (error) {
    return messageOf(error).slice(0, limits.toolResultLength);
  }
}
