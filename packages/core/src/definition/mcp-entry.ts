import { z } from "zod";
import { endpointSchema, word } from "./definition-fields.ts";

const strings = z.record(z.string(), z.string());
const names = z.array(z.string().min(1));

/** A server to start, or one to call. */
const mcpConnectionSchema = z
  .strictObject({
    command: z.string().min(1).optional().describe("The program to start. No shell reads it."),
    args: z.array(z.string()).optional().describe("The command's arguments."),
    env: strings.optional().describe("Variables for the command. A value may hold ${NAME}."),
    endpoint: endpointSchema
      .optional()
      .describe("The URL of a server that speaks streamable HTTP."),
    apiKey: z.string().optional().describe("Sent to the endpoint as a bearer token."),
    headers: strings.optional().describe("Sent to the endpoint with each request."),
  })
  .refine(
    ({ command, args, env, endpoint, apiKey, headers }) =>
      command ? !(endpoint ?? apiKey ?? headers) : endpoint && !(args ?? env),
    "expected either command, with args and env, or endpoint, with apiKey and headers",
  );
export type McpConnection = z.infer<typeof mcpConnectionSchema>;

export const mcpEntrySchema = z.strictObject({
  kind: z.literal("mcp").describe("The tools of an MCP server."),
  serverName: z
    .string()
    .regex(/^[\w-]{1,32}$/, "expected 1 to 32 letters, digits, '_' or '-'")
    .describe("The server's tools are named SERVER-TOOL."),
  runsOn: word("worker", "source")
    .default("worker")
    .describe("The side that starts or calls the server."),
  connection: mcpConnectionSchema
    .optional()
    .describe(
      "A command or an endpoint. Left out, it is the server that the machine's owner registered as `serverName`.",
    ),
  allowedTools: names
    .optional()
    .describe("The server's own names for the tools to offer. Default: all."),
  approvalMode: word("always", "never", "specify")
    .default("always")
    .describe(
      "When a call asks first. With `specify`, every tool asks but those in `neverRequireApprovalTools`.",
    ),
  neverRequireApprovalTools: names
    .optional()
    .describe("With `specify`: the tools that run without asking."),
});
export type McpEntry = z.infer<typeof mcpEntrySchema>;
